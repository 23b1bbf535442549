"""Exact optimal transport between topic mixes."""

from hotter_rerank.transport.distances import Flow, nearest_pages, topic_distances, topic_flows
from hotter_rerank.transport.mixes import Mixes

__all__ = ["Flow", "Mixes", "nearest_pages", "topic_distances", "topic_flows"]
