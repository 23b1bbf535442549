"""Describe a model's topics: keywords, coherence, pages, and how much their words depend on context."""

from hotter_rerank.research.topics.report import Keyword, Topic, TopicReport, describe_topics

__all__ = ["Keyword", "Topic", "TopicReport", "describe_topics"]
