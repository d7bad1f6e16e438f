"""`edit`: drops quotes from a commit's records. Nothing can be reworded, and results cannot be changed."""

from __future__ import annotations

import subprocess
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, cast

from git_provenance.core.errors import ProvenanceError, UsageError
from git_provenance.core.record import Record, known_part
from git_provenance.core.state_registry import EDITED_QUOTES
from git_provenance.core.text import decode_file, one_line
from git_provenance.git.repository import Commit, Repo
from git_provenance.sharing.eraser import Eraser
from git_provenance.sharing.purge import records_to_change

_QUOTING_KEYS = ("intent", "reasoning", "open")
_ADVICE = "# Delete the line of each quote to drop. Nothing else can be changed."


@dataclass(frozen=True)
class ListedQuote:
    record_id: str
    text: str
    line: str  # numbered and labelled, as the user sees it


def list_quotes(repo: Repo, commit: Commit) -> list[ListedQuote]:
    """What `edit` can drop. Nothing under `verification` is among it."""
    quotes: list[ListedQuote] = []
    for record in map(known_part, records_to_change(repo, commit)):
        intent = record.get("intent", {})
        labelled: list[tuple[str, Any]] = [
            ("goal", intent.get("goal", {})),
            *(("prompt", prompt) for prompt in intent.get("prompts", [])),
            *((reason.get("kind", "reason"), reason) for reason in record.get("reasoning", [])),
            *(("open", item) for item in record.get("open", [])),
        ]
        for label, item in labelled:
            if "text" in item:
                line = one_line(f"{len(quotes) + 1} {label}: {item['text']}")
                quotes.append(ListedQuote(record["id"], item["text"], line))
    if not quotes:
        raise ProvenanceError(f"{commit.id[:7]} has no record with a quote to drop.")
    return quotes


def drop_quotes(repo: Repo, commit: Commit, numbers: Sequence[int]) -> int:
    """Drops these quotes from every copy of their records; with no numbers, asks in the editor. Returns how many."""
    quotes = list_quotes(repo, commit)
    if not all(1 <= number <= len(quotes) for number in numbers):
        raise UsageError(f"--drop takes 1 to {len(quotes)}; `git provenance edit {commit.id[:7]} --list` shows them.")
    dropped = {quotes[number - 1] for number in numbers} or _deleted_in_editor(repo, quotes)
    if ids := {quote.record_id for quote in dropped}:
        changes = dict.fromkeys(ids, lambda record: _without_quotes(record, dropped))
        Eraser(repo).clean_clone(ids, changes, fetched=True)
    return len(dropped)


def _deleted_in_editor(repo: Repo, quotes: Sequence[ListedQuote]) -> set[ListedQuote]:
    editor = repo.ask("var", "GIT_EDITOR")
    if not editor:
        raise UsageError("no editor is set. Use --list and --drop N, or set core.editor.")
    lines = [quote.line for quote in quotes]
    path = repo.files(EDITED_QUOTES).write("\n".join([_ADVICE, *lines, ""]).encode())
    try:
        if subprocess.run(["sh", "-c", f'{editor} "$@"', editor, path], cwd=repo.top, env=repo.env).returncode:
            raise ProvenanceError("the editor failed, so nothing was dropped. --list and --drop N need no editor.")
        left = {line.strip() for line in decode_file(path.read_bytes()).split("\n") if not line.startswith("#")} - {""}
    finally:
        path.unlink(missing_ok=True)
    if not left.issubset(lines):
        raise ProvenanceError("a quote can be dropped but not reworded, so nothing was changed. Delete whole lines.")
    return {quote for quote in quotes if quote.line not in left}


def _without_quotes(record: Record, dropped: Collection[ListedQuote]) -> Record:
    texts = [quote.text for quote in dropped if quote.record_id == record["id"]]
    edited: dict[str, Any] = {}
    for key, value in record.items():
        if key not in _QUOTING_KEYS:
            edited[key] = value
        elif left := _prune(value, texts):
            edited[key] = left
    return cast(Record, edited | {"edited": True})


def _prune(value: Any, texts: Collection[str]) -> Any:
    """`value` without the quotes that have these texts, or what they leave empty. None if it is such a quote."""
    if isinstance(value, list):
        return [kept for item in value if (kept := _prune(item, texts)) is not None]
    if not isinstance(value, dict):
        return value
    if value.get("text") in texts:
        return None
    pruned = {key: _prune(item, texts) for key, item in value.items()}
    return {key: item for key, item in pruned.items() if item not in (None, [], {})}
