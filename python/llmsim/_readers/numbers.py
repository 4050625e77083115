"""Reads 12,5 and 2,097,152. Only a file's other cells can tell whether 1,024 is a fraction."""

import re
from collections.abc import Iterable, Set

# By decimal mark.
_GROUPS = {".": re.compile(r"[,\s]"), ",": re.compile(r"[.\s]")}
_NUMBERS = {
    mark: re.compile(
        rf"[-+]?(\d+|[1-9]\d{{0,2}}({group.pattern}\d{{3}})+)([{mark}]\d+)?([eE][-+]?\d+)?"
    )
    for mark, group in _GROUPS.items()
}


def readings(cell: str) -> dict[str, str]:
    """A cell as Python writes numbers, under each decimal mark that it allows."""
    return {
        mark: _GROUPS[mark].sub("", cell).replace(",", ".")
        for mark, number in _NUMBERS.items()
        if number.fullmatch(cell)
    }


def marks_in(cells: Iterable[str]) -> set[str]:
    """The decimal marks that some cell shows beyond doubt."""
    marks: set[str] = set()
    for cell in cells:
        if "," in cell or ("." in cell and not ("." in marks and _is_plain(cell))):
            found = readings(cell)
            marks.update(found if len(found) == 1 else ())
    return marks


def _is_plain(cell: str) -> bool:
    return cell.replace(".", "", 1).isdecimal()


def plain_number(cell: str, marks: Set[str]) -> str:
    """A cell of a file that shows these marks. Text, and a mark that is in doubt, stay."""
    if cell.isdecimal() or ("," not in marks and _is_plain(cell)):
        return cell
    found = readings(cell)
    likely = found.keys() if len(found) == 1 else marks & found.keys()
    if len(likely) == 1:
        return found[min(likely)]
    return "".join(cell.split()) if found else cell


class Numbers:
    """Reads the numbers of a table in one pass, and learns its decimal mark on the way."""

    def __init__(self, delimiter: str) -> None:
        self.mark = ""
        self._delimiter = delimiter

    def learn(self, cell: str, whole: bool) -> None:
        """Take the mark from a cell that shows it, as 1,024 does among whole numbers."""
        found = {} if self.mark else readings(cell)
        if whole and not (self._delimiter == "," and "." in cell):
            found = {mark: value for mark, value in found.items() if float(value).is_integer()}
        if len(found) == 1:
            (self.mark,) = found

    def read(self, cell: str, whole: bool) -> float:
        """The cell's value. Raises ValueError with what is wrong with it."""
        self.learn(cell, whole)
        found = readings(cell)
        if self.mark in found:
            return float(found[self.mark])
        if not found:
            raise ValueError("is not a number")
        if self.mark:
            raise ValueError(f"does not fit the decimal mark {self.mark!r} of the other cells")
        usual = ("." in cell and self._delimiter != ";") or (whole and self._delimiter == ",")
        if not usual and len(set(map(float, found.values()))) > 1:
            raise ValueError("may be a fraction or thousands; leave thousands separators out")
        return float(next(iter(found.values())))
