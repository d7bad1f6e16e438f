"""Checks on where records are kept: locks, refs, the journal, and the trailers that name them."""

from __future__ import annotations

from collections.abc import Iterator

from git_provenance import agents
from git_provenance.core import clock
from git_provenance.core.text import count
from git_provenance.git import notes_refs
from git_provenance.git.notes_refs import RECORDS_REF
from git_provenance.git.repository import Repo
from git_provenance.git.trailers import record_ids_in
from git_provenance.queries import missing_records
from git_provenance.recording import draft_storage, lookup, lost_records
from git_provenance.setup.doctor.finding import Finding
from git_provenance.store import drafts, note_text, notes_repair, notes_tree
from git_provenance.store.notes import Store

_STALE_AFTER = 600  # git holds a ref's lock for milliseconds
_RECENT_COMMITS = 200
_RUN_FIX = "Run `git provenance doctor --fix`."


def check_locks(repo: Repo) -> Iterator[Finding]:
    root = repo.common_dir
    ours = [*root.glob(f"{RECORDS_REF}*.lock"), *root.glob(f"{notes_refs.FETCHED_REFS}/**/*.lock")]
    shared = [path for name in ("packed-refs.lock", "reftable/tables.list.lock") if (path := root / name).exists()]
    for path in (*ours, *shared):
        stale = clock.now() - path.stat().st_mtime > _STALE_AFTER
        repair = path.unlink if stale and path in ours else None
        message = f"{path} {'is stale and ' * stale}blocks writing records."
        yield Finding("problem" if stale else "warning", message, "If no git is running, delete it.", repair)
    if not ours and not shared:
        yield Finding("ok", "None.")


def check_refs(repo: Repo) -> Iterator[Finding]:
    tip = Store(repo).tip()
    if tip and not notes_repair.is_whole(repo, tip):
        fix = "Run `git provenance doctor --fix`, which rebuilds it from what is left and the journal."
        yield Finding("problem", f"{RECORDS_REF} has lost objects.", fix, lambda: notes_repair.repair(repo))
        return
    if tip and not repo.resolve(RECORDS_REF):
        yield Finding(
            "problem", f"{RECORDS_REF} is not a commit.", f"Run `git update-ref -d {RECORDS_REF}`, then doctor --fix."
        )
    elif not notes_tree.tips(repo):
        yield Finding("ok", "No records yet.")
    for ref, tip in notes_tree.tips(repo).items():
        listed = notes_tree.listing(repo, tip)
        blobs = notes_tree.read_blobs(repo, (blob for paths in listed.notes.values() for blob in paths.values()))
        refused = {blob for blob, data in blobs if note_text.bounded(data) is None}
        if commits := [commit[:7] for commit in listed.notes if refused.intersection(listed.blobs_of(commit))]:
            yield Finding(
                "warning",
                f"{ref} has {count(len(commits), 'note')} too large to read, first on {commits[0]}.",
                f"Have whoever added it run `git notes --ref=provenance remove {commits[0]}`.",
            )
        else:
            yield Finding("ok", f"{ref} has {count(len(listed.notes), 'note')}.")


def check_journal(repo: Repo) -> Iterator[Finding]:
    store = Store(repo)
    names, entries = store.journal.names(), store.journal.everything()
    stored = notes_tree.commits_holding(
        repo, [notes_tree.listing(repo, repo.resolve(RECORDS_REF))], {name for _, name in names}
    )
    absent = [entry for entry in entries if entry.commit not in stored.get(entry.record["id"], ())]

    def restore() -> None:
        for entry in absent:
            store.journal.add(entry.commit, entry.record)
        store.flush()

    if behind := {(entry.commit, entry.record["id"]) for entry in (*absent, *store.journal.waiting())}:
        fix = "Run `git provenance doctor --fix`. To remove a record for good, use `git provenance purge`."
        yield Finding("problem", f"The notes lack {count(len(behind), 'record')} of the journal.", fix, restore)
    else:
        yield Finding("ok", "All of it is in the notes.")


def check_drafts(repo: Repo) -> Iterator[Finding]:
    if late := [(draft, made) for draft in drafts.waiting(repo) if (made := draft.find_commit(repo))]:

        def store() -> None:
            for draft, made in reversed(late):
                draft_storage.store_draft(repo, draft, made)

        yield Finding("problem", f"The records of {count(len(late), 'commit')} wait as drafts.", _RUN_FIX, store)


def check_trailers(repo: Repo) -> Iterator[Finding]:
    recent = repo.log(f"-{_RECENT_COMMITS}", "--ignore-missing", "HEAD")
    commits = [commit for commit in recent if record_ids_in(commit.message)]
    notes = lookup.read_many(repo, commits, read_only=True)
    lacking = [commit for commit in commits if lookup.absent_ids(commit, notes[commit.id])]
    lacking = [commit for commit in lacking if not missing_records.is_purged(repo, commit)]
    sessions = agents.near(repo.worktrees) if lacking else []
    ours = {}
    for commit in reversed(lacking):
        if lost := lost_records.sessions_of_lost_records(repo, commit, sessions):
            ours[commit] = lost

    def remake() -> None:
        for commit, lost in ours.items():
            lost_records.remake_records(repo, commit, lost)

    if ours:
        message = f"The records of {count(len(ours), 'commit')} were never stored, but the transcripts are here."
        yield Finding("problem", message, _RUN_FIX, remake)
    if others := [commit for commit in lacking if commit not in ours]:
        message = f"No record for the trailer of {count(len(others), 'commit')} among the last {_RECENT_COMMITS}."
        yield Finding("problem", message, missing_records.explain_absence(repo, others[0]))
    if not lacking:
        yield Finding("ok", f"Each one in the last {_RECENT_COMMITS} commits has its record.")
