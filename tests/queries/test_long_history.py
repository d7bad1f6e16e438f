"""`log` works on a history while git is still listing it."""

import json
import os
import sys
from pathlib import Path

import pytest

from git_provenance.git import log_stream
from git_provenance.git.repository import Repo

SIZE = 400
INTERRUPTED = """
import os, signal
from git_provenance.git import log_stream
from git_provenance.git.repository import Repo
os.setsid()
signal.signal(signal.SIGINT, lambda *_: None)  # as while the pager runs
found = log_stream.commits(Repo.discover())
next(found)
os.killpg(0, signal.SIGINT)
print(1 + len(list(found)))
"""


@pytest.fixture
def long(shop):
    """More than a pipe holds, with one message that alone is too. The first commit is the only loose object."""
    stream = "reset refs/heads/main\nfrom refs/heads/main^0\n"
    for number in range(SIZE):
        body = "Größe 価格\n" * (150_000 if number == SIZE // 2 else 500)
        stream += "commit refs/heads/main\ncommitter Dev <dev@example.com> 1700000000 +0000\n"
        stream += f"data <<END\nStep {number}\n\n{body}END\n"
    shop.git("fast-import", "--quiet", stdin=stream)
    return shop


def test_every_commit_arrives_whole(long):
    repo = Repo.discover(long.path)
    assert list(log_stream.commits(repo)) == repo.log()
    listed = json.loads(long.run("log", "--format", "json").stdout)["commits"]
    assert [each["subject"] for each in listed] == long.git("log", "--format=%s").split("\n")


def test_a_search_that_has_its_answer_reads_no_further_and_a_damaged_history_is_an_error(long):
    first = long.git("rev-list", "--max-parents=0", "HEAD")
    (long.path / ".git/objects" / first[:2] / first[2:]).unlink()

    assert f"Step {SIZE - 2}" in long.run("log", "-n1", "--grep", f"step {SIZE - 2}").stdout
    for args in (("log",), ("log", "--stats"), ("log", "--format", "json"), ("export",)):
        done = long.run(*args, status=1)
        assert first in done.stderr and bool(done.stdout) == (args == ("log",))


def test_ctrl_c_in_the_pager_does_not_end_the_history(long):
    assert long.call(sys.executable, "-c", INTERRUPTED).stdout.strip() == long.git("rev-list", "--count", "HEAD")


def test_leaving_early_stops_git(long):
    children = Path(f"/proc/self/task/{os.getpid()}/children")
    if not children.exists():
        pytest.skip("needs a list of child processes")
    found, before = log_stream.commits(Repo.discover(long.path)), set(children.read_text().split())
    next(found)
    assert len(set(children.read_text().split()) - before) == 1
    found.close()
    assert set(children.read_text().split()) <= before
