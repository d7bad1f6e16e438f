"""Finds the tests in a source file, by indentation and the table of languages."""

from __future__ import annotations

import re
from typing import NamedTuple

from git_provenance.layers.verification.flags.languages import Language

_NEWLINE_IN_STRING = "\v"
_LONGEST_LINE = 500  # of a line that is searched
_ANNOTATION = ("@", "#[", "[")
_GOES_ON = (")", "]", "}", "{")  # how a line starts that continues a block at the block's own indentation
_CONSTANT = r"(?<![\w.])-?\d[\d_]*(?:\.\d+)?(?:e-?\d+)?|\b(?:[Tt]rue|[Ff]alse)\b"


class DeclaredTest(NamedTuple):
    path: str
    language: Language
    name: str
    lines: tuple[str, ...]  # annotations, declaration and body, without indentation, comments or the test's name
    head: str  # the declaration, as written
    switches: tuple[str, ...]  # the lines, here or around it, that keep it from running

    @property
    def code(self) -> str:
        return "\n".join(self.lines)


def declared_tests(path: str, text: str, language: Language) -> list[DeclaredTest]:
    lines = [line for line in without_comments(text, language).split("\n") if line.strip()]
    file_switches = re.findall(rf"(?m)^(?:{language.skip_file}).*", text) if language.skip_file else []
    focused = [line.strip() for line in lines if language.focus and re.search(language.focus, line.strip())][:1]
    tests = []
    blocks: list[tuple[int, list[str]]] = []  # those around the current line: their indentation and their heads
    annotations: list[str] = []
    number = 0
    while number < len(lines):
        indent, line = _indentation(lines[number]), lines[number].strip()[:_LONGEST_LINE]
        if line.startswith(_ANNOTATION) and not _declared_name(line, annotations, language):
            end = _statement_end(lines, number)
            annotations += map(str.strip, lines[number:end])
            number = end
            continue
        blocks = [block for block in blocks if block[0] < indent]
        if name := _declared_name(line, annotations, language):
            end = _block_end(lines, number)
            body = [each.strip() for each in lines[number + 1 : end]]
            own = (*annotations, line.replace(name, "", 1), *body)
            around = [head for _, heads in blocks for head in heads]
            switches = file_switches + _switches([*around, *annotations, line, *body], body, language)
            if focused and not any(re.search(language.focus, each) for each in (*around, line)):
                switches += focused
            tests.append(DeclaredTest(path, language, name, own, line, tuple(switches)))
            number = end
        else:
            blocks.append((indent, [*annotations, line]))
            number += 1
        annotations = []
    return tests


def without_comments(text: str, language: Language) -> str:
    """The code, with each string on one line."""

    def replace(match: re.Match[str]) -> str:
        return match["string"].replace("\n", _NEWLINE_IN_STRING) if match["string"] else ""

    return re.sub(f"(?P<string>{language.string})|{language.comment}", replace, text)


def without_strings(code: str, language: Language) -> str:
    return re.sub(language.string, '""', code)


def literals(code: str, language: Language) -> list[str]:
    """The strings without their quotes, the numbers and the truth values, in order."""
    return [match[0].strip("\"'`") for match in re.finditer(f"{language.string}|{_CONSTANT}", code)]


def shape(code: str, language: Language) -> str:
    """What is left of the code without its literals and its layout."""
    return re.sub(r"[\s,;]+", "", re.sub(f"{language.string}|{_CONSTANT}", "?", code))


def assertions(test: DeclaredTest) -> list[str]:
    """Each on one line. One that is the body of an `if`, as in Go, begins with that `if`."""
    bare = [without_strings(line, test.language)[:_LONGEST_LINE] for line in test.lines]
    found = []
    number = 0
    while number < len(bare):
        end = number + 1
        if re.search(test.language.assertion, bare[number]):
            end = _statement_end(bare, number)
            start = number - 1 if number and bare[number - 1].startswith("if ") else number
            found.append(" ".join(test.lines[start:end]))
        number = end
    return found


def _declared_name(line: str, annotations: list[str], language: Language) -> str:
    declared = re.match(language.test, line)
    if not declared or not re.search(language.marker, " ".join([*annotations, line])):
        return ""
    return declared["name"] or declared["method"]


def _switches(lines: list[str], body: list[str], language: Language) -> list[str]:
    found = [line for line in lines if re.search(language.skip, without_strings(line, language)[:_LONGEST_LINE])]
    returns_at_once = len(body) > 1 and re.fullmatch(r"(?:if \(?[Tt]rue\)?:? \{? ?)?return;? ?\}?", body[0])
    return found + body[:1] if returns_at_once else found


def _indentation(line: str) -> int:
    return len(line) - len(line.lstrip())


def _block_end(lines: list[str], start: int) -> int:
    indent = _indentation(lines[start])
    for number in range(start + 1, len(lines)):
        depth = _indentation(lines[number])
        if depth < indent or (depth == indent and not lines[number].lstrip().startswith(_GOES_ON)):
            return number
    return len(lines)


def _statement_end(lines: list[str], start: int) -> int:
    """Where the round and square brackets that the line opens are closed."""
    depth = 0
    for number in range(start, min(start + 200, len(lines))):
        line = lines[number]
        depth += line.count("(") + line.count("[") - line.count(")") - line.count("]")
        if depth <= 0:
            break
    return number + 1
