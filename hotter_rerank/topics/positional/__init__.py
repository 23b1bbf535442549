"""Probabilistic embeddings of arbitrary features of text (Potapenko, 2018)."""

from hotter_rerank.topics.positional.configurations import Configuration
from hotter_rerank.topics.positional.engine import Embeddings, Window, average, fit, random_start
from hotter_rerank.topics.positional.model import PositionalModel
from hotter_rerank.topics.positional.positions import Feature, Positions
from hotter_rerank.topics.positional.storage import load_model, save_model
from hotter_rerank.topics.positional.trainer import train_positional

__all__ = [
    "Configuration",
    "Embeddings",
    "Feature",
    "PositionalModel",
    "Positions",
    "Window",
    "average",
    "fit",
    "load_model",
    "random_start",
    "save_model",
    "train_positional",
]
