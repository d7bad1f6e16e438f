"""Starts git. The quick test for a hand-made commit loads this, so it imports only what Python has built in."""

from __future__ import annotations

from git_provenance.core.errors import ProvenanceError
from git_provenance.core.system import PipedChild

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Mapping


class GitError(ProvenanceError):
    pass


class GitResult:
    def __init__(self, returncode: int, stdout: bytes, stderr: bytes) -> None:
        self.returncode, self.stdout, self.stderr = returncode, stdout, stderr


def start_git(
    args: Iterable[str], directory: object, env: Mapping[str, str], blocked_signals: Iterable[int] = ()
) -> PipedChild:
    try:
        return PipedChild(["git", "-C", str(directory), *args], env, blocked_signals)
    except FileNotFoundError:
        raise ProvenanceError("git is not on PATH; install it first.") from None


def run_git(args: Iterable[str], directory: object, env: Mapping[str, str], stdin: bytes = b"") -> GitResult:
    """Runs git to its end, whatever its status."""
    git = start_git(args, directory, env)
    try:
        printed: dict[int, list[bytes]] = {git.stdout: [], git.stderr: []}
        for descriptor, data in git.exchange(stdin):
            printed[descriptor].append(data)
        return GitResult(git.wait(), b"".join(printed[git.stdout]), b"".join(printed[git.stderr]))
    finally:
        git.close()


def git_output(args: tuple[str, ...], directory: object, env: Mapping[str, str], stdin: bytes = b"") -> bytes:
    """What git printed. Raises GitError if it failed."""
    done = run_git(args, directory, env, stdin)
    if done.returncode:
        raise GitError(f"git {args[0]} failed: {decode(done.stderr).strip()}")
    return done.stdout


def decode(data: bytes) -> str:
    """Git's bytes as text from which `encode` gives the same bytes again, whatever they were."""
    return data.decode(errors="surrogateescape")


def encode(text: str) -> bytes:
    return text.encode(errors="surrogateescape")
