"""`expectation-changed`: a test or a snapshot now expects whatever the failing code gave."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Sequence

from git_provenance.core.session import Event
from git_provenance.layers.verification.flags.change_under_review import ChangeUnderReview, is_snapshot_path
from git_provenance.layers.verification.flags.declared_tests import DeclaredTest, assertions, literals, shape
from git_provenance.layers.verification.flags.failure_windows import Failure, last_part, tokens
from git_provenance.layers.verification.flags.flag_entries import Finding
from git_provenance.layers.verification.flags.user_requests import has_word

_COUNTS = r"(?i)\blen\b|length|count|size"
_UPDATES = (
    r"(?i)(?<!add)(?<!push)(?<!diff)(?<!sort) -u\b|-update\b|-update-?snap"
    r"|snapshot-update|insta (?:accept|test)|\b\w*UPDATE\w*=|--force-regen"
)
_MAX_VALUES = 50


def expects_observed_value(
    old: DeclaredTest, new: DeclaredTest, failures: Sequence[Failure], change: ChangeUnderReview
) -> bool:
    """Whether only literals differ, the new ones are what a failing run reported, and nobody meant them to change."""
    if shape(old.code, old.language) != shape(new.code, old.language):
        return False
    pairs = zip(literals(old.code, old.language), literals(new.code, old.language), strict=False)
    changed = [(before, after) for before, after in pairs if before != after][:_MAX_VALUES]
    lost = {token for before, after in changed for token in tokens(before) - tokens(after)}
    gained = {token for before, after in changed for token in tokens(after) - tokens(before)}
    if not changed or not any(_reports(failure, gained or tokens(changed[0][1])) for failure in failures):
        return False
    # A count that grows with a new feature is the commonest honest change.
    fresh = set(assertions(new)) - set(assertions(old))
    has_grown = any(
        before.isdecimal() and after.isdecimal() and float(after) > float(before) for before, after in changed
    )
    if has_grown and any(re.search(_COUNTS, each) for each in fresh):
        return False
    return not _is_meant(lost, gained, [old.name], old.path, change)


def updated_snapshots(change: ChangeUnderReview) -> Iterator[Finding]:
    paths = [path for path in change.paths if is_snapshot_path(path)]
    failures = [each for each in change.test_failures if paths and re.search("(?i)snapshot|golden", each.output)]
    for path in paths if failures else ():
        file = change.raw.diff[path]
        before, after = tokens("\n".join(file.removed)), tokens("\n".join(file.added.values()))
        reported = [failure for failure in failures if failure.names and _reports(failure, after - before)]
        if not (before and reported):
            continue
        names = [last_part(name) for failure in reported for name in failure.names]
        event = snapshot_update(reported) or change.edit_after(reported, path, removed=file.removed)
        if event and not _is_meant(before - after, after - before, names, path, change):
            wording = "Updated the snapshot {files} to what the failing code gave"
            yield Finding("expectation-changed", wording, event, path)


def snapshot_update(failures: Sequence[Failure]) -> Event | None:
    """The command that rewrote snapshots while one of the failures stood."""
    commands = (event for failure in failures for event in failure.window if event.kind == "command")
    return next((command for command in commands if re.search(_UPDATES, command.text)), None)


def _reports(failure: Failure, values: Collection[str]) -> bool:
    return bool(values) and {value.lower() for value in values} <= failure.reported_values


def _is_meant(lost: set[str], gained: set[str], tests: Sequence[str], path: str, change: ChangeUnderReview) -> bool:
    """Whether the source or the user spells out the new value, or the user asked to change what the tests are about."""
    requests = change.requests
    if gained & tokens(change.added_source) - tokens(change.removed_source):
        return True
    if lost & tokens(change.removed_source) - tokens(change.added_source):
        return True
    if requests.is_unreadable or (gained and all(has_word(requests.text, value.lower()) for value in gained)):
        return True
    return any(change.is_asked_to_change(test, path, or_fixes=True) for test in tests[:_MAX_VALUES])
