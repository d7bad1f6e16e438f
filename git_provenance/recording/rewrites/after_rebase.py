"""The post-rewrite hook. Git's list of old and new commits is a hint: it can name someone else's commit."""

from __future__ import annotations

import re
from collections.abc import Sequence
from functools import cache

from git_provenance.core.captured import Captured
from git_provenance.core.record import Record, is_for, known_part
from git_provenance.git import changes
from git_provenance.git.repository import Commit, Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.recording.rewrites import source_search
from git_provenance.recording.rewrites.carrier import Carrier, Fit
from git_provenance.store.notes import Store

AMENDS = "provenance-amends"  # the launcher's list of amends during a rebase, in the rebase's own folder
_MOST = 0.5


def after_rebase(repo: Repo, listed: str) -> None:
    pairs = _pairs(listed)
    found = source_search.versions(repo, list(pairs))
    if not found:
        return
    amends = _pairs(_state(repo, AMENDS))
    targets = {old: _follow(new, amends) for old, new in pairs.items()}
    # `--skip` maps the skipped commit to one from upstream, so only what the rebase made can be a target.
    onto = _state(repo, "onto").strip()
    made = repo.log("HEAD", "--not", onto) if onto else repo.log("--no-walk", *targets.values())
    melded = tuple(re.findall(r"^(?:f|fixup|s|squash) (?:-[cC] )?([0-9a-f]{4,})", _state(repo, "done"), re.M))
    olds = {commit.id: commit for commit in repo.log("--no-walk=unsorted", "--ignore-missing", *pairs)}
    carrier = cache(lambda commit: Carrier(repo, changes.of_commit(repo, commit)))
    landing: dict[Commit, list[Fit]] = {}
    for record, source in found:
        options = []
        for commit in made:
            mapped, named = commit.id == targets[source], record["id"] in record_ids_in(commit.message)
            twin = (commit.authored, commit.subject) == (olds[source].authored, olds[source].subject)
            if mapped or named or twin:
                fit = carrier(commit).fit(record, source)
                vouched = named or twin or source.startswith(melded)
                if fit.is_there(_MOST) or (vouched and fit.overlaps):
                    options.append(((fit.same, fit.share, mapped), commit, fit))
        if options:
            _, commit, fit = max(options, key=lambda option: option[0])
            landing.setdefault(commit, []).append(fit)
    for commit, fits in landing.items():
        group = [old for name, old in olds.items() if targets[name] == commit.id]
        attach(repo, commit, carrier(commit).carry(fits, "squash" if len(group) > 1 else "rebase", group))
    Store(repo).flush()


def attach(repo: Repo, commit: Commit, records: Sequence[Record]) -> list[Record]:
    """Journal those of the carried records that the commit does not have yet, and return them."""
    existing = {record["id"]: known_part(record) for record in Store(repo).read(commit.id).records}
    # A session that was captured for this very commit has told its story afresh.
    fresh = {
        r.get("session", {}).get("id") for r in existing.values() if r.get("captured", {}).get("commit") == commit.id
    }
    new = []
    for record in records:
        if (old := existing.get(record["id"])) is None:
            if known_part(record).get("session", {}).get("id", "") not in fresh:
                new.append(record)
        elif not old.get("purged") and not is_for(old, commit.tree):  # git's own copy, under notes.rewriteRef
            new.append(record | {"revision": max(old["revision"], record["revision"]) + 1})
    Store(repo).save(commit.id, map(Captured, new))
    return new


def _pairs(text: str) -> dict[str, str]:
    return {old: new for old, new in re.findall(r"^([0-9a-f]{40,64}) ([0-9a-f]{40,64})", text, re.M) if old != new}


def _follow(commit: str, amends: dict[str, str]) -> str:
    for _ in amends:
        commit = amends.get(commit, commit)
    return commit


def _state(repo: Repo, name: str) -> str:
    files = (repo.git_dir / folder / name for folder in ("rebase-merge", "rebase-apply"))
    return next((file.read_text(errors="replace") for file in files if file.is_file()), "")
