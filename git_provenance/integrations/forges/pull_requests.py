"""What GitHub and GitLab tell a job about its pull request, and how each keeps a comment."""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from git_provenance.core.errors import UsageError
from git_provenance.integrations.forges.rest_client import Refused, RestClient

MARKER = "<!-- git-provenance:review -->\n"
TOKEN = "PROVENANCE_TOKEN"


@dataclass
class PullRequest:
    url: str  # of the repository that it goes into
    fork: str  # of the one that it comes from, if that is another
    branch: str  # that it goes into
    ref: str  # where the forge keeps its commits, even once their branch is deleted
    head: str
    landed: str  # the commit that it became; empty until it is merged


@dataclass
class Forge:
    server: str
    login: str = field(repr=False)  # user:password, for git
    api: RestClient
    request: PullRequest | None
    comments_path: str = ""  # where comments are listed and posted
    edit_endpoint: tuple[str, str] = ("", "")  # the method and the path that change a comment

    def update_comment(self, text: str, *, create: bool) -> str:
        """Keep one comment up to date, and say what was done."""
        if not self.api.token:
            raise Refused(f"{TOKEN} is not set; give the job a token that may write comments.")
        try:
            me = self.api.call("GET", "/user")["id"]
        except Refused:  # a workflow's or an app's token is no user, and comments as a bot
            me = None
        body = MARKER + text
        for each in self.api.list_all(self.comments_path):
            author = each.get("user") or each.get("author") or {}
            ours = author.get("id") == me if me else author.get("type") == "Bot"  # anyone can paste the marker
            if ours and (each.get("body") or "").startswith(MARKER.strip()):
                if each["body"].strip() == body.strip():
                    return "the comment is up to date"
                method, path = self.edit_endpoint
                self.api.call(method, f"{path}/{int(each['id'])}", {"body": body})
                return "updated the comment"
        if not create:
            return "no commit is an agent's, so there is nothing to comment on"
        self.api.call("POST", self.comments_path, {"body": body})
        return "posted the comment"


def detect_forge(env: Mapping[str, str]) -> Forge:
    try:
        if env.get("GITHUB_ACTIONS"):
            return _github_forge(env)
        if env.get("GITLAB_CI"):
            return _gitlab_forge(env)
    except KeyError as error:
        raise UsageError(f"the job does not give {error}; start from a recipe in examples/ci.") from None
    raise UsageError("this runs in GitHub Actions or GitLab CI. Elsewhere, use `review` and `audit` themselves.")


def _github_forge(env: Mapping[str, str]) -> Forge:
    server, name, token = env["GITHUB_SERVER_URL"], env["GITHUB_REPOSITORY"], env.get(TOKEN, "")
    forge = Forge(server, token and f"x-access-token:{token}", RestClient(env["GITHUB_API_URL"], token), None)
    if pull := json.loads(Path(env["GITHUB_EVENT_PATH"]).read_bytes()).get("pull_request"):
        number, source = int(pull["number"]), (pull["head"].get("repo") or {}).get("full_name", name)
        forge.request = PullRequest(
            url=f"{server}/{name}.git",
            fork="" if source == name else f"{server}/{source}.git",
            branch=pull["base"]["ref"],
            ref=f"refs/pull/{number}/head",
            head=pull["head"]["sha"],
            landed=pull["merge_commit_sha"] if pull.get("merged") else "",  # before that, it is a trial merge
        )
        forge.comments_path = f"/repos/{name}/issues/{number}/comments"
        forge.edit_endpoint = "PATCH", f"/repos/{name}/issues/comments"
    return forge


def _gitlab_forge(env: Mapping[str, str]) -> Forge:
    token = env.get(TOKEN, "")
    login = f"oauth2:{token}" if token else f"gitlab-ci-token:{env['CI_JOB_TOKEN']}"
    forge = Forge(env["CI_SERVER_URL"], login, RestClient(env["CI_API_V4_URL"], token), None)
    if number := env.get("CI_MERGE_REQUEST_IID"):
        target, source = env["CI_MERGE_REQUEST_PROJECT_URL"], env["CI_MERGE_REQUEST_SOURCE_PROJECT_URL"]
        forge.request = PullRequest(
            url=f"{target}.git",
            fork="" if source == target else f"{source}.git",
            branch=env["CI_MERGE_REQUEST_TARGET_BRANCH_NAME"],
            ref=f"refs/merge-requests/{number}/head",
            # In a merged results pipeline the job's own commit is a trial merge.
            head=env.get("CI_MERGE_REQUEST_SOURCE_BRANCH_SHA") or env["CI_COMMIT_SHA"],
            landed="",
        )
        forge.comments_path = f"/projects/{env['CI_MERGE_REQUEST_PROJECT_ID']}/merge_requests/{number}/notes"
        forge.edit_endpoint = "PUT", forge.comments_path
    elif not token:
        raise UsageError(f"{TOKEN} is not set; outside a merge request's pipeline it is needed to find the request.")
    else:
        forge.request = _merged_on_gitlab(forge.api, env)
    return forge


def _merged_on_gitlab(api: RestClient, env: Mapping[str, str]) -> PullRequest | None:
    """A merge starts no pipeline of the request's own, so it is found by the commit that was pushed."""
    commit, branch = env["CI_COMMIT_SHA"], env["CI_COMMIT_BRANCH"]
    found: list[dict[str, Any]] = api.call(
        "GET", f"/projects/{env['CI_PROJECT_ID']}/repository/commits/{commit}/merge_requests"
    )
    for each in found:
        if each["state"] == "merged" and each["target_branch"] == branch:
            source = each["source_project_id"]
            forked = source not in (None, each["target_project_id"])
            return PullRequest(
                url=f"{env['CI_PROJECT_URL']}.git",
                fork=api.call("GET", f"/projects/{int(source)}")["http_url_to_repo"] if forked else "",
                branch=branch,
                ref=f"refs/merge-requests/{int(each['iid'])}/head",
                head=each["sha"],
                landed=each.get("squash_commit_sha") or each.get("merge_commit_sha") or commit,
            )
    return None
