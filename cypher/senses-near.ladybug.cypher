// A word's senses, those most related to a term first.
// :param {word: 'bank', term: 'river'}
MATCH (:Word {form: lower($word)})-[:SENSE]->(s:Synset)
WITH s, relatedness(s.name, $term) AS score
WHERE score IS NOT NULL
RETURN s.name AS synset, score, s.gloss AS gloss
ORDER BY score DESC, synset
