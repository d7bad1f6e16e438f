"""What `decide` has put aside, already scrubbed, for the next commit of a work tree on the same branch."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass, field

from git_provenance.core import clock
from git_provenance.core.files import name_in_time_order
from git_provenance.core.hashing import sha256
from git_provenance.core.record import Reason, Record, Summary
from git_provenance.core.state_files import known_fields
from git_provenance.core.state_registry import DECISIONS
from git_provenance.git import branches
from git_provenance.git.repository import Repo


@dataclass
class Decision:
    text: str  # empty if only a goal was stated
    rejected: list[str]
    answers: list[str]  # questions of the gate
    by: str  # agent or user
    session: str  # the id of the session that declared it, if that is known
    supersedes: list[str] = field(default_factory=list)  # the texts of earlier reasons
    name: str = field(default_factory=name_in_time_order)
    branch: str = ""  # the hash of the name of the branch that it was made on. Without one, it goes with any commit
    existing_branches: list[str] = field(default_factory=list)  # the same for every branch that there was then
    made_at: float = field(default_factory=clock.now)
    goal: str = ""  # of the whole commit

    def reasons(self) -> list[Reason]:
        if not self.text:
            return []
        kind = {"edge-cases": "edge-case", "problem": "root-cause"}.get(next(iter(self.answers), ""), "decision")
        first: Reason = {"kind": kind, "text": self.text, "by": self.by, "how": "declared"}
        return [
            first | {"answers": self.answers, "supersedes": self.supersedes},
            *(first | {"kind": "rejected", "text": text, "instead": self.text} for text in self.rejected),
        ]


def declared_summary(goal: str) -> Summary:
    return {"text": goal, "how": "declared"}


def stated_goal(decisions: Sequence[Decision]) -> Record:
    """What the latest goal among these decisions adds to each record of their commit."""
    goals = [decision.goal for decision in decisions if decision.goal]
    return {"summary": declared_summary(goals[-1])} if goals else {}


def add(repo: Repo, decision: Decision) -> None:
    existing, current = branches.names(repo), branches.being_worked_on(repo)
    if current and current in existing:
        decision.branch, decision.existing_branches = _hashed(current), sorted(map(_hashed, existing))
    repo.files(DECISIONS).write_json(asdict(decision), decision.name)


def of_work_tree(repo: Repo) -> list[Decision]:
    """Those of every branch, oldest first."""
    return repo.files(DECISIONS).read_all(lambda entry, _: Decision(**known_fields(Decision, entry)))


def pending(repo: Repo) -> list[Decision]:
    """Those that the next commit takes, oldest first."""
    return [decision for decision in of_work_tree(repo) if not decision.branch or _is_for_this_branch(repo, decision)]


def files_of(repo: Repo, decisions: Iterable[Decision]) -> list[str]:
    return [str(repo.files(DECISIONS).path / decision.name) for decision in decisions]


def _is_for_this_branch(repo: Repo, decision: Decision) -> bool:
    """A decision follows its work to a branch that was started from its own, or to that branch's new name."""
    lineage = [_hashed(name) for name in branches.lineage(repo, decision.made_at)]
    started_from = next((name for name in lineage if name in decision.existing_branches), decision.branch)
    return bool(lineage) and started_from == decision.branch


def _hashed(branch: str) -> str:
    return sha256(branch, 10)
