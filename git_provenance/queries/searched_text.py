"""What `log --grep` looks at in a record."""

from __future__ import annotations

from collections.abc import Iterator

from git_provenance.core import wording
from git_provenance.core.record import Record


def searched_texts(record: Record) -> Iterator[tuple[str, str]]:
    """Each text with its label."""
    intent, verification = record.get("intent", {}), record.get("verification", {})
    if goal := wording.summary_or_goal(record):
        yield "goal", goal.text
    if quoted := wording.goal_behind_summary(record):
        yield wording.quote_label(quoted), quoted.text
    yield from (("also asked", prompt.get("text", "")) for prompt in intent.get("prompts", []))
    for reason in record.get("reasoning", []):
        yield from ((reason.get("kind", "reason"), text) for text in (reason.get("text", ""), *reason.get("files", [])))
    yield from (("caveat", caveat.get("text", "")) for caveat in record.get("caveats", []))
    for check in verification.get("checks", []):
        yield from (("check", text) for text in (check.get("command", ""), *check.get("failing", [])))
    for failure in verification.get("open_failures", []):
        yield from (("check", name) for name in failure.get("failing", []))
    claims = (*verification.get("claims", []), *verification.get("unjudged_claims", []))
    yield from (("claim", claim.get("text", "")) for claim in claims)
    yield from (("flag", flag.get("text", "")) for flag in verification.get("flags", []))
    yield from (("open", todo.get("text", "")) for todo in record.get("open", []))
