"""Tables in CSV files and workbooks, wherever the header is and whatever separates the cells."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from itertools import islice
from typing import Any

from bot.importers.cells import read_dates
from strategies.vocabulary.errors import DataError

Row = tuple[int, list[str]]

SEPARATORS = ",;\t|"
MOST_TITLE_LINES = 20
MOST_COLUMNS = 1000
MOST_CELLS = 50_000_000


def folded(name: str) -> str:
    """A column's name without its case, spaces, underscores and hyphens."""
    return re.sub(r"[\s_\ufeff-]+", "", name).lower()


@dataclass(frozen=True)
class Table:
    header: list[str]
    columns: dict[str, int]  # by folded name; the first of a repeated name
    rows: list[Row]  # each with its line, none blank, and none shorter than the header

    def index(self, names: str) -> int | None:
        """The place of a column, or of the first there is of several with `|` between."""
        places = (self.columns.get(folded(name)) for name in names.split("|"))
        return next((place for place in places if place is not None), None)

    def records(self) -> Iterator[tuple[int, dict[str, str]]]:
        """Each row as its trimmed cells by folded name."""
        for line, cells in self.rows:
            yield line, {name: cells[place].strip() for name, place in self.columns.items()}

    def dates(self, names: str, *, day_first: bool = False) -> dict[str, date]:
        """The date in each trimmed cell of a column. A cell that holds none is not listed."""
        place = self.index(names)
        if place is None:
            return {}
        cells = ((line, cells[place].strip()) for line, cells in self.rows)
        return read_dates(cells, day_first=day_first)


def text_table(text: str, required: Sequence[str]) -> Table | None:
    for separator in SEPARATORS:
        try:
            found = _header(_csv_rows(text[:100_000], separator), required)
        except DataError:
            continue
        if found:
            return find_table(_csv_rows(text, separator), required)
    return None


def find_table(rows: Iterator[Row], required: Sequence[str]) -> Table | None:
    header = _header(rows, required)
    if header is None:
        return None
    columns: dict[str, int] = {}
    for place, name in enumerate(map(folded, header)):
        columns.setdefault(name, place)
    columns.pop("", None)
    width, body = len(header), []
    for line, cells in rows:
        if cells != header and any(map(str.strip, cells)):
            body.append((line, cells + [""] * (width - len(cells))))
            if len(body) * width > MOST_CELLS:
                raise DataError(f"It has more than {MOST_CELLS:,} cells. Split it into several.")
    return Table([name.strip() for name in header], columns, body)


def sheets(workbook: bytes) -> list[list[Row]]:
    from openpyxl import load_workbook

    try:
        book = load_workbook(io.BytesIO(workbook), read_only=True, data_only=True)
        return [_sheet_rows(sheet) for sheet in book.worksheets]
    except DataError:
        raise
    except Exception as error:  # openpyxl has no exception of its own for a damaged file
        raise DataError(f"The workbook is damaged ({error}). Save it again.") from None


def _sheet_rows(sheet: Any) -> list[Row]:
    sheet.reset_dimensions()
    rows, size = [], 0
    for line, values in enumerate(sheet.iter_rows(values_only=True), 1):
        size += len(values) + 1
        if size > MOST_CELLS:
            raise DataError(f"It has more than {MOST_CELLS:,} cells. Split it into several.")
        rows.append((line, ["" if value is None else str(value) for value in values]))
    return rows


def _header(rows: Iterable[Row], required: Sequence[str]) -> list[str] | None:
    wanted = [{folded(name) for name in names.split("|")} for names in required]
    for _, cells in islice(rows, MOST_TITLE_LINES + 1):
        if len(wanted) <= len(cells) <= MOST_COLUMNS:
            names = set(map(folded, cells))
            if all(names & choices for choices in wanted):
                return cells
    return None


def _csv_rows(text: str, separator: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    line = 1
    try:
        for cells in reader:
            if reader.line_num > line and any("\n" in c and c.count(separator) > 3 for c in cells):
                raise csv.Error("it swallows the lines after it")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise DataError(f"Line {line} is not CSV ({error}). Look for an open quote.") from None
