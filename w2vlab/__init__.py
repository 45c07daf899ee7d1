"""A word2vec laboratory."""
