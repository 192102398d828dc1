"""Reads and writes CSV tables as spreadsheets have them."""

import csv
import io
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import TextIO

from locus_video.errors import LocusError

DELIMITERS = ",;\t"
MOST_TITLE_LINES = 20
LONGEST_HEADER = 10_000
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
GROUPED = re.compile(r"-?[1-9][0-9]{0,2}\.[0-9]{3}")


@dataclass(frozen=True)
class Row:
    """`cells` has those that are not empty, by their column's name in lower case."""

    path: Path
    line: int
    cells: dict[str, str]
    has_decimal_commas: bool

    def error(self, problem: str) -> LocusError:
        return LocusError(f"{self.path}, line {self.line}: {problem}")

    def text(self, column: str) -> str:
        if column not in self.cells:
            raise self.error(f"{column} is empty. Fill it in.")
        return self.cells[column]

    def numeral(self, column: str) -> str:
        """The cell, with a point for its decimal mark."""
        text = self.text(column)
        if not self.has_decimal_commas:
            return text
        if GROUPED.fullmatch(text):
            raise self.error(
                f"the point in {column} {text} may mark decimals or thousands. "
                "Write it with a decimal comma, or with no mark."
            )
        return text.replace(",", ".")

    def number(self, column: str) -> float:
        try:
            value = float(self.numeral(column))
        except ValueError:
            value = math.nan
        if not abs(value) < 1e12:
            raise self.error(
                f"{column} is {self.cells[column][:40]!r}. Write a plain number such as 1234.5."
            )
        return value


def read_table(path: Path, required: Collection[str]) -> Iterator[Row]:
    """Yield the rows below the first line that names the `required` columns."""
    try:
        with path.open(encoding="utf-8-sig", newline="") as file:
            yield from _rows(path, file, required)
    except OSError as error:
        raise LocusError(f"Cannot read {path}: {error.strerror}.") from error
    except UnicodeDecodeError as error:
        raise LocusError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from error
    except csv.Error as error:
        raise LocusError(f"{path} is not CSV ({error}). Save it again.") from error


def _rows(path: Path, file: TextIO, required: Collection[str]) -> Iterator[Row]:
    above, delimiter, names = _header(path, file, required)
    reader = csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
    for cells in reader:
        filled = {place: text for place, cell in enumerate(cells) if (text := cell.strip())}
        if not filled:
            continue
        named = {names[i]: text for i, text in filled.items() if i < len(names) and names[i]}
        row = Row(path, above + reader.line_num, named, delimiter == ";")
        if max(filled) >= len(names):
            raise row.error(
                f"there are more cells than columns. Quote any that hold {delimiter!r}."
            )
        if named and any(_column(text) != name for name, text in named.items()):
            yield row  # and not the header again, as in files that were joined


def _header(path: Path, file: TextIO, required: Collection[str]) -> tuple[int, str, list[str]]:
    """Read through the header; return its line number, its delimiter and the columns' names."""
    lines = islice(iter(lambda: file.readline(LONGEST_HEADER), ""), MOST_TITLE_LINES)
    for number, line in enumerate(lines, 1):
        for delimiter in sorted(DELIMITERS, key=line.count, reverse=True):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            names = list(map(_column, cells))
            if set(required) <= set(names):
                if twice := [name for name in names if name and names.count(name) > 1]:
                    raise LocusError(f"{path} has two columns named {twice[0]}. Remove one.")
                return number, delimiter, names
    raise LocusError(f"{path} needs a header line with the columns {', '.join(required)}.")


def _column(heading: str) -> str:
    return re.sub(r"[\s_-]+", "_", heading.strip().lower()).strip("_")


def inert(text: str, prefix: str) -> str:
    """Text that a spreadsheet will not take for a formula. After `./`, a path is still valid."""
    return prefix + text if text.lstrip(" \n").startswith(FORMULA_STARTS) else text


def as_csv(rows: Iterable[Sequence[object]]) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(rows)
    return text.getvalue()
