"""Distances between whole texts: HOTTER, HOTT, HOFTT, and the word mover's distance with its bounds."""

from hotter_rerank.research.distances.matrix import DISTANCES, distance_matrix, text_space
from hotter_rerank.research.distances.space import TextSpace
from hotter_rerank.research.distances.training import train_model

__all__ = ["DISTANCES", "TextSpace", "distance_matrix", "text_space", "train_model"]
