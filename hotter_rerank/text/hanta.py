"""The Hanover Tagger (Wartena, 2019) as a tagger plugin. It comes with the extra `hanta`."""

from pathlib import Path

from HanTa import HanoverTagger

from hotter_rerank.errors import InputError
from hotter_rerank.text.tagging import Tagger

_LONGEST_WORD = 40  # analysing a word takes time that is quadratic in its length

# The beginnings of each model's own tags (CLAWS C5 and STTS), by universal tag. The first match counts.
_ENGLISH = {
    "NOUN": "NN", "PROPN": "NP", "ADJ": "AJ ORD", "VERB": "VV", "AUX": "V", "ADV": "AV", "NUM": "CRD",
    "ADP": "PR", "DET": "AT D", "PRON": "PN EX", "CCONJ": "CJC", "SCONJ": "CJ", "PART": "TO POS XX",
    "INTJ": "ITJ", "PUNCT": "PU",
}  # fmt: skip
_GERMAN = {
    "NOUN": "NN", "PROPN": "NE", "ADJ": "ADJ", "VERB": "VV", "AUX": "V", "ADV": "ADV PROAV PWAV",
    "NUM": "CARD", "ADP": "AP", "DET": "ART PDAT PIAT PPOSAT PRELAT PWAT", "PART": "PTK", "PRON": "P",
    "SCONJ": "KOU", "CCONJ": "KO", "INTJ": "ITJ", "PUNCT": "$",
}  # fmt: skip
_MODELS = {"english": ("morphmodel_en.pgz", _ENGLISH), "german": ("morphmodel_ger.pgz", _GERMAN)}


def open_hanta(language: str) -> Tagger:
    """See `TaggerOpener`."""
    if language not in _MODELS:
        raise InputError(f"The tagger 'hanta' knows {' and '.join(_MODELS)}, not {language}.")
    file, beginnings = _MODELS[language]
    # Given a bare name, HanTa would unpickle a file of that name in the working directory.
    model = HanoverTagger.HanoverTagger(str(Path(HanoverTagger.__file__).with_name(file)))

    def universal(tag: str) -> str:
        return next((name for name, own in beginnings.items() if tag.startswith(tuple(own.split()))), "X")

    def tag(words: list[str]) -> list[str]:
        return list(map(universal, model.tag_sent([word[-_LONGEST_WORD:] for word in words], taglevel=0)))

    return tag
