"""What the judges must not see: which ranker or explainer stands behind each row."""

from pathlib import Path

from pydantic import BaseModel, ValidationError

from hotter_rerank.errors import InputError
from hotter_rerank.sources.decoding import read_text


class Key(BaseModel):
    """It holds ids only, and no text."""

    model: str
    top: int
    units: list[str]
    hits: dict[str, tuple[str, str]]  # item -> unit, page
    rankers: dict[str, dict[str, list[str]]]  # ranker -> unit -> items, best first
    explainers: dict[str, dict[str, list[str]]]  # explainer -> unit -> items

    def all_items(self) -> set[str]:
        """The ids of a sheet's rows."""
        lists = (items for by_unit in self.explainers.values() for items in by_unit.values())
        return set(self.hits).union(*lists)


def read_key(path: str | Path) -> Key:
    """Read a study's key.json."""
    try:
        return Key.model_validate_json(read_text(Path(path)))
    except ValidationError:
        raise InputError(f"{path} is not the key.json that `hotter judging sheets` wrote.") from None
