"""Keeps a teammate's purge from destroying what was never published, and says what it did here."""

from __future__ import annotations

import logging
from collections.abc import Collection, Iterable, Mapping
from typing import NamedTuple

from git_provenance.core.hashing import sha256
from git_provenance.core.record import Record, known_part, merge
from git_provenance.core.state_registry import SLICES
from git_provenance.core.text import count
from git_provenance.recording.purge_rules import TEAMMATE_PURGED
from git_provenance.sharing import withheld_layers
from git_provenance.sharing.eraser import Eraser
from git_provenance.store import free_text, held_records, purged_sessions, removals, slices
from git_provenance.store.removals import LINES, Removal

_log = logging.getLogger(__name__)
_NAMED = 5  # commits in one message


class OwnCopy(NamedTuple):
    commit: str
    record: Record


def unpublished_revisions(eraser: Eraser, news: Mapping[str, Removal], theirs: Iterable[Record]) -> list[OwnCopy]:
    """Of the records that are purged or cleaned in `news`: our latest copies that go further than the remote's did."""
    published = {record["id"]: record for record in merge(record for record in theirs if record["id"] in news)}
    entries = [entry for entry in eraser.store.journal.everything() if entry.record["id"] in news]
    copies: dict[str, dict[str, list[Record]]] = {}
    for entry in entries:
        if not entry.record.get("purged"):
            copies.setdefault(entry.record["id"], {}).setdefault(entry.commit, []).append(entry.record)
    found = []
    for record_id, by_commit in copies.items():
        ours = [record for records in by_commit.values() for record in records]
        reach = _published_reach(news[record_id], published.get(record_id), ours)
        latest = (OwnCopy(commit, merge(records)[0]) for commit, records in by_commit.items())
        found += [copy for copy in latest if _last_line(copy.record) > reach]
    return found


def _published_reach(removal: Removal, published: Record | None, ours: list[Record]) -> int:
    """The last line of the transcript that the remote's copy stood for; -1 if it had none."""
    if published and not published.get("purged"):
        return _last_line(published)
    if lines := [place.end for place in removal.places if place.kind == LINES]:
        return max(lines)
    if not published:
        return -1
    return max((_last_line(record) for record in ours if record["revision"] < published["revision"]), default=2**53)


def hold_sessions(eraser: Eraser, news: Mapping[str, Removal], *, dry_run: bool) -> None:
    for hashed in {removal.session for removal in news.values()} - {""}:
        if not purged_sessions.is_hash_purged(eraser.repo.state, hashed):
            eraser.holds.add(hashed)
            if not dry_run:
                held_records.add(eraser.repo.state, hashed)


def keep_revisions(eraser: Eraser, news: Mapping[str, Removal], copies: list[OwnCopy], theirs: list[Record]) -> None:
    """Call it before `news` is in the ledger, and after the strings and quotes in it have been learnt."""
    published = {record["id"]: record for record in merge(record for record in theirs if record["id"] in news)}
    for commit, record in copies:
        removal = news[record["id"]]
        if removal.purged:
            _hold_under_new_id(eraser, commit, record)
        elif missed := removal.kept.keys() - removals.marks(record):
            their_copy = published.get(record["id"])
            if their_copy and _repeats_cleaning(eraser, removal, their_copy):
                clean = removals.marked(eraser.without_purged_text(record), missed)
                eraser.store.journal.add(
                    commit, clean | {"revision": max(record["revision"], their_copy["revision"]) + 2}
                )
            else:
                _hold_under_new_id(eraser, commit, record)
    eraser.store.flush()


def keep_withheld_layers(eraser: Eraser, news: Mapping[str, Removal], theirs: list[Record]) -> None:
    """For cleanings of copies that lacked layers which stayed here. Call it when `keep_revisions` is called."""
    thinned = {record["id"]: record for record in merge(theirs) if withheld_layers.is_thinned(record)}
    for entry in eraser.store.journal.everything() if thinned.keys() & news.keys() else ():
        own, removal = entry.record, news.get(entry.record["id"])
        if own["id"] in thinned and removal and not removal.purged and removal.kept.keys() - removals.marks(own):
            clean = withheld_layers.cleaned_where_published(eraser.clean(own), thinned[own["id"]], removal)
            eraser.replace_copies(own, clean)


def _repeats_cleaning(eraser: Eraser, removal: Removal, published: Record) -> bool:
    """Whether our own rules take from our copy of the published revision all that the teammate took from it."""
    kept = frozenset.intersection(*removal.kept.values())
    ours = (entry.record for entry in eraser.store.journal.everything() if entry.record["id"] == published["id"])
    same = [eraser.without_purged_text(record) for record in ours if _last_line(record) == _last_line(published)]
    sent = [withheld_layers.thinned_like(record, published) for record in same]
    return any(all(removals.text_hash(text) in kept for text in free_text.all_texts(record)) for record in sent)


def _hold_under_new_id(eraser: Eraser, commit: str, record: Record) -> None:
    """The old id is purged on every commit and in every clone, so the revision lives on as a record of its own."""
    state = eraser.repo.state
    held = record | {"id": sha256(f"held {record['id']}", 16)}
    held_records.add(state, held["id"])
    eraser.holds.add(held["id"])
    if (slice_file := slices.path_of(state, record)).exists():
        eraser.repo.files(SLICES).write(slice_file.read_bytes(), slices.path_of(state, held))
    eraser.store.journal.add(commit, held)


def report_removals(
    label: str, news: Mapping[str, Removal], commits: Mapping[str, list[str]], *, dry_run: bool
) -> None:
    """`commits` has, by record id, where this clone holds a copy."""
    purged = [commit for name, held in commits.items() if news[name].purged for commit in held]
    cleaned = [commit for name, held in commits.items() if news[name].kept for commit in held]
    tense = "would be" if dry_run else "is"
    if purged:
        sessions = " with their session" if any(news[name].session for name in commits) else ""
        _log.warning(
            f"{label}: a teammate purged the records of {_name_commits(purged)}{sessions}. "
            f"What was published of them {tense} deleted here too."
        )
    if cleaned:
        _log.warning(
            f"{label}: a teammate purged or dropped text from the records of {_name_commits(cleaned)}. "
            f"It {tense} removed here too."
        )


def report_holds(eraser: Eraser, doomed: Collection[str] = (), revisions: Iterable[OwnCopy] = ()) -> None:
    """In a dry run, the records with `doomed` ids are yet to be purged, and the `revisions` of them yet to be held."""
    entries = eraser.store.journal.everything() if eraser.holds else []
    entries = [entry for entry in entries if entry.record["id"] not in doomed]
    held = [entry.commit for entry in entries if eraser.reason_to_hold(entry.record) == TEAMMATE_PURGED]
    if commits := [*held, *(copy.commit for copy in revisions)]:
        _log.warning(
            f"the records of {_name_commits(commits)} are held back here: a teammate purged their session or an "
            "earlier revision, and they were never published. `git provenance purge --release REV` lets them be "
            "published, and `git provenance purge REV` deletes them."
        )


def _name_commits(commits: Iterable[str]) -> str:
    names = sorted({commit[:7] for commit in commits})
    more = f" and {count(len(names) - _NAMED, 'more commit')}" if len(names) > _NAMED else ""
    return ", ".join(names[:_NAMED]) + more


def _last_line(record: Record) -> int:
    return known_part(record).get("session", {}).get("last", 0)
