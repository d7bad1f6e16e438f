"""Finds secrets that a heading names from afar: a table's column, or the data of a Kubernetes Secret."""

from collections.abc import Iterator
from functools import lru_cache

from git_provenance.scrub.credential_names import kind_and_need
from git_provenance.scrub.findings import SECRET, Finding
from git_provenance.scrub.lazy_patterns import compiled
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import Need, is_code, is_term, judge_value

_HEADINGS = frozenset(b"password passwd secret token key apikey".split())
_HEADING = r"K(?:assword|asswd|ecret|oken|ey)[*`\"]{0,2}[ ]{0,60}+(?:([|,\t])|(?=\r?\n))"
_DATA = r"(?m)^([ \t]*+)(?:data|stringData):[ \t]*+\r?\n((?>(?:\1[ \t]++[^\n]*+\n?)+))"


@lru_cache(maxsize=256)
def _read_header(header: str) -> tuple[str, int, dict[int, tuple[str, Need]]]:
    """A header line's separator, its number of cells, and what the columns that name a secret ask for."""
    separator = next((sign for sign in "|\t," if sign in header), ",")
    names = [cell.strip(' *`"\r') for cell in header.split(separator)]
    columns = {}
    if sum(map(bool, names)) > 1 and all(map(compiled(r"(?:[A-Za-z][\w -]{0,30})?").fullmatch, names)):
        columns = {column: wanted for column, name in enumerate(names) if (wanted := kind_and_need(name))}
    return separator, len(names), columns


@lru_cache(maxsize=256)
def _find_in_row(header: str, row: str) -> list[Finding] | None:
    """The secrets in a line, or None if it is no row of this table."""
    separator, width, columns = _read_header(header)
    cells, found, start = row.split(separator), [], 0
    if len(cells) != width and row.strip("-+=| \r"):
        return None
    for column, cell in enumerate(cells):
        value = cell.strip(' `"\r')
        if column in columns and not is_code(value) and not is_term(value):
            found.append(judge_value(value, start + cell.find(value), *columns[column]))
        start += len(cell) + 1
    return list(filter(None, found))


def _find_in_tables(scan: Scan) -> Iterator[Finding]:
    text, at, headings = scan.text, 0, compiled(_HEADING)
    while heading := headings.search(scan.marked, at):
        if (at := text.find("\n", heading.start())) < 0:
            return
        header = text[text.rfind("\n", 0, at) + 1 : at]
        for row in compiled(r"\n(.*)").finditer(text, at) if _read_header(header)[2] else ():
            if not row[1] or (found := _find_in_row(header, row[1])) is None:
                break
            for start, end, kind, spread in found:
                yield Finding(at + 1 + start, at + 1 + end, kind, spread)
            at = row.end()


def _find_in_kubernetes_secrets(text: str) -> Iterator[Finding | None]:
    for document in compiled(r"(?m)^(?>(?:(?!---)[^\n]*+\n?)+)").finditer(text):
        if "kind: Secret" in document[0]:
            for block in compiled(_DATA).finditer(text, *document.span()):
                for entry in compiled(r": +[\"']?([^\s\"']{6,}+)").finditer(text, *block.span(2)):
                    yield judge_value(entry[1], entry.start(1), SECRET, Need.MIXED)


def find_under_headings(scan: Scan) -> Iterator[Finding]:
    if not scan.words.isdisjoint(_HEADINGS):
        yield from _find_in_tables(scan)
        if "kind: Secret" in scan.text:
            yield from filter(None, _find_in_kubernetes_secrets(scan.text))
