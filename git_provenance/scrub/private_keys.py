"""Finds the bodies of private keys, however they are indented, numbered, quoted or cut short."""

from collections.abc import Iterator

from git_provenance.scrub.findings import PRIVATE_KEY, Finding
from git_provenance.scrub.lazy_patterns import compiled, holds_any
from git_provenance.scrub.text_scan import Scan
from git_provenance.scrub.value_shapes import is_random

_HEADERS = (
    r"BEGIN [A-Z0-9 ]{0,30}?(?:PRIVATE KEY|SECRET KEY|OpenVPN Static key)(?: BLOCK| V1)?",
    r"Private-Lines: \d+",
)
_FOOTER = r"END [A-Z0-9 ]{0,30}?PRIVATE KEY"
# How a key begins when its header is gone: PKCS#1 and #8, SEC 1, Ed25519, OpenSSH, and PEM in base64 again.
_OPENING = (
    r"(?=[MbL])(?<![\w+/])(?:MII[A-Za-z0-9+/]{2}[AQgw]IBA[AD]"
    r"|M[HI][A-Za-z0-9+/]CAQEE|MIG[A-Za-z0-9]Ag(?:EA|EB)|MC4CAQAw"
    r"|b3BlbnNzaC1rZXkt|LS0tLS1CRUdJTi(?:BSU0EgUFJJ|BQUklWQVRF|BFQyBQUklW|BPUEVOU1NI))"
)
_OPENING_CUES = ("MII", "CAQEE", "MIG", "MC4CAQAw", "b3BlbnNzaC1rZXkt", "LS0tLS1CRUdJTi")
_LINE = r"[A-Za-z0-9+/]{16,}+={0,2}"
# What comes between two lines of a body: quotes, comment signs, a line number, or grep's file name.
_GAP = (
    r"(?>(?:[\s\"'`,+#>*;|\\\u2192<-]|//(?= )|\d{1,6}(?:\t|\u2192"
    r"|[:|] ?|\s\s)|(?<=\n)[\w./-]{1,80}?[:-]\d+[:-]){0,120})"
)
_FIELDS = rf"(?:{_GAP}(?:Proc-Type|DEK-Info|Version|Comment|Charset): [^\n]{{0,200}}){{0,5}}"
_LAST_LINE = r"[A-Za-z0-9+/]{1,15}+={0,2}(?:\s{1,20}=[\w+/]{4})?|=[\w+/]{4}"
_JWK = r"[\"'](?:d|p|q|dp|dq|qi|k)[\"']\s{0,9}:\s{0,9}[\"']([\w+/=-]{20,}+)"


def _body_lines(text: str, at: int) -> list[tuple[int, int]]:
    lines = []
    while line := compiled(rf"{_GAP}({_LINE})").match(text, at):
        if len(line[1]) < 40 and not is_random(line[1]):
            break
        lines.append(line.span(1))
        at = line.end()
    last = compiled(rf"{_GAP}({_LAST_LINE})(?={_GAP}(?:END |Private-MAC))").match(text, at)
    last = last or compiled(rf"{_GAP}([A-Za-z0-9+/]{{2,15}}={{1,2}})(?!\S)").match(text, at)
    return [*lines, last.span(1)] if lines and last else lines


def _body_lines_before(text: str, floor: int, footer: int) -> list[tuple[int, int]]:
    """The end of a key whose beginning was cut off, as by `tail`."""
    lines: list[tuple[int, int]] = []
    for line in reversed(list(compiled(_LINE).finditer(text, max(floor, footer - 6000), footer))):
        if footer - line.end() > 60 or not is_random(line[0]):
            break
        lines.append(line.span())
        footer = line.start()
    return _body_lines(text, lines[-1][0]) if lines else []


def _find_bodies(scan: Scan) -> Iterator[list[tuple[int, int]]]:
    text = scan.text
    for pattern in _HEADERS if b"begin" in scan.words or b"private" in scan.words else ():
        for header in compiled(pattern + _FIELDS).finditer(text):
            yield _body_lines(text, header.end())
    floor = 0
    for footer in compiled(_FOOTER).finditer(text) if b"private" in scan.words else ():
        yield _body_lines_before(text, floor, footer.start())
        floor = footer.end()
    done = 0
    for start, end in scan.runs:
        if end - start < 40 or start < done or not holds_any(text[start:end], _OPENING_CUES):
            continue
        if opening := compiled(_OPENING).search(text, start, end):
            lines = _body_lines(text, opening.start())
            yield lines
            done = lines[-1][1] if lines else done


def find_private_keys(scan: Scan) -> Iterator[Finding]:
    if not scan.runs:
        return
    for lines in filter(None, _find_bodies(scan)):
        # One marker stands for the body. Each line is learned too, since it may be quoted alone.
        yield Finding(lines[0][0], lines[-1][1], PRIVATE_KEY, spread=False)
        yield from (Finding(start, end, PRIVATE_KEY) for start, end in lines if end - start >= 16)
    if b"kty" in scan.words:
        yield from (Finding(*match.span(1), PRIVATE_KEY) for match in compiled(_JWK).finditer(scan.text))
