"""A failure in a hook can be diagnosed afterwards, from a log that is bounded and holds no secret."""

import json
import stat

import pytest
from harness import Claude, clock_ahead, github_token

from git_provenance.git.repository import Repo
from git_provenance.store import log_file

# Makes saving a draft fail, as a bug of ours or of a library might.
BUG = """
import os, sys
def fail(event, args):
    if event == "open" and "/drafts/" in str(args[0]):
        raise RuntimeError(os.environ["WORDS"])
sys.addaudithook(fail)
"""


def log_of(shop):
    return shop.path / ".git/provenance/logs/hooks.log"


def doctors_view(shop, **options):
    checks = json.loads(shop.run("doctor", "--format", "json", status=None, **options).stdout)["checks"]
    return next(each for each in checks if each["check"] == "log")


def commit_with_bug(shop, words, **env):
    session = Claude(shop).add_tax()
    folder = shop.write("../bug/sitecustomize.py", BUG).parent
    shop.git("add", "-A")
    shop.let_hooks_read_python_variables()
    # The harness takes a traceback on standard error for a crash.
    return shop.call(
        "sh", "-c", "git commit -qm Tax 2>&1", env=session.env | {"PYTHONPATH": folder, "WORDS": words} | env
    )


def test_a_bug_in_a_hook_is_logged_with_its_place_but_not_its_words(hooked):
    done = commit_with_bug(hooked, "words of a transcript")
    assert hooked.git("log", "-1", "--format=%s") == "Tax"
    assert "internal error" in done.stdout and "Traceback" not in done.stdout
    logged = log_of(hooked).read_text()
    assert "ERROR prepare-commit-msg" in logged and "RuntimeError" in logged and "in record_change" in logged
    assert "words of a transcript" not in logged + done.stdout
    assert stat.S_IMODE(log_of(hooked).stat().st_mode) == 0o600


def test_doctor_points_to_the_log_and_stops_warning_after_a_week(hooked):
    assert doctors_view(hooked)["status"] == "ok" and str(log_of(hooked)) in doctors_view(hooked)["message"]
    commit_with_bug(hooked, "x")
    finding = doctors_view(hooked)
    assert (
        finding["status"] == "warning"
        and "RuntimeError" in finding["message"]
        and str(log_of(hooked)) in finding["fix"]
    )
    assert doctors_view(hooked, env=clock_ahead(8 * 86400))["status"] == "ok"


def test_provenance_debug_shows_a_hooks_traceback_and_the_commit_still_stands(hooked):
    done = commit_with_bug(hooked, "the very words", PROVENANCE_DEBUG="1")
    assert "Traceback" in done.stdout and "RuntimeError: the very words" in done.stdout
    assert hooked.git("log", "-1", "--format=%s") == "Tax" and "the very words" not in log_of(hooked).read_text()


@pytest.mark.parametrize("command", [("commit",), ("provenance", "commit")])
def test_a_warning_is_logged_scrubbed(hooked, command):
    token, session = github_token(), Claude(hooked).add_tax()
    hooked.write(".provenance.yml", f"secrets:\n  Ticket: 'quokka-[0-9]+'\nquokka-123 {token}: 1\n")
    hooked.git("add", "shop")
    hooked.git(*command, "-qm", "Tax", env=session.env)
    logged = log_of(hooked).read_text()
    assert "unknown key" in logged and token not in logged and "quokka-123" not in logged


def test_settings_that_stop_the_scrubber_are_named_without_being_quoted(hooked):
    token, session = github_token(), Claude(hooked).add_tax()
    hooked.write(".provenance.yml", f"layers: [{token}]\n")
    hooked.commit_all(env=session.env)
    assert ".provenance.yml is not valid" in log_of(hooked).read_text() and token not in hooked.everything_stored()


def test_a_commit_that_goes_well_logs_nothing(hooked):
    Claude(hooked).add_tax().commit("Add tax")
    assert not log_of(hooked).exists()


def test_the_log_is_bounded_and_keeps_the_newest(shop):
    repo = Repo.discover(shop.path)
    for number in range(200):
        log_file.append(repo, "ERROR", f"failure {number}\n" + "  frame\n" * 5000)
    assert sum(path.stat().st_size for path in log_of(shop).parent.iterdir()) <= 256 * 1024
    assert log_file.last_failure(repo)[1] == "failure 199"
