"""Reads option values that click has no type for."""

import re
from fractions import Fraction


def seconds(text: str) -> float:
    """Read `90.5`, `1:30.5` or `0:01:30.5`."""
    if not re.fullmatch(r"([0-9]+:){0,2}([0-9]+\.?[0-9]*|\.[0-9]+)", text):
        raise ValueError(f"{text!r} is not a time such as 90 or 1:30.5.")
    return sum(float(part) * 60**place for place, part in enumerate(reversed(text.split(":"))))


def rate(text: str) -> Fraction:
    """Read `24`, `12.5` or `30000/1001`."""
    if not re.fullmatch(r"[0-9]+(\.[0-9]+|/[1-9][0-9]*)?", text):
        raise ValueError(f"{text!r} is not a rate such as 24 or 30000/1001.")
    return Fraction(text)
