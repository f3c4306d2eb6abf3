"""Errors, progress, arrays and threads. Nothing here knows about words or graphs."""

__version__ = "0.2.0"
