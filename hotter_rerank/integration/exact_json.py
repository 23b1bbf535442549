"""Parse JSON that will be written again, without changing its numbers."""

import json
from typing import Any

import orjson

_DIGITS_AS_ZEROS = bytes.maketrans(b"123456789", b"0" * 9)
_LONG_NUMBER = b"0" * 19


def parse_request(content: bytes) -> Any:
    """Keeps even spellings: to a keyword field, 1.10 is not 1.1. Raises `ValueError`."""
    try:
        value = json.loads(content, parse_int=_whole, parse_float=_decimal, parse_constant=orjson.Fragment)
        orjson.dumps(value)
    except (RecursionError, orjson.JSONEncodeError) as error:
        raise ValueError("It cannot be written again.") from error
    return value


def parse_response(content: bytes) -> Any:
    """Keeps values, and is quick unless there are very long ones. None if it is not JSON."""
    try:
        if _LONG_NUMBER not in content.translate(_DIGITS_AS_ZEROS):
            return orjson.loads(content)
        orjson.loads(content)  # it refuses what could not be written again
        return json.loads(content, parse_int=_whole, parse_float=_unless_long)
    except (ValueError, RecursionError):
        return None


def _whole(digits: str) -> Any:
    return int(digits) if len(digits) < len(_LONG_NUMBER) else orjson.Fragment(digits)


def _decimal(digits: str) -> Any:
    return float(digits) if repr(float(digits)) == digits else orjson.Fragment(digits)


def _unless_long(digits: str) -> Any:
    return float(digits) if len(digits) < len(_LONG_NUMBER) else _decimal(digits)
