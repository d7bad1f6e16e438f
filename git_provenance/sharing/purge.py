"""`purge` and `edit` in this clone."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from typing import Any, cast

from git_provenance import agents
from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import Record, known_part
from git_provenance.core.text import PURGED_MARKER
from git_provenance.git import notes_refs
from git_provenance.git.repository import Repo
from git_provenance.scrub.known import LONGEST, SHORTEST
from git_provenance.sharing import outgoing_records
from git_provenance.sharing.eraser import Eraser, rewrite_fetched_ref
from git_provenance.store import notes_tree, purged_sessions
from git_provenance.store.notes import Store
from git_provenance.store.removals import Removal

_SHORTEST_PREFIX = 6


@dataclass(frozen=True)
class Quoted:
    record: str
    label: str
    text: str


def purge(eraser: Eraser, ids: Collection[str] = (), session: str = "", string: str = "") -> set[str]:
    """Returns the ids of the records that changed."""
    for record_id in ids:
        eraser.ledger.add(record_id, Removal(purged=True))
    if session:
        purged_sessions.add(eraser.repo.state, purged_sessions.session_hash(session), purged_sessions.WHOLE)
    if string:
        eraser.prints.add(string)
    changed = eraser.clean_clone(ids or None, fetched=True)
    for ref, tip in notes_tree.tips(eraser.repo, notes_refs.SLICES_REF).items():
        rewrite_fetched_ref(
            eraser.repo,
            ref,
            tip,
            dict.fromkeys(outgoing_records.withdrawn_transcripts(eraser, tip, search=bool(string))),
        )
    return changed


def checked_string(text: str) -> str:
    if not SHORTEST <= len(text := text.strip()) <= LONGEST:
        raise UsageError(
            f"the string must have {SHORTEST} to {LONGEST} characters. Give a short one with the text around it, "
            "or purge the whole record with `git provenance purge REV`."
        )
    if text in PURGED_MARKER:
        raise UsageError(f"that string is part of {PURGED_MARKER}, which takes the place of purged strings.")
    return text


def session_named(repo: Repo, name: str) -> str:
    """The whole id. The session may have no record yet, or only purged ones."""
    if purged_sessions.WHOLE in purged_sessions.spans(repo.state, name):
        return name
    store = Store(repo)
    records = (known_part(record) for note in store.read_many(store.commits()).values() for record in note.records)
    known = {record.get("session", {}).get("id", "") for record in records} - {""}
    if name in known:
        return name
    if len(name) >= _SHORTEST_PREFIX:
        known |= {stored.id for stored in agents.with_prefix(name)}
        if len(found := [each for each in known if each.startswith(name)]) == 1:
            return found[0]
        if found:
            raise UsageError(f"{len(found)} sessions start with {name!r}; give more of the id.")
    raise ProvenanceError(f"no record here is of session {name!r}. `git provenance show --format json` gives the id.")


def quotes(records: Iterable[Record]) -> list[Quoted]:
    """What `edit` can drop. Nothing under `verification` is among it."""
    found = []
    for record in map(known_part, records):
        intent = record.get("intent", {})
        labelled: list[tuple[str, Any]] = [
            ("goal", intent.get("goal", {})),
            *(("prompt", prompt) for prompt in intent.get("prompts", [])),
            *((reason.get("kind", "reason"), reason) for reason in record.get("reasoning", [])),
            *(("open", item) for item in record.get("open", [])),
        ]
        found += [Quoted(record["id"], label, item["text"]) for label, item in labelled if "text" in item]
    return found


def drop(eraser: Eraser, dropped: Collection[Quoted]) -> None:
    """From every copy of their records."""

    def without(record: Record) -> Record:
        gone = [each.text for each in dropped if each.record == record["id"]]

        def prune(value: Any) -> Any:
            if isinstance(value, dict):
                kept = {key: prune(item) for key, item in value.items()}
                return None if value.get("text") in gone else {k: v for k, v in kept.items() if v not in (None, [], {})}
            return [kept for item in value if (kept := prune(item)) is not None] if isinstance(value, list) else value

        quoting = ("intent", "reasoning", "open")
        pruned = {key: prune(value) if key in quoting else value for key, value in record.items()}
        return cast(Record, {key: value for key, value in pruned.items() if value or key not in quoting}) | {
            "edited": True
        }

    ids = {each.record for each in dropped}
    eraser.clean_clone(ids, dict.fromkeys(ids, without), fetched=True)
