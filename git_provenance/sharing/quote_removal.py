"""`edit`: drops quotes from a commit's records. Nothing can be reworded, and results cannot be changed."""

from __future__ import annotations

import subprocess
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import cast

from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import Record, known_part
from git_provenance.core.state_registry import EDITED_QUOTES
from git_provenance.core.text import decode_file, one_line
from git_provenance.git.repository import Commit, Repo
from git_provenance.recording import transcript_places
from git_provenance.sharing.eraser import Eraser
from git_provenance.sharing.purge import clean_everything, fail_if_left, records_to_change
from git_provenance.sharing.purged_objects import delete_packed_blobs_too
from git_provenance.store import dropped_quotes, quotes
from git_provenance.store.purged_sessions import session_hash, session_of
from git_provenance.store.quotes import WITHHELD
from git_provenance.store.removals import Removal

_ADVICE = "# Delete the line of each quote to drop. Nothing else can be changed."


@dataclass(frozen=True)
class ListedQuote:
    record_id: str
    session: str
    source: str
    at: int
    text: str
    line: str  # numbered and labelled, as the user sees it


def list_quotes(repo: Repo, commit: Commit) -> list[ListedQuote]:
    """What `edit` can drop. Nothing under `verification` is among it."""
    listed: list[ListedQuote] = []
    for record in map(known_part, records_to_change(repo, commit)):
        for label, quote in quotes.labelled_quotes(record):
            line = one_line(f"{len(listed) + 1} {label}: {quote['text']}")
            place = quote.get("in", ""), quote.get("at", 0)
            listed.append(ListedQuote(record["id"], session_of(record), *place, quote["text"], line))
    if not listed:
        raise ProvenanceError(f"{commit.id[:7]} has no record with a quote to drop.")
    return listed


def drop_quotes(repo: Repo, commit: Commit, numbers: Sequence[int]) -> int:
    """Drops these quotes from all that is kept of their sessions; with no numbers, asks in the editor.

    Returns how many.
    """
    listed = list_quotes(repo, commit)
    if not all(1 <= number <= len(listed) for number in numbers):
        raise UsageError(f"--drop takes 1 to {len(listed)}; `git provenance edit {commit.id[:7]} --list` shows them.")
    if dropped := {listed[number - 1] for number in numbers} or _deleted_in_editor(repo, listed):
        eraser = Eraser(repo)
        _remember_quotes(eraser, dropped)
        changes = {quote.record_id: partial(_without_quotes, dropped=dropped) for quote in dropped}
        clean_everything(eraser, changes, [quote.text for quote in dropped])
        stuck = [f"{path} cannot be cleaned. Delete it." for path in sorted(eraser.stuck_files)]
        fail_if_left([*stuck, *delete_packed_blobs_too(repo)])
    return len(dropped)


def _remember_quotes(eraser: Eraser, dropped: Collection[ListedQuote]) -> None:
    """This clone keeps hashes of the words. Others learn only where they stand in the transcript."""
    lines = {}
    for name in {quote.session for quote in dropped}:
        session = transcript_places.read_whole_session(eraser.repo, name)
        lines[name] = transcript_places.texts_by_line(session) if session else {}
    for quote in dropped:
        for name in filter(None, (quote.session or quote.record_id, quote.source)):
            dropped_quotes.add(eraser.repo.state, name, quote.text)
        if quote.session:
            places = transcript_places.places_of_quote(lines[quote.session], quote.source, quote.at, quote.text)
            eraser.ledger.add(quote.record_id, Removal(of=session_hash(quote.session), places=frozenset(places)))


def _deleted_in_editor(repo: Repo, listed: Sequence[ListedQuote]) -> set[ListedQuote]:
    editor = repo.ask("var", "GIT_EDITOR")
    if not editor:
        raise UsageError("no editor is set. Use --list and --drop N, or set core.editor.")
    lines = [quote.line for quote in listed]
    path = repo.files(EDITED_QUOTES).write("\n".join([_ADVICE, *lines, ""]).encode())
    try:
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path], cwd=repo.top, env=repo.env).returncode:
            raise ProvenanceError("the editor failed, so nothing was dropped. --list and --drop N need no editor.")
        left = {line.strip() for line in decode_file(path.read_bytes()).split("\n") if not line.startswith("#")} - {""}
    finally:
        path.unlink(missing_ok=True)
    if not left.issubset(lines):
        raise ProvenanceError("a quote can be dropped but not reworded, so nothing was changed. Delete whole lines.")
    return {quote for quote in listed if quote.line not in left}


def _without_quotes(record: Record, dropped: Collection[ListedQuote]) -> Record:
    """The hashes have found nearly all; this is for a quote that has no words, such as an emoji."""
    texts = {quote.text for quote in dropped if quote.record_id == record["id"]}
    edited = quotes.change_quotes(record, quotes.QUOTING_KEYS, lambda text, _: WITHHELD if text in texts else text)
    return cast(Record, edited | {"edited": True})
