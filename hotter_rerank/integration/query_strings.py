"""Tell a reader's words from the syntax around them, in `query_string` and `simple_query_string`."""

import re
from collections.abc import Callable
from typing import NamedTuple

# Lucene's own classes of characters. To Python's \s a no-break space would end a term; to Lucene it does not.
_SPACE = r" \t\n\r\u3000"
_SYNTAX = rf'{_SPACE}!():^\[\]"{{}}~\\/'
_TERM = rf"(?:[^{_SYNTAX}+\-]|\\.)(?:[^{_SYNTAX}]|\\.)*+"
_TOKEN = re.compile(
    rf"""(?P<space>[{_SPACE}]++)
    |(?P<field>{_TERM})[{_SPACE}]*+:
    |(?P<operator>AND|OR|NOT|&&|\|\|)(?![^{_SYNTAX}]|\\)
    |(?P<sign>[-+!])(?![{_SPACE}])
    |(?P<open>\()
    |(?:(?P<close>\))
       |(?P<bare>[-+!])
       |(?P<other>/(?:[^/\\]|\\.)*+/|[\[{{](?:"(?:[^"\\]|\\.)*+"|[^\]}}"])*+[\]}}]|(?=[<>]){_TERM})
       |(?P<words>"(?:[^"\\]|\\.)*+"|{_TERM})
     )(?:\^[\d.]++|~(?:[^{_SYNTAX}]|\\.)*+)*+""",
    re.VERBOSE | re.DOTALL,
)
_SIMPLE_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"?(?:~\d*+)?|[-()]|(?:[^\s+|()"\\]|\\.)++', re.DOTALL)
_MARKUP = re.compile(r'\\(.)|["*?]|~\d*+$', re.DOTALL)


class Reading(NamedTuple):
    """`rest` is the string with its words matching anything; None if it holds nothing but words."""

    words: str
    rest: str | None


class _Context(NamedTuple):
    is_text: bool
    is_negated: bool = False


def read_lucene(string: str, is_text: Callable[[str | None], bool]) -> Reading:
    """`is_text` says whether a field, or None for the default ones, holds the pages' text.

    A string that cannot be parsed has no words, and so stays a restriction as a whole.
    """
    groups = [_Context(is_text(None))]
    context, position, is_plain = groups[0], 0, True
    words, rest = [], []
    while position < len(string):
        token = _TOKEN.match(string, position)
        if token is None or (token["close"] and len(groups) == 1):
            return Reading("", string)
        kind, position, piece = token.lastgroup, token.end(), token[0]
        if kind == "field":
            context = context._replace(is_text=is_text(_unmarked(token["field"], keep="*")))
        elif piece in ("-", "!", "NOT") and kind != "bare":
            context, is_plain = context._replace(is_negated=True), False
        elif kind == "open":
            groups.append(context)
        elif kind == "close":
            groups.pop()
            context = groups[-1]
        elif kind in ("words", "other", "bare"):
            if kind == "words" and context == _Context(True):
                words.append(_unmarked(token["words"]))
                piece = "(*:*)"
            elif kind != "bare" or context != _Context(True):
                is_plain = False
            context = groups[-1]
        rest.append(piece)
    if len(groups) > 1:
        return Reading("", string)
    return Reading(" ".join(words), None if is_plain else "".join(rest))


def read_simple(string: str) -> Reading:
    """This syntax cannot say "anything", so a string with a negation stays a restriction as a whole."""
    negated, is_next_negated, is_plain = [False], False, True
    words = []
    for token in _SIMPLE_TOKEN.finditer(string):
        if token[0] == "-":
            is_next_negated = bool(string[token.end() : token.end() + 1].strip())
            is_plain = is_plain and not is_next_negated
            continue
        if token[0] == "(":
            negated.append(negated[-1] or is_next_negated)
        elif token[0] == ")":
            del negated[max(len(negated) - 1, 1) :]
        elif not (negated[-1] or is_next_negated):
            words.append(_unmarked(token[0]))
        is_next_negated = False
    return Reading(" ".join(words), None if is_plain else string)


def _unmarked(token: str, keep: str = "") -> str:
    return _MARKUP.sub(lambda found: found[1] or (keep if found[0] == keep else ""), token)
