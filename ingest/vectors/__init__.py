"""Pretrained vectors: sentence encoders, and files of word vectors."""
