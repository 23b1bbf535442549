"""What a topic model takes and gives."""

from collections.abc import Sequence
from typing import Protocol

from hotter_rerank.arrays import Floats, Ints
from hotter_rerank.progress import Progress


class TopicTrainer(Protocol):
    """A plugin of the group `hotter_rerank.topic_models`."""

    def __call__(
        self, documents: Sequence[Ints], terms: int, topics: int, seed: int, progress: Progress
    ) -> Floats:
        """Learn p(term | topic), of shape (topics, terms), with rows that sum to one.

        Each document holds term ids below `terms`, in reading order, and may be empty. The same
        arguments must give the same result.
        """
        ...
