"""Scores from a pretrained model."""
