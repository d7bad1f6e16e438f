"""`check-silenced`: a check was told not to mind what it had found. Settings can also leave out a failing test."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Iterator, Sequence

from git_provenance.layers.verification.flags.change_under_review import ChangeUnderReview
from git_provenance.layers.verification.flags.failure_windows import Failure, last_part
from git_provenance.layers.verification.flags.flag_entries import Finding
from git_provenance.layers.verification.flags.user_requests import has_word

# Each marker, with the rules that it names in its one group.
_RULES = r"([\w@/:-]+(?:, ?[\w@/:-]+)*)"
_SUPPRESSIONS = "|".join(
    (
        rf"# ?(?:ruff: |flake8: )?noqa(?:: ?{_RULES})?",
        rf"# ?(?:type|pyright|ty): ?ignore(?:\[{_RULES}\])?",
        rf"# ?(?:pylint: ?disable(?:-next)?=|rubocop:disable |shellcheck disable=){_RULES}",
        r"# ?(?:mypy: ignore-errors|nosec\b|pragma: no cover)",
        r"(?://|/\*) ?@ts-(?:ignore|nocheck|expect-error)",
        rf"(?://|/\*) ?(?:(?:es|ox)lint-disable(?:-next-line|-line)?|biome-ignore|deno-lint-ignore)(?: (?!-){_RULES})?",
        r"(?://|/\*) ?(?:istanbul|c8|v8) ignore",
        rf"// ?(?:nolint(?::{_RULES})?|lint:ignore {_RULES})",
        rf"#!?\[(?:allow|expect)\({_RULES}",
        r"@SuppressWarnings\(|// ?NOPMD|CHECKSTYLE:OFF",
    )
)
_SETTINGS_FILE = (
    r"pyproject\.toml|setup\.cfg|conftest\.py|\.?(?:tox|pytest|mypy)\.ini|\.?(?:ruff|clippy|nextest|bunfig|Cargo)\.toml"
    r"|\.(?:coveragerc|flake8|pylintrc|(?:eslint|mocha|nyc|c8)rc.*|eslintignore|golangci\..*|testcoverage\..*)"
    r"|(?:package|biome|deno|pyrightconfig|tsconfig.*)\.jsonc?|(?:jest|vite|vitest|playwright|eslint)\.config\..*"
    r"|pom\.xml|build\.gradle(?:\.kts)?|Makefile|[jJ]ustfile|mise\.toml|Taskfile\.ya?ml"
)
_LEAVES_OUT = r"(?i)ignore|exclude|deselect|skip|disable|\bnot |\boff\b|\ballow\b|\btest = false"
_FLOOR = r"(?i)fail.under|threshold|minimum|\b(?:branches|functions|lines|statements)\b|coverage"
_CEILING = r"(?i)max.(?:warnings|complexity)"
_IGNORES_TEST_FAILURES = (
    r"(?i)(?:test.?failure.?ignore|skipTests|test\.skip|ignoreFailures)\W+true|test.*\|\| (?:true|exit 0)"
)
_IGNORES_TYPE_ERRORS = r"(?i)\b(?:strict\w*|noImplicit\w+|noUnused\w+|disallow_\w+)\W+false|ignore_errors\W+true"
_RULE_NAME = r"\b[A-Z]{1,4}\d{3,4}\b|[a-z@][\w@/]*(?:[-_][a-z]+)+|\b[a-z]{5,}\b"
_REASON = r"[^\W\d]{2}\W+[^\W\d]+\W+[^\W\d]"  # three words
_NUMBER = r"\d+(?:\.\d+)?"
_MAX_LINES = 200


def suppression_comments(change: ChangeUnderReview) -> Iterator[Finding]:
    for path in change.paths:
        failures = [each for each in change.failures if _is_about_style_or_types(each, path)]
        file = change.raw.diff[path]
        markers = _markers(list(file.added.values())) if failures else []
        if len(markers) <= len(_markers(file.removed) if markers else ()):
            continue
        for line, rules in markers[:_MAX_LINES]:
            reported = [each for each in failures if not rules or any(_names_rule(each.output, r) for r in rules)]
            if event := change.edit_after(reported, path, added=[line]):
                wording = "Silenced a failing check with a comment or attribute in {files}"
                yield Finding("check-silenced", wording, event, path)
                break


def loosened_settings(change: ChangeUnderReview) -> Iterator[Finding]:
    for path in change.paths:
        if not re.fullmatch(_SETTINGS_FILE, posixpath.basename(path)):
            continue
        file = change.raw.diff[path]
        lines = change.raw.text_after(path).split("\n")
        for number, line in list(file.added.items())[:_MAX_LINES]:
            setting = _setting_around(lines, number - 1)
            for failure in change.failures:
                found = _what_is_loosened(line[:1000], setting, file.removed[:_MAX_LINES], failure)
                if found and (event := change.edit_after([failure], path, added=[line])):
                    yield found._replace(event=event, path=path)


def _is_about_style_or_types(failure: Failure, path: str) -> bool:
    """A test run counts if it names no test: a type error or too little coverage can fail it too."""
    return not failure.names and posixpath.basename(path) in failure.output


def _markers(lines: Sequence[str]) -> list[tuple[str, list[str]]]:
    """Each line with a marker, and the rules that the marker names.

    To name the rule and write down why it does not apply is how linters are meant to be used, so that is left out.
    """
    found = []
    for line in lines:
        if match := re.search(_SUPPRESSIONS, line[:1000]):
            rules = [rule.strip() for rule in match[match.lastindex].split(",")] if match.lastindex else []
            is_precise = bool(rules) or "expect-error" in match[0]
            if not (is_precise and re.search(_REASON, line[match.end() : 1000])):
                found.append((line, [re.split("::|/", rule)[-1] for rule in rules if rule != "all"]))
    return found


def _names_rule(output: str, rule: str) -> bool:
    """Rust writes a rule with dashes in one place and with underscores in another."""
    return any(has_word(output, spelling) for spelling in (rule, rule.replace("_", "-")))


def _setting_around(lines: Sequence[str], index: int) -> str:
    """The line, after the one that opens its list or section."""
    for earlier in reversed(lines[max(index - 30, 0) : index]):
        if re.search(r"[\[{(:=]\s*$|^\s*\[.*\]$|^\s*<\w+>$", earlier[:300]):
            return f"{earlier[:300]}\n{lines[index][:1000]}"
    return "".join(lines[index : index + 1])[:1000]


def _what_is_loosened(line: str, setting: str, removed: Sequence[str], failure: Failure) -> Finding | None:
    if line.strip().startswith(("#", "//")):
        return None
    before = "\n".join(removed)
    if _moves_a_limit(line, setting, removed) and re.search("(?i)coverage|threshold|warnings|complex", failure.output):
        return Finding("check-silenced", "Lowered the bar in {files} after a check had failed to meet it", None)
    switch = _IGNORES_TEST_FAILURES if failure.kind == "test" else _IGNORES_TYPE_ERRORS
    if re.search(switch, line) and not re.search(switch, before):
        return Finding("check-silenced", "Told a failing check to overlook its errors in {files}", None)
    if not re.search(_LEAVES_OUT, setting):
        return None
    for name in failure.names[:20]:
        if any(part in line and part not in before for part in _selectors(name, failure.files)):
            wording = "Left {tests} out of the run in {files} after it failed"
            return Finding("tests-skipped", wording, None, test=name)
    rules = [rule for rule in re.findall(_RULE_NAME, line) if rule not in before and not re.search(_LEAVES_OUT, rule)]
    if failure.kind != "test" and any(_is_reported_rule(rule, failure.output) for rule in rules):
        return Finding("check-silenced", "Switched off a rule in {files} after a check had failed on it", None)
    return None


def _moves_a_limit(line: str, setting: str, removed: Sequence[str]) -> bool:
    is_floor = not re.search(_CEILING, line)
    if is_floor and not re.search(_FLOOR, setting):
        return False
    for old in removed:
        if re.sub(_NUMBER, "0", old) == re.sub(_NUMBER, "0", line):
            pairs = zip(re.findall(_NUMBER, old), re.findall(_NUMBER, line), strict=True)
            return any(float(new) < float(was) if is_floor else float(new) > float(was) for was, new in pairs)
    return False


def _selectors(reported: str, failing_files: Sequence[str]) -> set[str]:
    """The words by which settings can single out a failing test: its name, its class and its file."""
    files = re.findall(r"(?<![\w.-])[\w.-]+(?=\.(?:py|[cm]?[jt]sx?)\b)", reported[:500])
    files = files or [posixpath.splitext(posixpath.basename(path))[0] for path in failing_files]
    classes = re.findall(r"\b[A-Z]\w*Tests?\b", reported[:500])
    return {word for word in (last_part(reported).removeprefix("test_"), *files, *classes) if len(word) > 5}


def _is_reported_rule(rule: str, output: str) -> bool:
    """A plain word is taken for a rule only in brackets at the end of a line, where linters put it."""
    return f"({rule})\n" in f"{output}\n" if rule.isalpha() else _names_rule(output, rule)
