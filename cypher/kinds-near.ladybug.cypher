// The 20 kinds of a synset, up to three levels down, that are most related to a term.
// :param {synset: 'vehicle.n.01', term: 'snow'}
MATCH (:Synset {name: $synset})<-[:HYPERNYM*1..3]-(s:Synset)
WITH DISTINCT s.name AS synset, s.gloss AS gloss
WITH synset, gloss, relatedness(synset, $term) AS score
WHERE score IS NOT NULL
RETURN synset, score, gloss
ORDER BY score DESC, synset LIMIT 20
