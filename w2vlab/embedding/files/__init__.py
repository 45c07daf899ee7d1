"""Vector files: word2vec text and binary, GloVe, fastText's, and the Embedding Projector's."""


class VectorFileWarning(UserWarning):
    """A vector file opened, but some of its words were repeated or were not UTF-8."""
