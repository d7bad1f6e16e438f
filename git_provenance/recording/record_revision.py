"""Makes a new record the next revision of the one that its commit already has."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import cast

from git_provenance.core.record import Record, Verification, known_part, without_empty
from git_provenance.layers.verification.staleness import STALE_KEYS
from git_provenance.store.quotes import QUOTING_KEYS


def as_next_revision(record: Record, existing: Sequence[Record], scrub: Callable[[Record], Record]) -> Record:
    """Unchanged if none of the existing records is of the same session."""
    for old in existing:
        known = known_part(old)
        if "session" in known and known["session"].get("id") == record["session"].get("id"):
            unknown = {key: value for key, value in old.items() if key not in Record.__annotations__}
            record = cast(Record, {**record, **unknown, "id": old["id"], "revision": old["revision"] + 1})
            known = scrub(known)
            _keep_edits(record, known)
            _keep_status(record, known)
    return record


def _keep_edits(record: Record, old: Record) -> None:
    """What a person or a model added stays, and what a person took out stays out."""
    reasons, old_reasons = record.get("reasoning", []), old.get("reasoning", [])
    if not old.get("edited"):
        record["reasoning"] = [reason for reason in old_reasons if reason.get("how") != "quoted"] + reasons
        return
    record |= cast(Record, {"edited": True} | {key: old.get(key) for key in QUOTING_KEYS})
    record["reasoning"] = old_reasons + [reason for reason in reasons if reason.get("how") == "declared"]
    record.get("process", {})["subagents"] = old.get("process", {}).get("subagents", [])
    if layer := record.get("verification"):
        old_layer = old.get("verification", {})
        layer["claims"], layer["reviews"] = old_layer.get("claims", []), old_layer.get("reviews", [])
        layer["unjudged_claims"] = old_layer.get("unjudged_claims", [])


def _keep_status(record: Record, old: Record) -> None:
    """Whether the tests saw this tree was plainest when it was committed: file times do not last."""
    layer, old_layer = record.get("verification"), old.get("verification", {})
    same_tree = old.get("captured", {}).get("tree") == record["captured"]["tree"]
    if layer and same_tree and "status" in old_layer and without_empty(layer["checks"]) == old_layer.get("checks"):
        settled = {key: old_layer.get(key) for key in ("status", *STALE_KEYS)}
        record["verification"] = cast(Verification, {**layer, **settled})
