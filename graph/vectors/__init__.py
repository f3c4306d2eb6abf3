"""Pretrained vectors: a sentence encoder, or a table of words."""
