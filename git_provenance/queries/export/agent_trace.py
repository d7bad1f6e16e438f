"""A commit's records as Agent Trace records (https://agent-trace.dev), which say who wrote which lines."""

from __future__ import annotations

import re
import uuid
from collections.abc import Iterator

from git_provenance.core.record import Record, is_for_tree
from git_provenance.queries.commit_entries import CommitEntry
from git_provenance.queries.export.rows import Row, line_spans
from git_provenance.queries.export.utc_time import utc_time

VERSION = "0.1.0"
_LONGEST_MODEL = 250
_PROVIDERS = {"anthropic": r"claude-", "openai": r"gpt-|codex-|o\d", "google": r"gemini-"}


def trace_rows(entry: CommitEntry, repository: str) -> Iterator[Row]:
    commit = entry.commit
    for record in entry.records:
        # A trace's line numbers count in its commit. Those of a note copied from another tree do not.
        if not is_for_tree(record, commit.tree) or not (files := _attributed_files(record)):
            continue
        agent = record.get("agent", {})
        metadata = {
            "repository": repository,
            "record_id": record["id"],
            "session_id": record.get("session", {}).get("id"),
        }
        yield {
            "version": VERSION,
            "id": str(uuid.uuid5(uuid.NAMESPACE_URL, f"git-provenance:{commit.id}:{record['id']}")),
            "timestamp": utc_time(record.get("captured", {}).get("at")) or utc_time(commit.committed) or utc_time(0),
            "vcs": {"type": "git", "revision": commit.id},
            "tool": {"name": agent.get("name", "unknown"), "version": agent.get("version", "unknown")},
            "files": files,
            "metadata": {"git-provenance": metadata},
        }


def _attributed_files(record: Record) -> list[Row]:
    contributor = _contributor_of(record)
    return [
        {"path": path, "conversations": [{"contributor": contributor, "ranges": found}]}
        for path, ranges in record.get("lines", {}).get("files", {}).items()
        if (found := line_spans(ranges))
    ]


def _contributor_of(record: Record) -> Row:
    """The format wants `provider/model`. A model whose maker we do not know keeps its bare name."""
    model = next(iter(record.get("agent", {}).get("models", [])), "")
    provider = next((name for name, start in _PROVIDERS.items() if re.match(start, model)), "")
    model = f"{provider}/{model}" if provider and "/" not in model else model
    return {"type": "ai", "model_id": model} if 0 < len(model) <= _LONGEST_MODEL else {"type": "ai"}
