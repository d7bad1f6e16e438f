"""A purge reaches the local files of every kind, and those of none."""

import gzip
import json
import stat

from harness import Claude
from sharing.team import work

from git_provenance.core import state_registry as registry
from git_provenance.git.repository import Repo

WORD = "marmalade" + "-otter"  # no scrubber would know it for a secret
TEXT = f"Use the {WORD} account"
REDACTED = "Use the [REDACTED:purged] account"
# It has the keys that any kind of entry needs.
ENTRY = {
    **dict.fromkeys(("by", "session", "command", "kind", "cwd", "base", "tree", "worktree"), ""),
    **{key: [] for key in ("rejected", "answers", "untracked", "parents", "captured")},
    **dict.fromkeys(("started", "ended", "looked", "exit_code"), 0),
    "facts": {"unexplained": {}, "unstaged": {}, "left_out": [], "no_verify": False},
    "differences": {},
    "interrupted": False,
    "text": TEXT,
}


def content(path):
    data = path.read_bytes() if path.exists() else b""
    return (gzip.decompress(data) if path.suffix == ".gz" else data).decode(errors="replace")


def plant(repo, kind):
    """Writes an entry of this kind that holds the word."""
    files = repo.files(kind)
    path = files.root / kind.path.replace("*", "x")
    if kind.form == registry.JSON:
        files.write_json(ENTRY, path)
    elif kind.form == registry.ROWS:
        files.write_rows([{"type": "prompt", "at": 1, "text": TEXT}], path)
    else:
        files.write(TEXT.encode(), path)
    return path


def test_a_string_leaves_every_kind_of_file_that_can_hold_text(shop, tmp_path):
    work(shop, "tax", TEXT)  # the journal's kind, which goes with the notes
    shop.git("worktree", "add", "-q", tmp_path / "second")
    kinds = [kind for kind in registry.KINDS if kind.purge in (registry.REDACT, registry.DELETE)]
    repos = [Repo.discover(shop.path), Repo.discover(tmp_path / "second")]
    planted = {plant(repo, kind): kind for repo in repos for kind in kinds}

    said = shop.run("purge", "--string", stdin=WORD)

    assert said.stderr == "" and WORD not in shop.everything_stored()
    for path, kind in planted.items():
        assert REDACTED in content(path) if kind.purge == registry.REDACT else not path.exists(), path


def test_a_string_leaves_files_of_no_known_kind(shop):
    private = shop.write(".git/provenance/later/notes.txt", b"\xff " + TEXT.encode())
    private.chmod(0o600)
    packed = shop.write(".git/provenance/later/rows.jsonl.gz", gzip.compress(json.dumps({"text": TEXT}).encode()))

    shop.run("purge", "--string", stdin=WORD)

    assert private.read_bytes() == b"\xff " + REDACTED.encode() and stat.S_IMODE(private.stat().st_mode) == 0o600
    assert json.loads(content(packed)) == {"text": REDACTED}
    for path in (private, packed):  # no test may leave a file that the registry does not list
        path.unlink()


def test_entries_that_cannot_be_cleaned_do_not_stop_the_purge(shop):
    work(shop, "tax", TEXT)
    damaged = shop.write(".git/provenance/drafts/a.json", json.dumps({"captured": [TEXT]}))
    newer = shop.write(".git/provenance/decisions/b.json", json.dumps({"version": 99, "text": TEXT}))
    (shop.path / ".git/provenance/runs/c.json").mkdir(parents=True)

    said = shop.run("purge", "--string", stdin=WORD, status=1).stderr

    assert not damaged.exists() and REDACTED in content(newer)
    assert all(name in said for name in ("a.json", "c.json"))
    assert WORD not in shop.everything_stored()


def test_a_record_that_a_teammate_purged_leaves_its_author_s_checkpoint(team):
    ann = team.clone("ann")
    session = work(ann, "tax", TEXT, Claude(ann))
    ann.run("push")
    team.clone("bob", "sync").run("purge", "HEAD", "--remote", "origin", "--yes")
    ann.run("checkpoint", session.id, "--share")

    ann.run("sync")

    assert WORD not in ann.everything_stored() + team.origin.git("log", "-p", "--glob=refs/notes/*")
