"""The wording that curricula put around their subject: "Students can explain ..."."""

import re

_OPENS_SENTENCE = r"(?:^|(?<=[.;:!?•*-]\ )|(?<=\n))"
_ENGLISH = rf"""
    \b(?:(?:the\ )?(?:students|pupils|learners|candidates)\ (?:can|will|should|must|are(?=\ able))
        (?:\ (?:be\ )?able\ to)?
    | explain|describe|discuss|identify|analy[sz]e|compare(?:\ and\ contrast)?|define|evaluate|summari[sz]e
    | understand|assess|examine|interpret|differentiate|distinguish|recogni[sz]e|demonstrate|illustrate
    )\b
    # These are nouns too, so they count only as commands.
    | {_OPENS_SENTENCE}(?:list|outline|contrast|state|name|trace|review|apply|provide|give)
        (?=\ (?:the|a|an|how|why|what|some|several|two|three|examples)\b)
"""
_GERMAN = r"""
    \b(?:(?:die\ )?(?:Schülerinnen\ und\ Schüler|Schüler\ und\ Schülerinnen|Schüler[*:_/]-?innen|SuS)
    | (?:die\ )?(?:Lernenden|Schüler)(?=\ (?:können|sollen|kennen)\b)
    | (?:erklär|erläuter|beschreib|analysier|beurteil|bewert|erörter|diskutier|charakterisier|skizzier
        |benenn|nenn|untersuch|begründ|interpretier|reflektier|definier)(?:e|en|n)
    | vergleichen|darstellen|darlegen|einordnen|herausarbeiten|zusammenfassen|wiedergeben
    | Leitfragen?|Längsschnitte?|Querschnitte?|Fallanalysen?|Themenfeld(?:es|ern?)?|Basismodule?
    | (?:Doppel)?jahrgangsstufen?|Geschichtsunterrichts?|exemplarische[nrs]?\ Behandlung
    )\b
"""
_WORDING = {
    language: re.compile(pattern, re.VERBOSE | re.IGNORECASE)
    for language, pattern in (("english", _ENGLISH), ("german", _GERMAN))
}


def subject_of(query: str, language: str) -> str:
    """`query` without the words that say what learners should do with its subject."""
    return " ".join(_WORDING[language].sub(" ", query).split()) if language in _WORDING else query
