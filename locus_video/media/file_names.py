"""File names as text, and names for the outputs of many files."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import count
from pathlib import PurePath


def printable(name: str) -> str:
    """Bytes of a file's name that are not UTF-8 become escapes."""
    return os.fsencode(name).decode(errors="backslashreplace")


def distinct_stems(names: Sequence[PurePath], taken: Collection[str] = ()) -> list[str]:
    """Each relative path without its extension, or with it where two would be the same.

    Many file systems ignore case, so names that differ only in that are numbered.
    """
    stems = [name.with_suffix("").as_posix() for name in names]
    while True:
        counts = Counter(stem.casefold() for stem in (*stems, *taken))
        longer = [
            name.as_posix() if counts[stem.casefold()] > 1 else stem
            for name, stem in zip(names, stems, strict=True)
        ]
        if longer == stems:
            break
        stems = longer
    given: set[str] = set()
    for place, stem in enumerate(stems):
        if stem.casefold() in given:
            numbered = (f"{stem}-{number}" for number in count(2))
            stems[place] = next(n for n in numbered if not counts[n.casefold()])
            counts[stems[place].casefold()] = 1
        given.add(stem.casefold())
    return stems
