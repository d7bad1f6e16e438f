"""Cuts the unscrubbed slice behind a record, with all that the repository adds to what the transcript says."""

from __future__ import annotations

from functools import partial

from git_provenance.core.record import Record, known_part, merge
from git_provenance.core.session import Slice
from git_provenance.git import changes
from git_provenance.git.changes import content_on_disk
from git_provenance.git.repository import Repo
from git_provenance.matching import slice_cutter
from git_provenance.matching.session_secrets import move_bookmark, scrubber_for
from git_provenance.recording.record_inputs import RecordInputs
from git_provenance.scrub.session_scrubber import SessionScrubber
from git_provenance.store import check_runs
from git_provenance.store.journal import Journal
from git_provenance.store.quotes import WITHHELD


def cut_slice(inputs: RecordInputs) -> tuple[Slice, SessionScrubber]:
    """The part of the session that stands behind the change, and a scrubber that knows the session's secrets."""
    if match := inputs.match:
        scrubber, raw = scrubber_for(match.timeline, inputs.policy), slice_cutter.cut_slice(match)
        move_bookmark(match.timeline, raw, inputs.policy)
    else:
        scrubber = SessionScrubber([], inputs.policy, str(inputs.repo.top))
        raw = Slice([], [], [], {}, frozenset(inputs.change.files), root=str(inputs.repo.top))
    raw.tree = inputs.change.tree
    raw.tree_runs = [run.as_event(differences) for run, differences in inputs.runs]
    repo, change = inputs.repo, inputs.change
    parent = change.parents[0] if change.parents else repo.empty_tree
    raw.diff, raw.text_before = change.files, partial(changes.content_in, repo, parent)
    raw.text_after = partial(_text_in, repo, change.tree) if change.tree else partial(content_on_disk, repo)
    raw.parent_records = partial(_parent_records, repo, parent)
    raw.no_verify |= inputs.no_verify
    raw.relative_paths = scrubber.relative_paths
    if match and (observed := check_runs.observed_runs(repo)):
        from git_provenance.recording.observed_runs import add_observed_runs  # on demand: it needs an agent's hooks

        add_observed_runs(raw, match.timeline, observed)
    if inputs.facts:
        inputs.facts.restore(raw, scrubber.text)
    return raw, scrubber


def _parent_records(repo: Repo, parent: str) -> list[Record]:
    """Without the open failures whose command was purged, since no run could be seen to settle them."""
    records = [known_part(record) for record in merge(entry.record for entry in Journal(repo.state).of(parent))]
    for layer in (record.get("verification", {}) for record in records):
        layer["open_failures"] = [each for each in layer.get("open_failures", []) if each.get("command") != WITHHELD]
    return records


def _text_in(repo: Repo, tree: str, path: str) -> str:
    """A file's text. A path that ends in a slash is a folder, whose text is its entries' names, one on each line."""
    if not path.endswith("/"):
        return changes.content_in(repo, tree, path)
    return (repo.ask("ls-tree", "--full-tree", "--name-only", "-z", f"{tree}:{path[:-1]}") or "").replace("\0", "\n")
