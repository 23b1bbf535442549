"""Probabilistic embeddings of arbitrary features of text (Potapenko, 2018)."""

from hotter_rerank.topics.positional.trainer import train_positional

__all__ = ["train_positional"]
