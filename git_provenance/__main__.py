"""The entry point of `git-provenance` and of the installed hooks. Each path imports only what it needs."""

import gc
import sys

from git_provenance.core import import_path


def main() -> None:
    gc.set_threshold(200_000)  # importing makes many objects and no garbage
    import_path.exclude_project()
    from git_provenance.core import system  # only now, since a project may have a `signal.py` or a `select.py`

    system.keep_exit_statuses()
    status = _run(sys.argv[1:])
    gc.freeze()  # or Python searches all of them for garbage as it exits
    sys.exit(status)


def _run(args: list[str]) -> int:
    if args[:2] == ["hook", "prepare-commit-msg"]:
        from git_provenance.committing.precheck import is_by_hand

        if is_by_hand(args[2:]):
            return 0
    if args[:1] == ["hook"]:
        from git_provenance.cli.hook import main as run
    else:
        from git_provenance.cli.main import main as run
    return run(args)


if __name__ == "__main__":
    main()
