"""Loads the team's policy from the checkout and from the default branch. core/settings.py says what is in it."""

from __future__ import annotations

import logging
import posixpath
from pathlib import Path

from git_provenance.core.settings import FILES, PRIVACY_KEYS, Settings, SettingsError, parse_files
from git_provenance.git.default_branches import Tip, default_tips
from git_provenance.git.repository import Repo
from git_provenance.git.runner import GitError, decode

_log = logging.getLogger(__name__)
_LIMIT = 256 * 1024
_MOST_LINKS = 8

_Contents = dict[str, bytes]  # by the name of the file


def load_settings(repo: Repo) -> Settings:
    """The checkout's policy, with the secret patterns of the default branch and without the layers that are off there.

    So an older branch keeps nothing that today's policy forbids.
    """
    contents = _checked_out_contents(repo)
    settings = parse_files(contents)
    for policy in _default_branch_policies(repo, contents):
        settings.restrict_by(policy)
    return _for_clone(repo, settings)


def load_committed_settings(repo: Repo, commit: str) -> Settings:
    """The policy of that commit alone."""
    return _for_clone(repo, parse_files(_committed_contents(repo, commit)))


def _for_clone(repo: Repo, settings: Settings) -> Settings:
    settings.state = repo.state
    # Untracked files such as .env often exist only in the main work tree, and a linked one's programs use those.
    main = repo.common_dir.parent if repo.common_dir.name == ".git" else repo.top
    settings.work_trees = tuple(dict.fromkeys(str(top) for top in (repo.top, main) if top != repo.git_dir))
    return settings


def _checked_out_contents(repo: Repo) -> _Contents:
    is_complete = repo.top != repo.git_dir and not repo.enabled("core.sparsecheckout")
    contents = {}
    for name in FILES:
        path = repo.top / name
        if not is_complete and not path.exists() and (data := _read_committed(repo, "HEAD", name)) is not None:
            contents[name] = data
        elif path.exists() or path.is_symlink():
            contents[name] = _read_from_disk(path, name)
    return contents


def _committed_contents(repo: Repo, commit: str) -> _Contents:
    found = {name: _read_committed(repo, commit, name) for name in FILES}
    return {name: data for name, data in found.items() if data is not None}


def _read_from_disk(path: Path, name: str) -> bytes:
    if not path.exists():
        raise SettingsError("it is a link to a file that is not there", name)
    if not path.is_file() or path.stat().st_size > _LIMIT:
        raise _not_a_small_file(name)
    return path.read_bytes()


def _read_committed(repo: Repo, commit: str, name: str) -> bytes | None:
    """None if the commit has no such file. A link out of the commit, as into a submodule, is followed on disk."""
    path = name
    for _ in range(_MOST_LINKS):
        found = None if path.startswith(("/", "../")) else repo.lookup(f"{commit}:{path}", _LIMIT)
        if not found:
            return None if path == name else _read_from_disk(repo.top / path, name)
        if found.kind != "blob" or found.data is None:
            break
        # A look-up does not tell a link from a file, but a policy has a colon and a link's target hardly ever.
        if b":" in found.data or not repo.run("ls-tree", "--full-tree", commit, "--", path).startswith("120000"):
            return found.data
        path = posixpath.normpath(posixpath.join(posixpath.dirname(path), decode(found.data)))
    raise _not_a_small_file(name)


def _not_a_small_file(name: str) -> SettingsError:
    return SettingsError(f"it must be a file of at most {_LIMIT // 1024} kB", name)


def _default_branch_policies(repo: Repo, checked_out: _Contents) -> list[Settings]:
    """Those that differ from the checkout's. A broken one is an error until a later version has mended it."""
    tips = default_tips(repo)
    policies: dict[str, Settings] = {}  # by commit
    broken: dict[Tip, SettingsError] = {}
    seen = [checked_out]
    for tip in tips:
        try:
            if (contents := _committed_contents(repo, tip.commit)) in seen or not contents:
                continue
            if not _is_behind_remote(repo, tip, tips):
                seen.append(contents)
                policies[tip.commit] = parse_files(contents, PRIVACY_KEYS)
        except SettingsError as error:
            broken[tip] = error
        except GitError:  # a partial clone that is offline; the file can be fetched by the time of a push
            _log.warning("the policy on %s cannot be read now. It applies when records are published.", tip.name)
    sound = ["HEAD", *(tip.commit for tip in tips if tip.commit not in {each.commit for each in broken})]
    for tip, problem in broken.items():
        if not any(_grew_from_policy_of(repo, commit, tip) for commit in sound):
            raise SettingsError(problem.problem, f"{problem.file} on {tip.name}")
    return list(policies.values())


def _is_behind_remote(repo: Repo, tip: Tip, tips: list[Tip]) -> bool:
    """A local branch that nobody has pulled for a while holds yesterday's policy."""
    ahead = (other for other in tips if not other.is_local and other.commit != tip.commit)
    return tip.is_local and any(repo.is_ancestor(tip.commit, other.commit) for other in ahead)


def _grew_from_policy_of(repo: Repo, commit: str, tip: Tip) -> bool:
    """Whether the commit's history has the very files that the tip has, so that its own are a later version."""
    base = repo.ask("merge-base", commit, tip.commit)
    return base is not None and _file_ids(repo, base) == _file_ids(repo, tip.commit)


def _file_ids(repo: Repo, commit: str) -> list[str | None]:
    found = (repo.lookup(f"{commit}:{name}") for name in FILES)
    return [each.id if each else None for each in found]
