"""Reads option values that click has no type for."""

import re
from fractions import Fraction

NUMBER = r" *(-?[0-9]+\.?[0-9]*) *"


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


def count(text: str) -> int | str:
    if not re.fullmatch(r"all|[0-9]{1,6}", text):
        raise ValueError(f"{text!r} is neither a number nor all.")
    return text if text == "all" else int(text)


def box_hint(text: str) -> tuple[object, ...]:
    return _hint(text, f"{NUMBER},{NUMBER},{NUMBER},{NUMBER}", float, "FRAME:X,Y,W,H")


def point_hint(text: str) -> tuple[object, ...]:
    return _hint(text, f"{NUMBER},{NUMBER}", float, "FRAME:X,Y")


def mask_hint(text: str) -> tuple[object, ...]:
    return _hint(text, "(.+?)", str, "FRAME:FILE")


def _hint(text: str, place: str, kind: type, form: str) -> tuple[object, ...]:
    """The frame, the place, and the object's number if `@` gives one."""
    if not (match := re.fullmatch(rf"([0-9]{{1,9}}):{place}(?:@([0-9]{{1,6}}))?", text)):
        raise ValueError(f"{text!r} is not of the form {form}.")
    frame, *values, number = match.groups()
    return int(frame), *map(kind, values), *([int(number)] if number else [])
