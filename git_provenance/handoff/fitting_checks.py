"""Which of the tests that a session ran would test a changed file. When in doubt, none does."""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Sequence

from git_provenance.core.record import Check
from git_provenance.core.session import is_inside
from git_provenance.git.changes import content_on_disk
from git_provenance.git.repository import Repo
from git_provenance.layers.code_files import language_of
from git_provenance.layers.sentences import content_words

# By the languages of code_files.py: the programs that test only that language, and its manifests.
_ECOSYSTEMS = {
    "python": ("pytest py.test unittest manage.py tox nox hatch pdm poe", "pyproject.toml setup.py"),
    "javascript": (
        "npm pnpm yarn bun deno npx node tsx jest vitest mocha ava jasmine playwright cypress turbo nx ng lerna",
        "package.json deno.json",
    ),
    "go": ("go gotestsum", "go.mod"),
    "rust": ("cargo", "Cargo.toml"),
    "jvm": ("mvn mvnw gradle gradlew sbt lein", "pom.xml build.gradle build.gradle.kts build.sbt"),
    "dotnet": ("dotnet", ""),
    "c": ("ctest meson ninja", ""),
    "ruby": ("rspec rake rails", "Gemfile"),
    "php": ("phpunit pest artisan composer", "composer.json"),
    "swift": ("swift xcodebuild", "Package.swift"),
    "dart": ("dart flutter", "pubspec.yaml"),
    "elixir": ("mix", "mix.exs"),
    "shell": ("bats", ""),
    "perl": ("prove", ""),
    "haskell": ("stack cabal", ""),
    "zig": ("zig", "build.zig"),
}
_LANGUAGE_OF_PROGRAM = {program: language for language, row in _ECOSYSTEMS.items() for program in row[0].split()}
_LANGUAGE_OF_MANIFEST = {name: language for language, row in _ECOSYSTEMS.items() for name in row[1].split()}
_PACKAGE_OPTIONS = {
    "javascript": ("--filter", "-F", "-w", "--workspace", "workspace", "--scope"),
    "rust": ("-p", "--package"),
    "jvm": ("-pl", "--projects"),
}
_FOLDER_OPTIONS = ("-C", "--prefix", "--dir", "--cwd", "--directory")
_NAME_OPTIONS = ("-k", "-t", "-g", "-run", "--grep", "--testNamePattern", "--tests", "-Dtest")
_WORKSPACE_FILES = {
    "javascript": ("pnpm-workspace.yaml", "nx.json"),
    "jvm": ("settings.gradle", "settings.gradle.kts"),
}
_DECLARES_MEMBERS = r'"workspaces?"|workspace\]|<modules>|apps_path'
_TEST_FOLDER = r"(?:^|/)(?:tests?|specs?|__tests__|e2e)(?:/.*)?$"
_ANY_TEST = content_words("test spec index main")


def fitting_check(repo: Repo, path: str, checks: Sequence[Check]) -> Check | None:
    """The latest that is for the file's language and package, and is not narrowed to something else."""
    language = language_of(path) or _LANGUAGE_OF_MANIFEST.get(posixpath.basename(path), "")
    if not (language and is_inside(path)):
        return None
    tests = (check for check in reversed(checks) if check.get("kind") == "test")
    return next((check for check in tests if _fits(repo, check, path, language)), None)


def _fits(repo: Repo, check: Check, path: str, language: str) -> bool:
    command = check.get("command", "")
    if not command or command.endswith("…") or re.search(r"\[(?:REDACTED|withheld)", command):  # it cannot be run
        return False
    words = [word.strip("'\"") for word in re.split(r"\s+|(?<=\w)=", command)]
    folder = _join(check.get("directory", ""), _value_of(words, _FOLDER_OPTIONS))
    if not _is_under(path, folder):
        return False
    project = _project_of(repo, path, language)
    programs = [number for number, word in enumerate(words) if posixpath.basename(word) in _LANGUAGE_OF_PROGRAM]
    if not programs:  # a task such as `make test`, which is taken to test the project that it stands in
        named = {_LANGUAGE_OF_PROGRAM.get(word, word) for word in re.findall("[a-z]+", command)} & _ECOSYSTEMS.keys()
        is_for_project = project == folder or (project is None and not _has_manifest(repo, folder))
        return is_for_project and named <= {language} and _selects(repo, words[1:], folder, path, language)
    if _LANGUAGE_OF_PROGRAM[posixpath.basename(words[programs[0]])] != language:
        return False
    if member := _value_of(words, _PACKAGE_OPTIONS.get(language, ())):
        if not (project and _is_named(repo, project, member, language)):
            return False
        folder = project
    arguments = words[programs[-1] + 1 :]
    names_project = project and any(_is_under(_join(folder, word), project) for word in arguments)
    if project and not (_is_under(folder, project) or names_project or _has_members(repo, folder, language)):
        return False
    return _selects(repo, [word for word in arguments if word != member], folder, path, language)


def _selects(repo: Repo, arguments: Sequence[str], folder: str, path: str, language: str) -> bool:
    """Whether the paths and names that a run is narrowed to, if any, take in the file."""
    own_words = content_words(posixpath.splitext(posixpath.basename(path))[0]) - _ANY_TEST
    elsewhere = _value_of(arguments, _FOLDER_OPTIONS)
    plain = [word for word in arguments if word and not word.startswith("-") and word != elsewhere]
    targets = [word for word in plain if "/" in word or language_of(word.partition("::")[0]) or word == "."]
    targets += [word for word in plain if word not in targets and os.path.isdir(repo.top / _join(folder, word))]
    name = _value_of(arguments, _NAME_OPTIONS)
    if not (name or targets) and len(plain) > 1 and plain[-2] in ("test", "vitest"):
        name = "" if plain[-1] == "run" else plain[-1]
    if name and own_words.isdisjoint(content_words(name)):
        return False
    for target in targets:
        place = _join(folder, target.partition("::")[0].removesuffix("..."))
        if not language_of(place):
            is_taken_in = _is_under(path, re.sub(_TEST_FOLDER, "", place))
        else:
            is_for_file = bool(own_words) and own_words <= content_words(posixpath.basename(place))
            is_near = _project_of(repo, place, language) == _project_of(repo, path, language)
            is_taken_in = place == path or (is_for_file and is_near)
        if is_taken_in:
            return True
    return not targets


def _value_of(words: Sequence[str], options: Sequence[str]) -> str:
    return next((words[number + 1] for number, word in enumerate(words[:-1]) if word in options), "")


def _join(folder: str, name: str) -> str:
    joined = posixpath.normpath(posixpath.join(folder, name))
    return "" if joined == "." else joined


def _is_under(path: str, folder: str) -> bool:
    return not folder or f"{path}/".startswith(f"{folder}/")


def _manifests_of(language: str) -> list[str]:
    return [name for name, own in _LANGUAGE_OF_MANIFEST.items() if own == language]


def _has_manifest(repo: Repo, folder: str) -> bool:
    return any(os.path.isfile(repo.top / folder / name) for name in _LANGUAGE_OF_MANIFEST)


def _project_of(repo: Repo, path: str, language: str) -> str | None:
    """The nearest folder above the path with a manifest of this language."""
    while path.strip("/"):
        path = posixpath.dirname(path)
        if any(os.path.isfile(repo.top / path / name) for name in _manifests_of(language)):
            return path
    return None


def _manifest_text(repo: Repo, folder: str, language: str) -> str:
    return "".join(content_on_disk(repo, posixpath.join(folder, name)) for name in _manifests_of(language))


def _is_named(repo: Repo, project: str, member: str, language: str) -> bool:
    member = member.removesuffix("...").removeprefix("./")
    declared = re.search(r'(?m)(?:^|[{ \t])"?name"?\s*[:=]\s*"([^"]+)"', _manifest_text(repo, project, language))
    return member in (project, posixpath.basename(project), declared and declared[1])


def _has_members(repo: Repo, folder: str, language: str) -> bool:
    """Whether the folder is a workspace, so that its tests are those of the projects in it."""
    has_file = any(os.path.isfile(repo.top / folder / name) for name in _WORKSPACE_FILES.get(language, ()))
    return has_file or bool(re.search(_DECLARES_MEMBERS, _manifest_text(repo, folder, language)))
