"""What a search returns."""

from dataclasses import dataclass, field


@dataclass(frozen=True, slots=True)
class Explanation:
    """Another page, typical of the hit's main topic, that shows how `keyword` is used there."""

    id: str | None  # None only for the explainer `keywords`, which shows no page
    keyword: str
    passage: str
    book: str | None = None
    page: int | None = None
    label: str | None = None


@dataclass(frozen=True, slots=True)
class TopicFlow:
    """A share of the query that was moved from one of its topics to one of the page's."""

    source: int
    target: int
    mass: float
    cost: float  # per unit of mass, from 0 (the same topic) to 1 (the two most distant ones)
    source_words: tuple[str, ...]
    target_words: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Hit:
    """One ranked page. Higher scores are better; they compare hits of one search only."""

    id: str
    score: float
    book: str | None
    page: int | None
    label: str | None
    explanation: Explanation | None
    parts: dict[str, float]  # by signal; they add up to the score
    flows: list[TopicFlow]
    text: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class RankedText:
    """One of the texts given to `Reranker.rerank`."""

    index: int  # its place among them
    score: float  # from 0 to 1; it depends only on the query and this text
    text: str = field(repr=False)
