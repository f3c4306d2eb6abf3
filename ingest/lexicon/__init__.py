"""The words of other languages, joined to the store's wordnet."""
