"""How much is stored for each commit?

    python benchmarks/sizes.py REPOSITORY...

For each commit with a note: the note, compressed as git compresses a loose object, and the local files of its slices.
"""

import argparse
import statistics
import zlib
from collections.abc import Iterator
from pathlib import Path

from git_provenance.git.repository import Repo
from git_provenance.store import slices
from git_provenance.store.notes import Store


def sizes(repo: Repo) -> Iterator[tuple[int, int]]:
    """Of the note, and of the note with its transcripts."""
    store = Store(repo)
    for commit, found in store.read_many(store.commits()).items():
        note = len(zlib.compress(repo.raw("notes", "--ref=provenance", "show", commit), 1))
        files = (slices.path_of(repo.state, record) for record in found.records)
        yield note, note + sum(file.stat().st_size for file in files if file.exists())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("repositories", nargs="+", type=Path)
    measured = [each for path in parser.parse_args().repositories for each in sizes(Repo.discover(path))]
    print(f"{len(measured)} commits")
    for name, values in zip(("record", "with its transcript"), zip(*measured, strict=True), strict=False):
        print(f"{name}: median {statistics.median(values):,.0f} bytes, largest {max(values):,}")


if __name__ == "__main__":
    main()
