"""The catalogue of corpora and benchmarks: downloads with checksums, and a generated demo."""

from w2vlab.datasets.catalogue import CATALOGUE, Dataset, Kind
from w2vlab.datasets.demo import DEMO_SETTINGS
from w2vlab.datasets.fetching import is_available, locate

__all__ = ["CATALOGUE", "DEMO_SETTINGS", "Dataset", "Kind", "is_available", "locate"]
