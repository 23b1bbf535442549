"""What an adaptation is asked to do, and what it reports."""

from dataclasses import dataclass

from hotter_rerank.errors import InputError

_RANGES = {"epochs": (0.001, 100), "batch": (1, 1024), "learning_rate": (1e-8, 0.1), "seed": (0, 2**32 - 1)}


@dataclass(frozen=True, slots=True)
class Adaptation:
    """One epoch in batches of 32 is what the paper ran."""

    encoder: str | None = None  # a Hugging Face name or folder; by default the one for the pages' language
    epochs: float = 1.0
    batch: int = 32  # windows of up to 128 subwords
    learning_rate: float = 5e-5
    seed: int = 0

    def __post_init__(self) -> None:
        for name, (least, most) in _RANGES.items():
            if not least <= getattr(self, name) <= most:
                raise InputError(f"{name} must be from {least} to {most}, not {getattr(self, name)}.")


@dataclass(frozen=True, slots=True)
class Outcome:
    """Losses are in nats per masked subword, on the same masks of pages that were not trained on."""

    encoder: str
    trained_pages: int
    held_out_pages: int
    head_steps: int  # taken first, with the encoder frozen, if it came without a head for masked words
    steps: int
    losses: list[tuple[int, float]]  # by step: at the start, after the head's steps, at each checkpoint
