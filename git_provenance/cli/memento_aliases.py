"""Memento's command names and flags, turned into ours. Every run passes through here, so it imports nothing."""

from __future__ import annotations

_COMMANDS = {
    "share-notes": "sync",
    "notes-sync": "sync",
    "notes-carry": "carry",
    "notes-rewrite-setup": "init",
    "version": "--version",
    "-v": "--version",
}
_SUMMARY_LIMITS = ("--summary-max-message-chars", "--summary-max-transcript-chars", "--summary-max-prompt-chars")


def translate(args: list[str]) -> list[str]:
    """A command line that is already ours comes back as it is."""
    if not args:
        return args
    command, rest = args[0], args[1:]
    if command == "help":
        return [*(_COMMANDS.get(name, name) for name in rest[:1]), "--help"]
    if command == "init" and rest in (["codex"], ["claude"]):  # we find the agent by what it wrote
        rest = []
    elif command == "notes-sync":  # records merge by id, so there is no strategy to choose
        rest = _take(rest, "--strategy")[0]
    elif command == "doctor" and rest and not rest[0].startswith("-"):  # a remote; we check them all
        rest = rest[1:]
    elif command == "audit":
        rest, ranges = _take(rest, "--range")
        rest += ranges
    elif command in ("commit", "amend") and any(arg.startswith("--summary-") for arg in rest):
        rest = _summary_flags(rest)
    return [_COMMANDS.get(command, command), *rest]


def _take(args: list[str], flag: str) -> tuple[list[str], list[str]]:
    """The arguments without a flag, and its values. One that lacks its value stays, to be reported."""
    kept, values, left = [], [], list(args)
    while left:
        arg = left.pop(0)
        if arg.startswith(f"{flag}="):
            values.append(arg.partition("=")[2])
        elif arg == flag and left:
            values.append(left.pop(0))
        else:
            kept.append(arg)
    return kept, values


def _summary_flags(args: list[str]) -> list[str]:
    from git_provenance.git import commit_args

    translated = [[arg] for arg in args]
    for index in commit_args.parse(args).options:  # a message or a path may look like a flag
        name, has_value, _ = args[index].partition("=")
        if name == "--summary-require-full-session":
            translated[index] = []
        elif name in ("--summary-skill", *_SUMMARY_LIMITS):
            translated[index] = ["--summarize"] if name == "--summary-skill" else []
            if not has_value and index + 1 < len(args) and not args[index + 1].startswith("-"):
                translated[index + 1] = []
    return [arg for each in translated for arg in each]
