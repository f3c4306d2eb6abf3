"""What a word means where it stands: which synset, which article, which concept."""
