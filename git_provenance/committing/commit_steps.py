"""Our part in a commit, hook by hook. Installed hooks and `git provenance commit` both run these."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from git_provenance.committing.message import Message
from git_provenance.core import evidence_gate
from git_provenance.core.captured import Captured
from git_provenance.core.errors import ProvenanceError
from git_provenance.core.files import write_whole
from git_provenance.core.record import Record, known_part
from git_provenance.core.session import Session, parse_time
from git_provenance.core.text import count
from git_provenance.git import changes, settings_file
from git_provenance.git.changes import Change
from git_provenance.git.commit_args import CommitArgs
from git_provenance.git.repository import Commit, Repo, decode, encode
from git_provenance.git.trailers import record_ids_in, trailer_lines
from git_provenance.recording import finishing
from git_provenance.recording.pipeline import Recorder
from git_provenance.recording.rewrites.inheritance import inherit
from git_provenance.store.drafts import Draft


class Refused(ProvenanceError):
    """The gate has stopped the commit."""


@dataclass
class Request:
    args: CommitArgs
    sessions: Sequence[Session] = field(default_factory=list)  # none: find them by content
    gate: bool = False
    describe: bool | None = None  # None: as provenance.describe says
    checks_message: bool = False  # the repository has a commit-msg hook, which should judge the message alone
    picking: bool = False  # a cherry-pick: old work, whose message stays as it is


def prepare_message(capture: Recorder, request: Request, path: Path, source: str) -> Draft | None:
    """Make the records now, while the index is final and the trailers can still be added."""
    repo, args = capture.repo, request.args
    edited = repo.env.get("GIT_EDITOR") != ":" or args.opens_editor
    text = decode(path.read_bytes())
    message = Message.parse(text, _comment_mark(repo, args, edited=edited), edited=edited)
    head = repo.head()
    finishing.catch_up(replace(capture, hurried=True), head)
    amended = head if args.amend else None
    parents = amended.parents if amended else _parents(repo, head)
    change = changes.of_tree(repo, repo.run("write-tree"), parents, changes.now(repo))
    draft = Draft(change.tree, list(parents), str(repo.git_dir), amends=amended.id if amended else "")
    draft.head = head.id if head else None
    draft.comment, draft.edited, draft.keeps_message = message.comment, edited, request.picking
    finishing.forget_abandoned(repo, draft)
    fill(draft, capture, request, change, amended, text)
    if request.gate:
        _hold_to_the_gate(repo, draft)
    if not draft.records:
        if record_ids_in(text) != draft.unknown and not request.picking:  # they name records of other work
            finish_message(draft, path)
        with suppress(ProvenanceError, OSError):  # a record that was just completed is safe in the journal
            finishing.flush_unless_locked(repo)
        return None
    if request.describe or (request.describe is None and repo.enabled("provenance.describe")):
        from git_provenance.committing.description import describe

        draft.description = describe([known_part(record) for record in draft.records])
    draft.template = message.words if source == "template" else None
    try:
        draft.save(repo)
    except OSError as error:
        capture.warnings.append(f"cannot write to {repo.state} ({error.strerror}); a later run will make the record.")
    # With an editor still to come, only a message that would be committed as it stands can take them.
    stands = bool(message.words) and (not edited or source != "template")
    if stands and (args.no_verify or record_ids_in(text) or not (edited or request.checks_message)):
        finish_message(draft, path)
    return draft


def fill(draft: Draft, capture: Recorder, request: Request, change: Change, amended: Commit | None, text: str) -> None:
    """The records that the commit takes over from others, then those of the sessions behind the rest."""
    repo, change = capture.repo, replace(change, amends=amended.id if amended else "")
    inherited = inherit(repo, change, amended, record_ids_in(text))
    old, draft.unknown = inherited.records, inherited.unknown
    if request.picking:
        draft.captured = [_moved(record) for record in old]
        return
    matched_by = dict.fromkeys((session.id for session in request.sessions), "explicit")
    sessions, matches = request.sessions, []
    if not sessions:
        subject = next(filter(str.strip, text.split("\n")), "").strip()
        matches = capture.found(_without(change, old), subject, committing=True)
        sessions = [each.timeline.session for each in matches]
        matched_by = {each.timeline.session.id: each.matched_by for each in matches}
    for session in [each for each in sessions if _is_cut_short(each, old)]:
        capture.warnings.append(f"the transcript of {session.id} has been cut short, so its record stays as it was.")
        sessions = [each for each in sessions if each is not session]
        matched_by.pop(session.id, None)
    # A session's latest record is made afresh. Any earlier ones, as after a squash, stay as they are.
    revised = {_session_of(record): record for record in old if _session_of(record) in {"", *matched_by}}
    kept = [record for record in old if revised.get(_session_of(record)) is not record]
    if old or request.sessions:
        matches = capture.named(sessions, _without(change, kept), after=kept)
        matches = [replace(each, matched_by=matched_by[each.timeline.session.id]) for each in matches]
    # Git passes --no-verify itself when it commits a revert.
    no_verify = request.args.no_verify and not repo.resolve("REVERT_HEAD")
    new = capture.records(change, matches, list(revised.values()), no_verify=no_verify, others=bool(kept))
    draft.captured = [_moved(r) for r in old if all(r["id"] != each.record["id"] for each in new)] + new
    draft.decisions = capture.used


def finish_message(draft: Draft, path: Path) -> None:
    if draft.keeps_message:
        return
    message = Message.parse(decode(path.read_bytes()), draft.comment, edited=draft.edited)
    aborted = message.words in ("", draft.template)
    if draft.description:
        message.describe([] if aborted else draft.description)
    text = message.text([] if aborted else trailer_lines(draft.records, draft.unknown, message.agents))
    write_whole(path, encode(text))  # a full disk must not cost the message


def _moved(record: Record) -> Captured:
    """A revision up, so that it wins over the plain copy that git makes under notes.rewriteRef."""
    return Captured(record | {"revision": record["revision"] + 1})


def _session_of(record: Record) -> str:
    return known_part(record).get("session", {}).get("id", "")


def _is_cut_short(session: Session, records: Sequence[Record]) -> bool:
    """Whether it ends before one of its records does. What is gone may have been a failing run."""
    spans = (known_part(record)["session"] for record in records if _session_of(record) == session.id)
    return any(
        all(e.at < span.get("last", 0) for e in session.events if not e.source)
        and all((e.time or 0) < (parse_time(span.get("ended")) or 1) for e in session.events)
        for span in spans
    )


def _without(change: Change, records: Sequence[Record]) -> Change:
    """The change, with the lines that these records account for taken."""
    if not records:
        return change
    from git_provenance.matching.line_ranges import claimed

    return replace(change, claimed={line for r in records for line in claimed(known_part(r).get("lines", {}), change)})


def _hold_to_the_gate(repo: Repo, draft: Draft) -> None:
    required = list(settings_file.load_settings(repo).gate or evidence_gate.QUESTIONS)
    records = [known_part(record) for record in draft.records]
    if missing := evidence_gate.missing(records, required):
        lines = (
            f"  {evidence_gate.QUESTIONS[name]}\n      {evidence_gate.how_to_answer(name, records)}" for name in missing
        )
        raise Refused("\n".join([f"not committed: the gate needs {count(len(missing), 'more answer')}.", *lines]))
    for record in draft.records:
        record["gate"] = {"required": required}


def _parents(repo: Repo, head: Commit | None) -> list[str]:
    """As git will write them: it peels a merged tag, and without --no-ff drops a parent that another contains."""
    merged, mode = repo.git_dir / "MERGE_HEAD", repo.git_dir / "MERGE_MODE"
    if not (head and merged.exists()):
        return [head.id] if head else []
    parents = [head.id, *(repo.resolve(name) or name for name in merged.read_text().split())]
    if mode.exists() and mode.read_text() == "no-ff":
        return parents
    independent = repo.run("merge-base", "--independent", *parents).split()
    return [name for name in dict.fromkeys(parents) if name in independent]


def _comment_mark(repo: Repo, args: CommitArgs, *, edited: bool) -> str:
    mode = args.cleanup or repo.config.get("commit.cleanup", "default")
    if mode == "strip" or (mode == "default" and edited):
        return repo.config.get("core.commentstring") or repo.config.get("core.commentchar") or "#"
    return ""
