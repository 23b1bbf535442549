"""The course of an adaptation: which batch and learning rate each step gets, and when it is saved."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import asdict, replace
from itertools import chain, count, islice
from os import PathLike
from pathlib import Path

from hotter_rerank.embeddings.bert import weights_checksum
from hotter_rerank.embeddings.checkpoints import local_checkpoint
from hotter_rerank.errors import InputError
from hotter_rerank.model.topics import language_of
from hotter_rerank.model.training import default_encoder
from hotter_rerank.progress import Progress, silent
from hotter_rerank.research.adapt.folder import AdaptationFolder, Losses
from hotter_rerank.research.adapt.learner import Learner
from hotter_rerank.research.adapt.settings import Adaptation, Outcome
from hotter_rerank.research.adapt.windows import Windows, cut_windows, shuffled_batches

MAX_CHARACTERS = 500_000_000
_HEAD_SHARE, _MOST_HEAD_STEPS = 0.5, 200
_HEAD_RATE = 2e-3
_WARM_UP_SHARE = 0.1


def adapt_encoder(
    texts: Iterable[str],
    out: str | PathLike[str],
    settings: Adaptation | None = None,
    progress: Progress = silent,
    checkpoint_every: int = 100,
) -> Outcome:
    """Train on `texts`, and leave an encoder in the folder `out`. The same call resumes a broken-off run."""
    if checkpoint_every < 1:
        raise InputError(f"checkpoint_every must be at least 1, not {checkpoint_every}.")
    settings, folder, pages = (
        settings or Adaptation(),
        AdaptationFolder(Path(out)),
        list(_within_limit(texts)),
    )
    name = str(settings.encoder or default_encoder(language_of(pages)))
    base = local_checkpoint(name)
    progress("Reading subwords", 0, None)
    learner = Learner(base, settings.seed)
    windows = cut_windows(learner.tokenizer, pages, settings.seed)
    steps = math.ceil(settings.epochs * math.ceil(sum(map(len, windows.trained)) / settings.batch))
    # A random head would send noise into the encoder, so it first learns alone.
    head_steps = min(math.ceil(_HEAD_SHARE * steps), _MOST_HEAD_STEPS) if learner.lacks_head else 0
    outcome = Outcome(name, len(windows.trained), len(windows.held_out), head_steps, steps, [])
    with folder.claimed(asdict(settings) | {"encoder": weights_checksum(base), "text": windows.digest()}):
        losses = folder.final_losses()
        if losses is None:
            losses = _train(learner, windows, settings, outcome, folder, progress, checkpoint_every)
            folder.finish(learner.save, losses)
    return replace(outcome, losses=losses)


def _train(
    learner: Learner, windows: Windows, settings: Adaptation, course: Outcome, folder: AdaptationFolder,
    progress: Progress, checkpoint_every: int,
) -> Losses:  # fmt: skip
    held_out = shuffled_batches(windows.held_out, settings.batch, [settings.seed])
    losses = folder.resume(learner.restore)
    if not losses:
        if learner.lacks_head:
            learner.guess_by_frequency(chain(*windows.trained))
        losses = [(0, learner.loss_on(held_out))]
    epochs = (shuffled_batches(windows.trained, settings.batch, [settings.seed, epoch]) for epoch in count())
    total = course.head_steps + course.steps
    for step, batch in islice(enumerate(chain.from_iterable(epochs)), losses[-1][0], total):
        progress("Adapting the encoder", step, total)
        if step < course.head_steps:
            learner.learn(batch, step, _HEAD_RATE * rate_share(step, course.head_steps), only_head=True)
        else:
            rate = settings.learning_rate * rate_share(step - course.head_steps, course.steps)
            learner.learn(batch, step, rate, only_head=False)
        done = step + 1
        if done % checkpoint_every == 0 or done in (course.head_steps, total):
            losses.append((done, learner.loss_on(held_out)))
            if done < total:
                folder.checkpoint(learner.state(), losses)
    return losses


def rate_share(step: int, steps: int) -> float:
    """BERT's schedule: up to 1 in a straight line, then down again."""
    peak = math.ceil(_WARM_UP_SHARE * steps)
    return min((step + 1) / peak, (steps - step) / (steps - peak + 1))


def _within_limit(texts: Iterable[str]) -> Iterator[str]:
    characters = 0
    for text in texts:
        characters += len(text)
        if characters > MAX_CHARACTERS:
            raise InputError(f"Adapting takes at most {MAX_CHARACTERS:,} characters. Give it a sample.")
        yield text
