"""The exact content of the work tree, noted without writing any of it to the repository."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from git_provenance.git.repository import Repo
from git_provenance.git.runner import encode

RAW_DIFF = ("--raw", "-z", "--no-abbrev", "--no-renames")


class Snapshot(NamedTuple):
    base: str
    differences: dict[str, str]
    untracked: list[str]


def take(repo: Repo, base: str | None = None) -> Snapshot:
    """How the work tree differs from `base`, by default the commit that is checked out."""
    import shutil  # these two are slow to load, and a commit needs only the parser below
    import tempfile

    base = (repo.resolve("HEAD") or "") if base is None else base
    untracked = [
        p for p in repo.run("ls-files", "-z", "--others", "--exclude-standard").split("\0") if p[-1:] not in "/"
    ]
    modified = repo.run("diff-files", "-z", "--name-only").split("\0")
    with tempfile.TemporaryDirectory(prefix="git-provenance-") as folder:
        index = repo.top / (repo.env.get("GIT_INDEX_FILE") or repo.git_dir / "index")
        if index.exists():
            shutil.copy2(index, Path(folder, "index"))
        scratch = replace(repo, env={**repo.env, "GIT_INDEX_FILE": str(Path(folder, "index"))})
        paths = encode("".join(f"{path}\0" for path in dict.fromkeys((*modified, *untracked)) if path))
        update = ("update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin")
        scratch.run("-c", f"core.hooksPath={folder}", "-c", "core.splitIndex=false", *update, stdin=paths)
        differences = parse_raw_diff(scratch.run("diff-index", "--cached", *RAW_DIFF, base or repo.empty_tree))
    return Snapshot(base, differences, untracked)


def parse_raw_diff(raw: str) -> dict[str, str]:
    fields = raw.split("\0")
    rows = zip((entry.split(" ") for entry in fields[:-1:2]), fields[1::2], strict=True)
    return {path: f"{row[1]} {row[3]}" for row, path in rows}
