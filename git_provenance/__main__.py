"""The entry point. Most of a run is spent starting and stopping Python, so this keeps both short."""

import gc
import os
import sys


def main() -> None:
    gc.set_threshold(200_000)  # importing makes many objects and no garbage
    if sys.argv[1:3] == ["hook", "prepare-commit-msg"]:
        from git_provenance.committing.precheck import is_by_hand

        if is_by_hand(sys.argv[3:]):
            _leave(0)
    elif sys.argv[1:3] == ["hook", "post-commit"]:
        from git_provenance.committing import handover

        if handover.ask():
            _leave(0)
    from git_provenance.core import compiled

    compiled.install()
    if sys.argv[1:2] == ["hook"]:
        from git_provenance.cli.hook import main as run
    else:
        from git_provenance.cli.main import main as run
    status = run(sys.argv[1:])
    compiled.save()
    _leave(status)


def _leave(status: int) -> None:
    """As `sys.exit`, without taking every module apart first."""
    if os.environ.get("PROVENANCE_DEBUG"):  # a profiler has yet to report
        sys.exit(status)
    import atexit

    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.stderr):
        try:
            stream.flush()
        except (OSError, ValueError, AttributeError):  # closed by whoever ran us
            continue
    os._exit(status)


if __name__ == "__main__":
    main()
