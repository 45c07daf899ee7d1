"""gensim's names that differ here, and the errors that say what to write instead."""

import functools
import inspect
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar, cast

from w2vlab.errors import InputError

Method = TypeVar("Method", bound=Callable[..., Any])

_NO_STEP = "Leave it out: model.fit(sentences) does all the steps of training."
_IMMUTABLE = "Vectors never change. Make new ones with Vectors(words, matrix)."
# For the model and for its vectors: gensim's arguments and attributes, and what to do here.
_ADVICE = {
    "Word2Vec": {
        "sentences": "Write Word2Vec(**settings).fit(sentences).",
        "corpus_iterable": "Write model.fit(sentences).",
        "corpus_file": "Write model.fit(Corpus.load(path, tokenizer='whitespace')).",
        "sg": "Write architecture='skipgram' for sg=1, or architecture='cbow' for sg=0.",
        "hs": "For hs=1, write objective='hierarchical_softmax' and leave out negative=0. "
        "For hs=0, leave it out.",
        "size": "Write vector_size.",
        "iter": "Write epochs.",
        "start_alpha": "Write Word2Vec(alpha=...).",
        "end_alpha": "Write Word2Vec(min_alpha=...).",
        "shrink_windows": "Write window_shape='fixed' for False, and leave it out for True.",
        "callbacks": "Write model.param.watch(function, 'history') before fit.",
        "compute_loss get_latest_training_loss running_training_loss": "Each epoch's mean loss "
        "is always in model.history['loss'].",
        "max_final_vocab max_vocab_size": "To keep at most n words, write "
        "min_count=int(corpus.frequencies[n]) + 1.",
        "trim_rule": "To drop words, write Corpus.load(path, stop_words=...).",
        "comment": "Write model.fit(sentences, name=...).",
        "cbow_mean sorted_vocab": "Leave it out: it is always on.",
        "batch_words hashfxn null_word total_examples total_words corpus_count corpus_total_words "
        "queue_factor report_delay": "Leave it out: the trainer needs no such figure.",
        "wv most_similar similarity doesnt_match": "The vectors and their queries are in "
        "model.vectors.",
        "syn1neg syn1": "Write model.output_vectors.",
        "build_vocab train update": "Write model.fit(sentences), or "
        "Word2Vec().fit(more, initial=model) to grow a model.",
        "estimate_memory": "Write w2vlab.inspect(corpus, model).",
        "predict_output_word": "The nearest is "
        "model.as_vectors('output').most_similar(model.vectors[word]).",
        "build_vocab_from_freq reset_from scan_vocab prepare_vocab prepare_weights init_weights "
        "update_weights make_cum_table create_binary_tree add_null_word seeded_vector init_sims "
        "add_lifecycle_event": _NO_STEP,
    },
    "Vectors": {
        "wv": "Leave it out: these are the vectors already.",
        "vectors syn0": "Write vectors.matrix.",
        "index_to_key index2word index2entity": "Write vectors.words.",
        "key_to_index vocab": "Write vectors.index(word) for a row, `word in vectors` for a test, "
        "or vectors.words for them all.",
        "get_index": "Write vectors.index(word).",
        "has_index_for": "Write `word in vectors`.",
        "get_vector word_vec": "Write vectors[word].",
        "get_normed_vectors vectors_norm norms fill_norms init_sims": "The rows at length 1 are "
        "in vectors.unit.",
        "get_vecattr": "For a count, write vectors.counts[vectors.index(word)].",
        "distance": "Write 1 - vectors.similarity(first, second).",
        "distances": "Write 1 - vectors.most_similar(word, topn=None).",
        "similar_by_word similar_by_key similar_by_vector": "Write vectors.most_similar(...).",
        "most_similar_to_given": "Write vectors.most_similar(word, topn=1, candidates=words).",
        "clip_start clip_end": "Write candidates=vectors.words[start:end].",
        "indexer": "Leave it out: the search is always exact.",
        "evaluate_word_analogies": "Write w2vlab.evaluate(vectors, path).",
        "evaluate_word_pairs": "Write w2vlab.evaluate_similarity(vectors, path).",
        "save_word2vec_format": "Write vectors.save('name.vec'), or 'name.bin' for binary.",
        "load_word2vec_format": "Write Vectors.load(path).",
        "binary no_header": "Leave it out: load tells the format from the content, and save from "
        "the ending, .vec or .bin.",
        "unicode_errors": "Leave it out, or name the file's encoding with encoding=.",
        "intersect_word2vec_format": "Write model.fit(sentences, initial=Vectors.load(path)).",
        "add_vector add_vectors resize_vectors sort_by_descending_frequency unit_normalize_all "
        "vectors_for_all allocate_vecattrs set_vecattr": _IMMUTABLE,
        "closer_than words_closer_than cosine_similarities get_mean_vector n_similarity rank "
        "rank_by_centrality relative_cosine_similarity wmdistance similarity_unseen_docs "
        "log_accuracy log_evaluate_word_pairs add_lifecycle_event": "Call it on "
        "vectors.to_gensim().",
    },
}


_MESSAGES = {
    (owner, name): f"{name!r} is gensim's name, and w2vlab does not have it. {remedy}"
    for owner, remedies in _ADVICE.items()
    for names, remedy in remedies.items()
    for name in names.split()
}


def refuse_argument(owner: str, name: str) -> None:
    """Raise if this is one of gensim's names."""
    if message := _MESSAGES.get((owner, name)):
        raise InputError(message)


def explains_attributes(owner: str) -> Callable[[Any, str], Any]:
    """A `__getattr__` for a class or a metaclass. Other names fail as they would without it."""

    def missing(self: Any, name: str) -> Any:
        if message := _MESSAGES.get((owner, name)):
            # With a name of its own, Python appends no guess at a spelling.
            raise AttributeError(message, name="")
        kind: Any = type(self)
        return kind.__getattribute__(self, name)

    return missing


def explains_arguments(method: Method) -> Method:
    """For a method of Word2Vec or Vectors: refuse gensim's keywords before anything else."""
    owner = method.__qualname__.partition(".")[0]
    kinds = [each.kind for each in inspect.signature(method).parameters.values()]
    takes_only_settings = kinds[1:] == [inspect.Parameter.VAR_KEYWORD]

    @functools.wraps(method)
    def checked(self: Any, *values: Any, **keywords: Any) -> Any:
        for name in ["sentences"] if values and takes_only_settings else keywords:
            refuse_argument(owner, name)
        return method(self, *values, **keywords)

    return cast(Method, checked)


class ExplainsVectors(type):
    """gensim's `load_word2vec_format` is called on the class, where only a metaclass sees it."""

    if not TYPE_CHECKING:  # It would make every attribute pass.
        __getattr__ = explains_attributes("Vectors")
