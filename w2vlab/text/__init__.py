"""From files or sentences to a Corpus: int32 word ids, ranked by frequency and kept on disk."""

from w2vlab.text.columns import ColumnError
from w2vlab.text.corpus import Corpus
from w2vlab.text.store import SENTENCE_END
from w2vlab.text.tokenizer import Tokenizer

__all__ = ["SENTENCE_END", "ColumnError", "Corpus", "Tokenizer"]
