// The 20 articles that one links to and that are most related to a term.
// :param {article: 'Sea otter', term: 'food'}
MATCH (:Article {title: $article})-[:CONTENT_LINK]->(b:Article)
WITH b.title AS title, relatedness('wiki:' + b.title, $term) AS score
WHERE score IS NOT NULL
RETURN title, score
ORDER BY score DESC, title LIMIT 20
