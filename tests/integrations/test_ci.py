"""The Action's and the GitLab recipe's own steps, run against a stand-in for the forge."""

import base64
import json
import os
import re
import shutil
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
import yaml
from harness import Shop, random_text

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
GITLAB = yaml.safe_load((ROOT / "examples/ci/gitlab.yml").read_text())
MARKER = "<!-- git-provenance:review -->\n"
OUTSIDE = dict(os.environ)  # before the tests clear it: pip's settings, and the switch for the slow test


class Api(BaseHTTPRequestHandler):
    """GitHub's issue comments and GitLab's notes, which differ little."""

    def answer(self):
        forge, url = self.server.forge, urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}").get("body", "")
        change = {
            "PATCH": r"/repos/team/shop/issues/comments/(\d+)",
            "PUT": r"/projects/3/merge_requests/7/notes/(\d+)",
        }
        listing = url.path in ("/repos/team/shop/issues/7/comments", "/projects/3/merge_requests/7/notes")
        status, reply = 200, {}
        forge.logins.append(self.headers["Authorization"])
        if self.headers["Authorization"] != f"Bearer {forge.token}":
            status = 401
        elif self.command == "GET" and url.path in forge.documents:
            reply = forge.documents[url.path]
        elif url.path == "/user" or (self.command != "GET" and forge.read_only):
            status = 403
        elif len(body) > 65_536:
            status = 422
        elif listing and self.command == "GET":
            size, page = (int(parse_qs(url.query)[name][0]) for name in ("per_page", "page"))
            reply = forge.comments[(page - 1) * size : page * size]
        elif listing and self.command == "POST":
            forge.comments.append({"id": len(forge.comments), "body": body, **forge.author})
        elif found := re.fullmatch(change.get(self.command, "none"), url.path):
            forge.comments[int(found[1])]["body"] = body
        else:
            status = 404
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = do_PUT = answer

    def log_message(self, *args):
        pass


class Forge:
    def __init__(self, shop, folder, api):
        self.shop, self.folder, self.api, self.token = shop, folder, api, random_text(20)
        self.comments, self.documents, self.read_only, self.source = [], {}, False, "team/shop"
        self.author, self.logins = {"user": {"id": 1, "type": "Bot"}}, []
        self.server = (folder / "server").as_uri()
        for name in ("team/shop", "guest/shop"):
            shop.git("init", "-q", "--bare", folder / "server" / f"{name}.git")
        self.upstream = Shop(folder / "server/team/shop.git")
        # The job starts in a checkout of the pull request, whose files must never be imported.
        self.workspace = Shop(folder / "workspace")
        for name in ("venv.py", "pip/__init__.py", "git_provenance/__init__.py", "click.py"):
            self.workspace.write(name, "raise SystemExit('ran the pull request')\n")

    def open(self, source="team/shop", head="feature"):
        self.source, self.head = source, self.shop.git("rev-parse", head)
        refs = (f"+{head}:refs/pull/7/head", f"+{head}:refs/merge-requests/7/head")
        self.shop.git("push", "-q", self.upstream.path, "main", *refs)
        self.shop.git("push", "-q", f"{self.server}/{source}.git", "+refs/notes/*:refs/notes/*")

    def merge(self, method):
        """As the forge's button does: on a base that has moved, and with no notes."""
        shop, old = self.shop, self.shop.git("rev-parse", "main")
        shop.git("switch", "-q", "main")
        shop.write("NEWS", "Meanwhile\n")
        shop.commit_all("Meanwhile")
        if method == "rebase":
            shop.git("cherry-pick", f"{old}..{self.head}")
        else:
            shop.git("merge", "--no-commit", "--squash" if method == "squash" else "--no-ff", self.head)
            shop.git("commit", "-qm", "Tax and discounts (#7)")
        shop.git("push", "-q", self.upstream.path, "main")
        return shop.head

    def action(self, status=0, merged=None, install=False, **inputs):
        pull = {"number": 7, "base": {"ref": "main"}, "head": {"sha": self.head, "repo": {"full_name": self.source}}}
        event = self.folder / "event.json"
        event.write_text(json.dumps({"pull_request": pull | {"merged": bool(merged), "merge_commit_sha": merged}}))
        if not install:
            for name in ("python", "git-provenance"):
                launcher = f'#!/bin/sh\nexec "{Path(sys.executable).with_name(name)}" "$@"\n'
                Shop(self.folder).write(f"git-provenance/bin/{name}", launcher, executable=True)
        env = {name: value for name, value in OUTSIDE.items() if re.search("^PIP_|_PROXY$|CERT|CA_BUNDLE", name)}
        env = (env if install else {}) | {
            "GITHUB_ACTIONS": "true",
            "GITHUB_ACTION_PATH": ROOT,
            "GITHUB_API_URL": self.api,
            "GITHUB_SERVER_URL": self.server,
            "GITHUB_REPOSITORY": "team/shop",
            "GITHUB_EVENT_PATH": event,
            "GITHUB_STEP_SUMMARY": self.folder / "summary.md",
            "RUNNER_TEMP": self.folder,
        }
        given = {name: each["default"] for name, each in ACTION["inputs"].items()} | {"token": self.token} | inputs
        for step in ACTION["runs"]["steps"]:
            own = {
                name: given[re.fullmatch(r"\$\{\{ inputs\.(\w+) }}", value)[1]] for name, value in step["env"].items()
            }
            if (done := self.shell(step["run"], env | own)).returncode:
                break
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def gitlab(self, job, status=0, **variables):
        env = {"GITLAB_CI": "true", "CI_SERVER_URL": self.server, "CI_API_V4_URL": self.api, "CI_JOB_TOKEN": "job"}
        done = self.shell("\n".join(GITLAB[job]["script"]), env | {"PROVENANCE_TOKEN": self.token} | variables)
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def shell(self, script, env):
        done = self.workspace.call(
            "bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", script, env=env, status=None
        )
        assert self.token not in done.stdout + done.stderr
        return done

    def published(self, revision):
        note = self.upstream.git("notes", "--ref=provenance", "show", revision, status=None)
        return list(yaml.safe_load_all(note))


@pytest.fixture
def forge(branch, tmp_path):
    with HTTPServer(("127.0.0.1", 0), Api) as server:
        server.forge = Forge(branch, tmp_path, f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server.forge
        server.shutdown()


def test_one_comment_is_kept_up_to_date(forge):
    forge.comments += [{"id": n, "body": MARKER + "pasted", "user": {"id": 9, "type": "User"}} for n in range(130)]
    forge.open(head="feature~3")
    assert "posted" in forge.action()
    assert "up to date" in forge.action()
    forge.open()
    assert "updated" in forge.action(page="review.html")
    *others, ours = (comment["body"] for comment in forge.comments)
    assert others == [MARKER + "pasted"] * 130
    assert ours.startswith(MARKER) and "Charge for shipping" in ours
    assert ">shipping<" in (forge.workspace.path / "review.html").read_text()


def test_a_hand_made_pull_request_gets_no_comment(forge):
    forge.shop.git("branch", "-f", "main", "feature~2")
    forge.open(head="feature~1")
    assert "nothing to comment on" in forge.action() and forge.comments == []


def test_a_fork_s_notes_are_read_and_its_read_only_token_is_no_failure(forge):
    forge.read_only = True
    forge.open("guest/shop")
    assert "pull_request_target" in forge.action()
    assert "Add sales tax" in (forge.folder / "summary.md").read_text()
    assert forge.upstream.git("for-each-ref", "refs/notes") == ""
    forge.open()
    assert "answered with 403" in forge.action(status=1)


def test_the_gate(forge):
    forge.open(head="feature~3")
    assert "Policy met" in forge.action(mode="gate")
    log = forge.action(mode="gate", strict="true", status=1)
    assert re.match(r"::stop-commands::(\w+)\n.*\[stale].*\n::\1::\n", log, re.S)


def test_a_base_that_is_further_than_the_shallow_fetch(forge):
    stream = f"reset refs/heads/main\nfrom {forge.shop.git('rev-parse', 'main')}\n\n"
    stream += "commit refs/heads/main\ncommitter Dev <dev@example.com> 1900000000 +0000\ndata 5\nLater\n\n" * 250
    forge.shop.git("fast-import", "--quiet", stdin=stream)
    forge.open(head="feature~3")
    assert "2 commits" in forge.action(mode="gate")


def test_git_sends_the_token_and_a_refusal_is_explained(forge, monkeypatch):
    forge.open()
    forge.server = forge.api  # which serves no repositories
    monkeypatch.setenv("GIT_ALLOW_PROTOCOL", "http")
    assert "must be able to read the repository" in forge.action(mode="gate", status=1)
    assert base64.b64decode(forge.logins[0].removeprefix("Basic ")).decode() == f"x-access-token:{forge.token}"


def test_inputs_never_reach_a_shell_line(forge):
    assert not any("${{" in step["run"] for step in ACTION["runs"]["steps"])
    forge.open()
    assert "is not one of" in forge.action(mode='"; touch ran; "$(touch ran)', status=2)
    assert not (forge.workspace.path / "ran").exists()


@pytest.mark.parametrize("source", ["team/shop", "guest/shop"])
@pytest.mark.parametrize("method", ["squash", "rebase", "merge"])
def test_merge_carry(forge, method, source):
    tax, discounts = (forge.shop.record(f"feature~{n}")["id"] for n in (4, 3))
    if source != "team/shop":
        forge.shop.git("notes", "--ref=provenance", "copy", "feature~4", "main")  # not the pull request's to add
    forge.open(source, "feature~3")
    forge.action(mode="merge-carry", merged=forge.merge(method))
    expected = {
        "squash": {"main": [tax, discounts]},
        "rebase": {"main~1": [tax], "main": [discounts]},
        "merge": {"main^2~1": [tax], "main^2": [discounts], "main": []},
    }
    for revision, ids in expected[method].items():
        assert sorted(record["id"] for record in forge.published(revision)) == sorted(ids)
    assert forge.published(forge.shop.git("rev-parse", "feature~5")) == []


def test_a_pull_request_that_was_closed_carries_nothing(forge):
    forge.open()
    assert "nothing to carry" in forge.action(mode="merge-carry")


def test_gitlab(forge):
    forge.open("guest/shop", "feature~3")
    forge.author, forge.documents = {"author": {"id": 5}}, {"/user": {"id": 5}}
    forge.comments += [{"id": 0, "body": MARKER + "pasted", "author": {"id": 9}}]
    forge.comments += [{"id": 1, "body": MARKER + "outdated", **forge.author}]
    about = {"IID": 7, "PROJECT_ID": 3, "TARGET_BRANCH_NAME": "main", "SOURCE_BRANCH_SHA": ""}
    about |= {"PROJECT_URL": f"{forge.server}/team/shop", "SOURCE_PROJECT_URL": f"{forge.server}/guest/shop"}
    request = {f"CI_MERGE_REQUEST_{name}": value for name, value in about.items()} | {"CI_COMMIT_SHA": forge.head}
    forge.gitlab("provenance-comment", **request)
    assert ["Add sales tax" in comment["body"] for comment in forge.comments] == [False, True]
    assert "Policy met" in forge.gitlab("provenance-gate", **request, PROVENANCE_TOKEN="")

    landed = forge.merge("squash")
    merged = {"iid": 7, "state": "merged", "target_branch": "main", "sha": forge.head, "squash_commit_sha": landed}
    forge.documents = {
        f"/projects/3/repository/commits/{landed}/merge_requests": [
            merged | {"source_project_id": 4, "target_project_id": 3}
        ],
        "/projects/4": {"http_url_to_repo": f"{forge.server}/guest/shop.git"},
    }
    push = {"CI_PROJECT_ID": 3, "CI_PROJECT_URL": about["PROJECT_URL"], "CI_COMMIT_BRANCH": "main"}
    forge.gitlab("provenance-carry", **push, CI_COMMIT_SHA=landed)
    assert len(forge.published("main")) == 2


@pytest.mark.skipif(not OUTSIDE.get("PROVENANCE_TEST_INSTALL"), reason="downloads packages; PROVENANCE_TEST_INSTALL=1")
def test_the_action_installs_itself_with_its_templates(forge):
    forge.open(head="feature~3")
    forge.action(mode="gate", page="review.html", install=True)
    assert "--accent" in (forge.workspace.path / "review.html").read_text()


@pytest.mark.skipif(not shutil.which("actionlint"), reason="actionlint is not on PATH")
def test_the_example_workflow_fits_the_action(shop):
    shop.write("action.yml", (ROOT / "action.yml").read_text())
    workflow = (ROOT / "examples/ci/github.yml").read_text().replace("OWNER/git-provenance@main", "./")
    shop.write(".github/workflows/provenance.yml", workflow)
    assert shop.call("actionlint").stdout == ""
