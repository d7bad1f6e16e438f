"""Finds secrets that a heading names from afar: a table's column, or the data of a Kubernetes Secret."""

from collections.abc import Iterator
from functools import lru_cache

from git_provenance.scrub.names import demands
from git_provenance.scrub.scan import Scan
from git_provenance.scrub.values import Need, is_code, is_term, judge
from git_provenance.scrub.view import SECRET, Finding, rx

_HEADINGS = frozenset(b"password passwd secret token key apikey".split())
_HEADING = r"K(?:assword|asswd|ecret|oken|ey)[*`\"]{0,2}[ ]{0,60}+(?:([|,\t])|(?=\r?\n))"
_DATA = r"(?m)^([ \t]*+)(?:data|stringData):[ \t]*+\r?\n((?>(?:\1[ \t]++[^\n]*+\n?)+))"


@lru_cache(maxsize=256)
def _columns(header: str) -> tuple[str, int, dict[int, tuple[str, Need]]]:
    """A header line's separator, its number of cells, and what the columns that name a secret ask for."""
    separator = next((sign for sign in "|\t," if sign in header), ",")
    names = [cell.strip(' *`"\r') for cell in header.split(separator)]
    columns = {}
    if sum(map(bool, names)) > 1 and all(map(rx(r"(?:[A-Za-z][\w -]{0,30})?").fullmatch, names)):
        columns = {column: wanted for column, name in enumerate(names) if (wanted := demands(name))}
    return separator, len(names), columns


@lru_cache(maxsize=256)
def _cells(header: str, row: str) -> list[Finding] | None:
    """The secrets in a line, or None if it is no row of this table."""
    separator, width, columns = _columns(header)
    cells, found, start = row.split(separator), [], 0
    if len(cells) != width and row.strip("-+=| \r"):
        return None
    for column, cell in enumerate(cells):
        value = cell.strip(' `"\r')
        if column in columns and not is_code(value) and not is_term(value):
            found.append(judge(value, start + cell.find(value), *columns[column]))
        start += len(cell) + 1
    return list(filter(None, found))


def _tables(scan: Scan) -> Iterator[Finding]:
    text, at, headings = scan.text, 0, rx(_HEADING)
    while heading := headings.search(scan.marked, at):
        if (at := text.find("\n", heading.start())) < 0:
            return
        header = text[text.rfind("\n", 0, at) + 1 : at]
        for row in rx(r"\n(.*)").finditer(text, at) if _columns(header)[2] else ():
            if not row[1] or (found := _cells(header, row[1])) is None:
                break
            for start, end, kind, spread in found:
                yield Finding(at + 1 + start, at + 1 + end, kind, spread)
            at = row.end()


def _kubernetes(text: str) -> Iterator[Finding | None]:
    for document in rx(r"(?m)^(?>(?:(?!---)[^\n]*+\n?)+)").finditer(text):
        if "kind: Secret" in document[0]:
            for block in rx(_DATA).finditer(text, *document.span()):
                for entry in rx(r": +[\"']?([^\s\"']{6,}+)").finditer(text, *block.span(2)):
                    yield judge(entry[1], entry.start(1), SECRET, Need.MIXED)


def find(scan: Scan) -> Iterator[Finding]:
    if not scan.words.isdisjoint(_HEADINGS):
        yield from _tables(scan)
        if "kind: Secret" in scan.text:
            yield from filter(None, _kubernetes(scan.text))
