"""Keeps the modules of the project that we run in, such as its own `yaml.py`, from being imported for ours.

This runs before all other imports, so it uses only what Python has loaded by then.
"""

import os
import sys

_PUT_ASIDE = ("PYTHONPATH", "PYTHONHOME")  # by hooks/launcher, under PROVENANCE_NAME
_LIBRARIES = {"lib", sys.platlibdir}
_INSTALLED_IN = os.path.dirname(os.path.dirname(os.path.dirname(os.path.realpath(__file__))))


def exclude_project() -> None:
    """Of PYTHONPATH, only folders outside the project count, and they come last: plugins and Nix need no more.

    The variable itself stays as the user set it, for the programs that we start.
    """
    named = _pythonpath()
    for name in _PUT_ASIDE:
        if value := os.environ.pop(f"PROVENANCE_{name}", ""):
            os.environ[name] = value
    named = list(dict.fromkeys([*named, *_pythonpath()]))
    if not named and sys.flags.safe_path:
        return
    try:
        project = _work_tree()
    except FileNotFoundError:  # the working directory has been deleted, which git will report
        return
    # `python -m` adds the working directory.
    foreign = [folder for folder in map(os.path.abspath, [*named, os.curdir]) if not _is_our_install(folder)]
    outside = [folder for folder in named if os.path.isabs(folder) and not _is_inside(folder, project)]
    kept = [folder for folder in sys.path if folder not in foreign]
    sys.path[:] = dict.fromkeys([*kept, *map(os.path.abspath, outside)])


def added_folders() -> list[str]:
    """Where we import from, beyond the interpreter's own folders: what a wrapper script or a variable has added."""
    project, scripts = _work_tree(), os.path.dirname(os.path.realpath(sys.argv[0]))
    return [
        folder
        for folder in sys.path
        if os.path.isabs(folder)
        and not _belongs_to_python(folder)
        and (_is_our_install(folder) or not (folder == scripts or _is_inside(folder, project)))
    ]


def python_command(*args: str) -> list[str]:
    """Starts us again as hooks/launcher does, whatever the environment and the working directory hold."""
    start = f"import sys; sys.path += {added_folders()!a}; from git_provenance.__main__ import main; main()"
    return [sys.executable, "-EP", "-c", start, *args]


def _pythonpath() -> list[str]:
    value = os.environ.get("PYTHONPATH")
    return value.split(os.pathsep) if value else []


def _is_our_install(folder: str) -> bool:
    return os.path.realpath(folder) == _INSTALLED_IN or _belongs_to_python(folder)


def _belongs_to_python(folder: str) -> bool:
    """Not all below a prefix does: a project may be in /usr/src, or be the root of its own virtual environment."""
    return any(_is_inside(folder, f"{prefix}/{lib}") for prefix in {sys.prefix, sys.base_prefix} for lib in _LIBRARIES)


def _work_tree() -> str:
    """The root of the work tree that we are in, or else the working directory."""
    start = folder = os.getcwd()
    while not os.path.lexists(os.path.join(folder, ".git")):
        if folder == os.path.dirname(folder):
            return start
        folder = os.path.dirname(folder)
    return folder


def _is_inside(folder: str, root: str) -> bool:
    return os.path.join(os.path.realpath(folder), "").startswith(os.path.join(os.path.realpath(root), ""))
