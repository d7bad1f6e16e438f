"""The facts of a hand-off: a status report on the branch, not a diary of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import islice
from typing import Any, cast

from git_provenance.core import clock, wording
from git_provenance.core.invisible_text import visible
from git_provenance.core.record import Check, Goal, Reason, Record, full_length
from git_provenance.core.text import count, shorten
from git_provenance.core.timestamps import format_time, parse_time
from git_provenance.git.repository import Commit, Repo
from git_provenance.handoff import handoff_files, pointers, repository_drift
from git_provenance.handoff.checkpoints import Checkpoint, LastCommand, Pointer, believable_time
from git_provenance.handoff.committed_tasks import is_committed, says_the_same
from git_provenance.handoff.fitting_checks import fitting_check
from git_provenance.handoff.resume_sources import Sources, authorship_test, is_in_package
from git_provenance.layers.code_files import is_code
from git_provenance.matching.session_secrets import scrubber_for_typed_text
from git_provenance.scrub.private_tags import without_private_text
from git_provenance.store.decisions import pending as pending_decisions

Recorded = Sequence[tuple[Commit, Record]]  # newest first
# Anyone can push a record or a checkpoint, of any size. Each gets a share of the brief, and the whole has a limit.
_MOST_PER_SOURCE, _MOST_ITEMS, _MOST_COMPARED = 20, 50, 300
_LONGEST_TEXT, _LONGEST_NAME = 1000, 100


@dataclass
class DatedReason:
    reason: Reason
    date: str


@dataclass
class Brief:
    branch: str
    agent: str = ""
    session: str = ""
    at: str = ""
    finished: bool = False
    next: str = ""
    drift: list[str] = field(default_factory=list)
    goal: str = ""
    goal_by: str = ""  # whose words those are, if not the user's: agent, plan, summary, declared or summarised
    earlier_goal: str = ""  # of the branch's or the session's first commit
    subtask: str = ""
    plan: str = ""
    last_words: str = ""
    last_command: str = ""
    review_points: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    open: list[str] = field(default_factory=list)
    blockers: list[str] = field(default_factory=list)
    traps: list[str] = field(default_factory=list)
    assumptions: list[str] = field(default_factory=list)
    constraints: list[DatedReason] = field(default_factory=list)
    decisions: list[DatedReason] = field(default_factory=list)
    tests: list[str] = field(default_factory=list)
    flags: list[str] = field(default_factory=list)
    done: list[str] = field(default_factory=list)
    commits: list[str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    pointers: list[str] = field(default_factory=list)
    others: list[str] = field(default_factory=list)

    def as_json(self) -> dict[str, object]:
        def flatten(reasons: list[DatedReason]) -> list[dict[str, object]]:
            return [{**each.reason, "date": each.date} for each in reasons]

        return asdict(self) | {"decisions": flatten(self.decisions), "constraints": flatten(self.constraints)}


def assemble(repo: Repo, sources: Sources) -> Brief | None:
    """None if there is nothing to hand over."""
    recorded = [(commit, record) for commit, records in sources.commits for record in records]
    states = sources.states if sources.chosen else _with_later_records(sources.states, recorded)
    decided = pending_decisions(repo)
    pending = [reason for each in decided for reason in each.reasons()]
    stated_goal = next((each.goal for each in reversed(decided) if each.goal), "")
    if decided:  # a session may since have shown that a word in them is a secret
        pending, stated_goal = scrubber_for_typed_text(repo).strings([pending, stated_goal])
    if not (states or decided):
        return None
    state = states[0] if states else Checkpoint(head=repo.resolve("HEAD") or "")
    who, session = _author_of(state)
    brief = Brief(sources.branch, who, session, state.get("at", ""))
    # On the trunk, other sessions' commits are other work, unless this session only went on from them.
    own = [(commit, record) for commit, record in recorded if _is_of_session(record, state)]
    if own and state.get("goal") and not sources.is_topic:
        later = recorded[: recorded.index(own[0])]
        recorded = [(commit, record) for commit, record in later if "agent" not in record] + own
    drift = repository_drift.drift_since(repo, state, authorship_test(repo, state))
    drift.changed = [path for path in drift.changed if is_in_package(path, sources.package)]
    is_in_hand = _has_work_in_hand(state, drift, sources)
    _add_goals(brief, states, recorded, sources, is_in_hand=is_in_hand)
    if stated_goal and is_in_hand and state.get("goal"):
        brief.subtask = f"{stated_goal} (declared)"
    elif stated_goal:
        brief.goal, brief.goal_by = stated_goal, "declared"
    _add_tasks(brief, states, recorded, sources)
    if is_in_hand or not drift.commits:
        _add_last_steps(brief, state, sources)
    if is_in_hand or brief.open:
        brief.plan = state.get("plan", {}).get("text", "")
    brief.caveats = _caveats(state if is_in_hand else {}, recorded)
    brief.review_points = [point for point in brief.review_points if not _is_among(point, brief.caveats)]
    _add_reasons(brief, pending, states, recorded)
    checks = next((each["checks"] for each in states if each.get("checks")), None) or _last_checks(recorded)
    untested = sorted({*state.get("untested", []), *drift.changed})
    places = _locate_pointers(repo, state, recorded, drift)
    brief.tests = [_describe_check(check) for check in wording.telling_checks(checks, 4)]
    brief.drift = [*_untested_warnings(state, drift, tested=bool(checks)), *drift.warnings(who or "its author")]
    brief.flags = _flags(recorded)
    moved = [place for place in places if place.change and place.path not in drift.absent]
    brief.drift += [f"Moved: {place.change}." for place in moved[:3]]
    brief.pointers = [f"{place.path}:{place.line}" if place.line else place.path for place in places if place.exists]
    brief.pointers[:0] = [f"{path} (has notes that a person wrote)" for path in handoff_files.written_by_hand(repo)]
    brief.skills = _unique(
        [*state.get("skills", []), *(s for _, r in recorded for s in r.get("process", {}).get("skills", []))]
    )
    brief.done = state.get("done", [])
    brief.commits = _unique(f"{commit.id[:7]} {without_private_text(commit.subject)}" for commit, _ in recorded)
    brief.others = [_describe_session(other) for other in (*states[1:], *sources.elsewhere) if other.get("session")]
    untested = untested if drift.theirs or drift.changed else []
    steps = [*_repair_steps(repo, brief, checks, untested, drift), _further_step(brief, state, drift, is_in_hand)]
    brief.next = _stated_next_step(state, sources) or _join_steps(brief, steps)
    brief.finished = not (brief.next or brief.traps or decided)
    return cast(Brief, _bounded(brief))


def _bounded(value: Any) -> Any:
    """A copy of a brief, or of a part of one, with short lists and short, visible texts."""
    if isinstance(value, str):
        return shorten(visible(value), _LONGEST_TEXT)
    if isinstance(value, list):
        return [_bounded(item) for item in value[:_MOST_ITEMS]]
    if isinstance(value, dict):
        return {key: _bounded(item) for key, item in value.items()}
    if isinstance(value, Brief | DatedReason):
        return type(value)(**_bounded(vars(value)))
    return value


def _author_of(state: Checkpoint) -> tuple[str, str]:
    """The agent's name and the session's id."""
    agent, session = state.get("agent", {}).get("name", ""), state.get("session", "")
    return shorten(visible(agent), _LONGEST_NAME), shorten(visible(session), _LONGEST_NAME)


def _is_of_session(record: Record, state: Checkpoint) -> bool:
    return record.get("session", {}).get("id", "") == state.get("session")


def _with_later_records(states: list[Checkpoint], recorded: Recorded) -> list[Checkpoint]:
    """The latest record speaks for its session if no checkpoint is newer, as in a teammate's clone."""
    if not recorded:
        return states
    # A record that only holds a decision says nothing of tests, so its commit counts as drift.
    recorded = [each for each in recorded if "agent" in each[1] or "verification" in each[1]] or recorded
    commit, record = max(
        recorded, key=lambda each: (each[0] is recorded[0][0], each[1].get("session", {}).get("ended", ""))
    )
    session, layer = record.get("session", {}), record.get("verification", {})
    ended = parse_time(session.get("ended")) or commit.committed
    if not (states and _is_of_session(record, states[0])):  # another session's clock may be ahead of the commit's
        ended = min(ended, commit.committed + 1)
    ended = believable_time(ended)
    if states and (parse_time(states[0].get("at")) or 0) >= ended:
        return states
    state: Checkpoint = {
        "session": session.get("id", ""),
        "agent": record.get("agent", {}),
        "at": _shown_time(session.get("ended", ""), commit) if ended else "",
        "head": commit.id,
    }
    state["goal"] = record.get("intent", {}).get("goal", {})
    state["open"] = [todo.get("text", "") for todo in record.get("open", [])[:_MOST_PER_SOURCE]]
    state["listed_at"] = format_time(commit.committed)
    state["checks"] = layer.get("checks", [])
    state["untested"] = [*layer.get("edited_after", []), *layer.get("unseen", [])]
    state["unlisted"] = {"untested": sum(layer.get("unlisted", {}).get(key, 0) for key in ("edited_after", "unseen"))}
    if layer.get("status") == "none":
        state["untested"] = list(filter(is_code, record.get("lines", {}).get("files", {})))
    for each in filter(lambda each: _is_of_session(record, each), states):
        state["remarks"] = each.get("remarks", {})
    return [state, *(each for each in states if not _is_of_session(record, each))]


def _shown_time(ended: str, commit: Commit) -> str:
    return format_time(believable_time(parse_time(ended) or 0) or min(commit.committed, clock.now()))


def _has_work_in_hand(state: Checkpoint, drift: repository_drift.Drift, sources: Sources) -> bool:
    """Whether the session has edits that no commit has taken, or stopped in a turn that no commit has finished."""
    edited = set(state.get("uncommitted", []))
    if edited:
        return bool(drift.absent) or not edited.isdisjoint((*drift.theirs, *drift.others))
    request = (state.get("subtask") or state.get("goal") or {}).get("text", "")
    since = [each for each in sources.commits if each[0] in drift.commits]
    return bool(state.get("interrupted")) and not is_committed(request, since, 0)


def _add_goals(
    brief: Brief, states: list[Checkpoint], recorded: Recorded, sources: Sources, *, is_in_hand: bool
) -> None:
    """The request for the work in hand. With none in hand, the goal of the last commit."""
    state = states[0] if states else {}
    committed = [goal for _, record in recorded if (goal := _goal_of(record)).get("text")]
    own = [_goal_of(record) for _, record in recorded if _is_of_session(record, state)]
    asked = [each.get("goal", {}) for each in states]
    goals = [*asked[:1], *own] if is_in_hand else [*own[:1], *asked[:1], *own]
    goal = next((each for each in (*goals, *committed, *asked) if each.get("text")), Goal())
    brief.goal, brief.goal_by = goal.get("text", ""), goal.get("by", "")
    if committed and (sources.is_topic or own) and committed[-1]["text"] != brief.goal:
        brief.earlier_goal = committed[-1]["text"]
    if is_in_hand:
        brief.subtask = state.get("subtask", {}).get("text", "")


def _goal_of(record: Record) -> Goal:
    if text := record.get("summary", {}).get("text"):
        return {"text": text, "by": "declared" if record["summary"].get("how") == "declared" else "summarised"}
    return record.get("intent", {}).get("goal", {})


def _add_last_steps(brief: Brief, state: Checkpoint, sources: Sources) -> None:
    brief.last_words = state.get("last_words", {}).get("text", "")
    if state.get("last_command", {}).get("text"):
        brief.last_command = _describe_command(state["last_command"])
    since = parse_time(state.get("at")) or 0
    for point in state.get("review_points", [])[:_MOST_PER_SOURCE]:
        if (text := point.get("text")) and not is_committed(text, sources.commits, since):
            brief.review_points.append(f"{text} ({point.get('by', 'agent')})")


def _describe_command(command: LastCommand) -> str:
    """It never says "passed": that is for the checks, whose output has been read."""
    unfinished = {"pending": "no result", "interrupted": "interrupted", "failed": "refused"}
    result = unfinished.get(command.get("outcome", ""), "")
    if code := command.get("exit_code"):
        result = f"exit code {code}"
    output = f"output ends: {command['output']}" if command.get("output") else ""
    when = " (before its last edits)" if command.get("edits_followed") else ""
    return f"`{command['text']}`{when}: {'; '.join(filter(None, (result, output))) or 'ended'}"


def _caveats(state: Checkpoint, recorded: Recorded) -> list[str]:
    """Those of the work in hand and of the last commit. An earlier commit's gaps may have been closed since."""
    last = [record.get("caveats", []) for commit, record in recorded if commit is recorded[0][0]]
    quotes = (quote for listed in (state.get("caveats", []), *last) for quote in listed[:_MOST_PER_SOURCE])
    return _unique(quote["text"] for quote in quotes if quote.get("text"))


def _is_among(text: str, others: Sequence[str]) -> bool:
    return any(says_the_same(text, other) for other in others[:_MOST_ITEMS])


def _add_tasks(brief: Brief, states: list[Checkpoint], recorded: Recorded, sources: Sources) -> None:
    state = states[0] if states else {}
    # A session that kept no list has not finished the one before it.
    listed = next((each for each in states if each.get("open") or each.get("done")), None)
    todos = (
        listed.get("open", []) if listed else [t.get("text", "") for _, r in recorded[:1] for t in r.get("open", [])]
    )
    since = parse_time((listed or state).get("listed_at") or (listed or state).get("at")) or 0
    ticked = [text for each in states if each is not listed for text in each.get("done", [])[-_MOST_PER_SOURCE:]]
    todos = [todo for todo in todos[:_MOST_ITEMS] if not _is_among(todo, ticked)]
    brief.open = [todo for todo in todos if not is_committed(todo, sources.commits, since)]
    brief.blockers = state.get("remarks", {}).get("blockers", [])
    remarks = [each.get("remarks", {}) for each in (*states, *sources.elsewhere)]
    brief.traps = _unique(text for each in remarks for text in each.get("traps", [])[:_MOST_PER_SOURCE])
    brief.assumptions = _unique(text for each in remarks for text in each.get("assumptions", [])[:_MOST_PER_SOURCE])


def _add_reasons(brief: Brief, pending: list[Reason], states: list[Checkpoint], recorded: Recorded) -> None:
    state = states[0] if states else {}
    own = [*pending, *state.get("reasoning", [])[:_MOST_PER_SOURCE]]
    dated = [DatedReason(reason, state.get("at", "")[:10]) for reason in own]
    for commit, record in recorded:
        date = format_time(min(commit.authored, clock.now()))[:10]
        dated += [DatedReason(reason, date) for reason in record.get("reasoning", [])[:_MOST_PER_SOURCE]]
    dated += [DatedReason(r, each.get("at", "")[:10]) for each in states[1:2] for r in each.get("reasoning", [])[:3]]
    every_reason = [reason for _, record in recorded for reason in record.get("reasoning", [])]
    every_reason += [each.reason for each in dated]
    superseded = {text for reason in every_reason for text in reason.get("supersedes", [])}
    dated = [each for each in dated if each.reason.get("text", "") not in superseded]
    kept: list[DatedReason] = []
    for each in sorted(dated, key=_rank)[:_MOST_COMPARED]:
        if not any(_repeats(each, other) for other in kept):
            kept.append(each)
    shown = " ".join((brief.goal, brief.subtask, *brief.caveats))
    kept = [each for each in kept if each.reason.get("text", "") not in shown]
    brief.constraints = [each for each in kept if each.reason.get("kind") == "constraint"]
    brief.decisions = [each for each in kept if each.reason.get("kind") != "constraint"]


def _rank(dated: DatedReason) -> tuple[bool, int]:
    """Declared reasons come first; then what must not be done, then what was decided."""
    by_kind = {"rejected": 0, "constraint": 0, "decision": 1}
    return dated.reason.get("how") != "declared", by_kind.get(dated.reason.get("kind", ""), 2)


def _repeats(dated: DatedReason, earlier: DatedReason) -> bool:
    text, earlier_text = dated.reason.get("text", ""), earlier.reason.get("text", "")
    return text == earlier_text or (dated.reason.get("how") != "declared" and says_the_same(text, earlier_text))


def _last_checks(recorded: Recorded) -> list[Check]:
    return next((checks for _, record in recorded if (checks := record.get("verification", {}).get("checks"))), [])


def _flags(recorded: Recorded) -> list[str]:
    """What makes the commits' passes misleading, and the tests that the last of them still leaves failing."""
    texts = []
    for commit, record in recorded:
        for concern in islice(wording.warnings(record), _MOST_PER_SOURCE):
            is_left_open = commit is recorded[0][0] and concern.text.startswith(wording.LEFT_OPEN)
            if concern.code == "flagged" or is_left_open:
                texts.append(f"{commit.id[:7]} {concern.text}")
    return _unique(texts)


def _describe_check(check: Check) -> str:
    failing = wording.names(check.get("failing", []), 5, whole=True, total=wording.count_failing(check))
    failing = f" ({failing})" if failing else ""
    return f"`{wording.command(check)}`: {wording.outcome(check)}{failing}"


def _untested_warnings(state: Checkpoint, drift: repository_drift.Drift, *, tested: bool) -> Iterator[str]:
    if paths := state.get("untested"):
        why = "it came after the last test run" if tested else "no tests were run"
        listed = wording.names(paths, whole=True, total=full_length(state, "untested"))
        yield f"The last edit to {listed} was never tested: {why}."
    untested = set(state.get("untested", []))
    if paths := [path for path in drift.changed if path not in untested]:
        yield f"Changed since the last test run: {wording.names(paths, whole=True)}."


def _locate_pointers(
    repo: Repo, state: Checkpoint, recorded: Recorded, drift: repository_drift.Drift
) -> list[pointers.Place]:
    first: dict[str, Pointer] = {}
    for pointer in (*state.get("pointers", []), *(p for _, record in recorded for p in pointers.of_record(record))):
        first.setdefault(pointer.get("path", ""), pointer)
    return [
        place for each in list(first.values())[: pointers.MOST] if (place := pointers.locate(repo, each, drift.renamed))
    ]


def _stated_next_step(state: Checkpoint, sources: Sources) -> str:
    remarks = state.get("remarks", {})
    said, since = remarks.get("next", ""), parse_time(remarks.get("next_at") or state.get("at")) or 0
    return "" if is_committed(said, sources.commits, since) else said


def _repair_steps(
    repo: Repo, brief: Brief, checks: Sequence[Check], untested: list[str], drift: repository_drift.Drift
) -> Iterator[str]:
    """What comes before any further work."""
    if brief.blockers:
        yield f"resolve the blocker: {brief.blockers[0]}"
    if drift.absent:
        yield f"get or redo the missing edits to {wording.names(drift.absent, whole=True)}"
    failed = [check for check in checks if check.get("result") == "failed" and not check.get("cleared")]
    if untested:
        yield _testing_step(repo, untested, checks[-_MOST_PER_SOURCE:])
    elif failed:
        failing = failed[-1].get("failing") or [f"what `{failed[-1].get('command')}` reports"]
        yield f"fix {wording.names(failing, whole=True, total=wording.count_failing(failed[-1]))}"


def _testing_step(repo: Repo, paths: Sequence[str], checks: Sequence[Check]) -> str:
    by_command: dict[str, list[str]] = {}
    for number, path in enumerate(paths):
        check = fitting_check(repo, path, checks) if number < _MOST_PER_SOURCE else None
        where = f" in {check['directory']}" if check and check.get("directory") else ""
        by_command.setdefault(f" with `{check['command']}`{where}" if check else "", []).append(path)
    groups = sorted(by_command.items(), key=lambda group: not group[0])
    return "test the changes to " + ", and to ".join(wording.names(own, whole=True) + how for how, own in groups)


def _further_step(brief: Brief, state: Checkpoint, drift: repository_drift.Drift, is_in_hand: bool) -> str:
    if brief.open:
        return brief.open[0]
    if brief.review_points:
        return f"go through {count(len(brief.review_points), 'open review point')}"
    if is_in_hand and state.get("interrupted"):
        return "finish the task: it stopped in mid-turn"
    if state.get("awaits_answer") and (is_in_hand or not drift.commits):
        return "get the user's answer to its last words"
    return "commit the work" if drift.theirs else ""


def _join_steps(brief: Brief, steps: Sequence[str]) -> str:
    first, second, *_ = (*filter(None, steps), "", "")
    if second in brief.open:
        second = f'go on with "{second}"'
    return first[:1].upper() + first[1:] + (f"; then {second}" if second else "")


def _describe_session(state: Checkpoint) -> str:
    about = state.get("subtask") or state.get("goal") or {}
    return f"{' '.join(_author_of(state))}: {visible(about.get('text', ''))[:80]}".rstrip(": ")


def _unique(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(texts))
