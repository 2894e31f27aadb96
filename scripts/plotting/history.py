"""Reads columns from a history file, as a run wrote it or as an editor or a spreadsheet saved it."""

import codecs
import csv
import io
import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import dropwhile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from . import BadInput


@dataclass
class Curves:
    time: NDArray[np.float64]
    columns: dict[str, NDArray[np.float64]]  # NaN where a cell is empty


def decoded(data: bytes) -> str:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return data.decode("utf-16", errors="replace")
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("cp1252", errors="replace")


def column_name(cell: str) -> str:
    """A run puts an apostrophe before a name that a spreadsheet would take for a formula."""
    return cell[1:] if cell.startswith(("'=", "'+", "'-", "'@")) else cell.strip()


def rows_in(text: str) -> tuple[Iterator[tuple[int, list[str]]], str]:
    """The line number and cells of each row that is neither blank nor a comment, and what separates the cells."""
    lines = ["" if line.lstrip('" \t').startswith("#") else line for line in io.StringIO(text, newline=None)]
    heading = next(dropwhile(lambda line: not line.strip(",; \t\n"), lines), "")
    separator = next((character for character in heading if character in ",;\t"), ",")
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    return ((reader.line_num, row) for row in reader if any(map(str.strip, row))), separator


def curves_in(text: str, wanted: list[str]) -> Curves:
    numbered, separator = rows_in(text)
    names = [column_name(cell) for cell in next(numbered, (0, []))[1]]
    if "time" not in names:
        raise BadInput("is neither a plotfile nor a history, whose first row names a column 'time'")
    chosen = [part for name in wanted for part in ([name] if name in names else name.split(","))]
    chosen = chosen or [name for name in names if name not in ("step", "time", "dt", "")][:1] or names[-1:]
    for name in chosen:
        if name not in names:
            raise BadInput(f"has no column '{name}' (it has {', '.join(names)})")

    rows = list(numbered)
    # A run that is under way may have written part of a row.
    if rows and len(rows[-1][1]) < len(names):
        rows.pop()
    if not rows:
        raise BadInput("has no rows of numbers")

    def column(name: str) -> Iterator[float]:
        index = names.index(name)
        for line, row in rows:
            if len(row) < len(names) or any(map(str.strip, row[len(names):])) and "#" not in row[len(names) - 1]:
                raise BadInput(f"line {line} has {len(row)} cells, and the first row has {len(names)}")
            cell = row[index].partition("#")[0].strip()
            try:
                # Where a spreadsheet separates cells by something else, its decimal mark may be a comma.
                yield float(cell if separator == "," else cell.replace(",", ".")) if cell else math.nan
            except ValueError:
                raise BadInput(f"line {line}: {name} is '{cell}', which is not a number") from None

    return Curves(np.fromiter(column("time"), float), {name: np.fromiter(column(name), float) for name in chosen})


def read_curves(path: Path, wanted: list[str]) -> Curves:
    """Each of `wanted` is a column's name, or several with commas between. By default it is the first result."""
    try:
        return curves_in(decoded(path.read_bytes()), wanted)
    except OSError as error:
        raise BadInput(f"{path}: {error.strerror}") from error
    except (BadInput, csv.Error) as error:
        raise BadInput(f"{path}: {error}") from error
