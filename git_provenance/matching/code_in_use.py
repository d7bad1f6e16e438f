"""Tells the local files that a change's tests could have used from those that merely lie in the work tree.

Nothing is run or resolved: a file is in use if a runner loads files of its name by itself, or if code names it.
"""

from __future__ import annotations

import os
import posixpath
import re
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import islice

from git_provenance.core.shell_lines import steps
from git_provenance.core.shell_programs import HARMLESS_PROGRAMS
from git_provenance.git import changes, work_tree
from git_provenance.git.changes import Change
from git_provenance.git.repository import Repo
from git_provenance.git.runner import decode
from git_provenance.git.work_tree import Status
from git_provenance.layers.code_files import extensions_of, is_code, is_in_output_folder, is_scratch, language_of

# What runners and compilers load though no code names it.
_LOADED_UNASKED = {
    "python": "conftest.py test_*.py *_test.py tests.py pytest.ini pyproject.toml setup.cfg tox.ini sitecustomize.py",
    "javascript": "*.test.* *.spec.* *.snap package.json tsconfig*.json jest.* vitest.* vite.config.* babel.config.* "
    ".babelrc .mocharc.* bunfig.toml deno.json setupTests.*",
    "go": "*_test.go go.mod go.work",
    "rust": "Cargo.toml build.rs lib.rs",
    "jvm": "*Test.* *Tests.* pom.xml build.gradle* settings.gradle* application*.properties application*.y*ml",
    "dotnet": "*Tests.* *.csproj *.props",
    "c": "CMakeLists.txt Makefile meson.build",
    "ruby": "*_spec.rb *_test.rb Gemfile .rspec",
    "php": "*Test.php composer.json phpunit.xml*",
    "swift": "*Tests.swift Package.swift",
    "dart": "*_test.dart pubspec.yaml",
    "elixir": "*_test.exs test_helper.exs mix.exs config.exs test.exs",
    "shell": "*.bats",
}
_COMPILED_BY_FOLDER = ("go", "jvm", "dotnet", "swift")  # a file sees its neighbours without naming them
_NAMED_AS_TYPES = ("jvm", "dotnet", "swift", "php", "ruby", "elixir")  # `tax_rate.rb` is used as `TaxRate`
_NAMED_BY_FOLDER = ("__init__", "index", "mod")
_IMPORT = r"""(?:\b(?:import|from|require\w*|include\w*|use|mod|source|load|mock)\b|^\s*(?:\w+ )?"[\w./-]+"$|^\s*\. )"""
_GENERATED = r"(?i)generated|do not edit|sourceMappingURL"
_MOST_FILES = 200  # that are read, looked for or listed, at each step
_LARGE_PROJECT = 5000  # source files; past this, only the folders around the change are searched


class CodeInUse:
    def __init__(self, repo: Repo, change: Change, local: Status | None = None) -> None:
        self._repo, self._change, self._local = repo, change, local
        self._searches: dict[frozenset[str], str] = {}

    def usable_by_tests(self, tracked: Collection[str], untracked: Collection[str], lines: Sequence[str]) -> set[str]:
        """Of these modified and new files, those that the tests could have used. `lines` are shell lines that ran."""
        strays = [path for path in untracked if not self._is_output(path)]
        ranked = sorted(filter(is_code, {*tracked, *strays}), key=lambda path: (not self._is_in_language(path), path))
        paths = ranked[:_MOST_FILES]
        if not paths:
            return set()
        run = self._files_run_by(lines)
        scripts = "\n".join(changes.content_on_disk(self._repo, path) for path in islice(run, _MOST_FILES))
        used = {path for path in paths if self._is_loaded_unasked(path) or self.is_named_by_commit(path)}
        used |= {path for path in paths if path in tracked and (path in run or _is_named_in(path, scripts))}
        # A new file that is not source code is most often what a program wrote.
        rest = [path for path in paths if path not in used and (path in tracked or self._is_in_language(path))]
        mentions = self._mentions_of(frozenset(rest)) if rest else ""
        return used | {path for path in rest if self._is_named_in_code(path, mentions)}

    def is_named_by_commit(self, path: str) -> bool:
        is_new_data = not language_of(path) and path not in self._tracked
        return self._is_named_in_code(path, self._read_by_commit if is_new_data else self._committed_source)

    def is_project_source(self, path: str) -> bool:
        """Whether a file that came with the change looks like a part of the project, and not like an experiment."""
        return self._is_in_language(path) and not is_scratch(path) and not self._is_output(path)

    def ignored_source(self, written: Collection[str] = ()) -> set[str]:
        """The ignored source files that no tool built or installed. `written` are found however full their folder."""
        self._local = self._local or work_tree.read_status(self._repo)
        entries = [entry for entry in self._local.ignored if not is_in_output_folder(entry)]
        folders = tuple(entry for entry in entries if entry.endswith("/") and not self._is_tool_folder(entry))
        paths = {*entries, *(path for path in written if path.startswith(folders))}
        for folder in folders[:_MOST_FILES]:
            paths.update(islice(self._files_in(folder), _MOST_FILES))
        source = [path for path in paths if self._is_in_language(path) and not is_in_output_folder(path)]
        source.sort(key=lambda path: (path not in written, path))
        return {path for path in source[:_MOST_FILES] if not self._is_generated(path)}

    @cached_property
    def _tracked(self) -> set[str]:
        return set(self._repo.run("ls-files", "-z").split("\0"))

    @cached_property
    def _tracked_folders(self) -> set[str]:
        return {path.rpartition("/")[0] for path in self._tracked}

    @cached_property
    def _languages(self) -> set[str]:
        """Those of the commit or, if it changes no source file, of the project."""
        return set(map(language_of, self._change.files)) - {""} or set(map(language_of, self._tracked)) - {""}

    @cached_property
    def _committed_source(self) -> str:
        paths = islice(filter(language_of, self._change.files), _MOST_FILES)
        return _without_comments("\n".join(changes.content_on_disk(self._repo, path) for path in paths))

    @cached_property
    def _read_by_commit(self) -> str:
        """The commit's source without the lines that plainly write a file, or load local settings."""
        lines = self._committed_source.split("\n")
        return "\n".join(line for line in lines if not re.search(r"""(?i)write|dump|log|\.env|['"][wa]b?['"]""", line))

    @cached_property
    def _tracked_names(self) -> dict[str, set[str]]:
        """By stem, the extensions of the tracked files."""
        names: dict[str, set[str]] = {}
        for path in self._tracked:
            names.setdefault(_stem(path), set()).add(posixpath.splitext(path)[1])
        return names

    def _is_output(self, path: str) -> bool:
        """A `build/` or `env/` that holds tracked files is a folder of the project's own."""
        return is_in_output_folder(path) and posixpath.dirname(path) not in self._tracked_folders

    def _is_in_language(self, path: str) -> bool:
        return bool(language_of(path)) and language_of(path) in self._languages

    def _is_loaded_unasked(self, path: str) -> bool:
        folder, name = posixpath.split(path)
        patterns = " ".join(_LOADED_UNASKED.get(language, "") for language in self._languages).split()
        if any(fnmatchcase(name, pattern) for pattern in patterns):
            return language_of(path) in ("", *self._languages)
        if path in self._tracked and not {"testdata", "fixtures", "golden"}.isdisjoint(folder.split("/")):
            return True
        neighbours = (other for other in self._change.files if posixpath.dirname(other) == folder)
        return language_of(path) in _COMPILED_BY_FOLDER and language_of(path) in map(language_of, neighbours)

    def _is_named_in_code(self, path: str, code: str) -> bool:
        if _is_named_in(path, code):
            return True
        if not self._is_in_language(path):
            return False
        module = _module_name(path)
        if language_of(path) in _NAMED_AS_TYPES and re.search(rf"\b{re.escape(_type_name(module))}\b", code):
            return True
        word = rf"(?<![\w-]){re.escape(module)}(?![\w-])"
        lines = (line[:500] for line in code.split("\n") if module in line) if module in code else ()
        # The last pattern is a line of an import list in brackets.
        return any(re.search(rf"(?={_IMPORT}).*{word}|{word}::|^\s*{word},$", line) for line in lines)

    def _files_run_by(self, lines: Sequence[str]) -> set[str]:
        """The tracked files that these shell lines name, other than to look at them."""
        words: set[str] = set()
        for step in (step for line in lines for step in steps(line)):
            if len(lines) == 1 or step.program not in HARMLESS_PROGRAMS:  # a lone line is the check itself
                words.update(posixpath.normpath(posixpath.join(step.cwd, word)) for word in step.words)
        return words & self._tracked

    def _mentions_of(self, paths: frozenset[str]) -> str:
        """The lines of the project's other source files that may name one of these."""
        if paths not in self._searches:
            source = [path for path in self._tracked if self._is_in_language(path)]
            folders = {"**/"} if len(source) <= _LARGE_PROJECT else self._nearby_folders()
            extensions = [each for language in self._languages for each in extensions_of(language)]
            where = [f":(top,glob){folder}*.{extension}" for folder in folders for extension in extensions]
            patterns = [f"-e{form}" for word in map(_search_word, paths) for form in {word, _type_name(word)}]
            options = ("-h", "-I", "-F", "--no-color", "--no-line-number", "--no-column", "--no-recurse-submodules")
            themselves = [f":(top,literal,exclude){path}" for path in paths if path in self._tracked]
            found = self._repo.attempt("grep", *options, *patterns, "--", *where, *themselves).stdout if where else b""
            self._searches[paths] = _without_comments(decode(found))
        return self._searches[paths]

    def _nearby_folders(self) -> set[str]:
        """Those of the change and the folders of tests in and beside them, as the beginnings of globs."""
        folders = sorted({posixpath.dirname(path) for path in self._change.files})[:20]
        tests = {posixpath.join(above, "test*/") for folder in folders for above in (folder, posixpath.dirname(folder))}
        return {*(posixpath.join(folder, "") for folder in folders), *tests}

    def _is_tool_folder(self, folder: str) -> bool:
        marks = ("pyvenv.cfg", "CACHEDIR.TAG", "conda-meta", ".git")
        return any(os.path.exists(self._repo.top / folder / mark) for mark in marks)

    def _files_in(self, folder: str) -> Iterator[str]:
        for parent, folders, names in islice(os.walk(self._repo.top / folder), _MOST_FILES):
            here = os.path.relpath(parent, self._repo.top)
            folders[:] = [name for name in folders if not is_in_output_folder(f"{name}/")]
            yield from (f"{here}/{name}" for name in names)

    def _is_generated(self, path: str) -> bool:
        """It says so, or is named after a tracked source, as `lib/cart.js` is after `src/cart.ts`."""
        text = changes.content_on_disk(self._repo, path)
        if not text or re.search(_GENERATED, f"{text[:500]}\n{text[-200:]}"):
            return True
        sources = self._tracked_names.get(_stem(path), set()) - {posixpath.splitext(path)[1]}
        return not sources.isdisjoint((".ts", ".tsx", ".jsx", ".coffee", ".pyx", ".proto", ".in", ".y"))


def _is_named_in(path: str, text: str) -> bool:
    name = posixpath.basename(path)
    return "." in name and name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w.(-])", text))


def _without_comments(code: str) -> str:
    return "\n".join(line for line in code.split("\n") if not line.lstrip().startswith(("# ", "// ", "/*", "* ")))


def _stem(path: str) -> str:
    return posixpath.basename(path).partition(".")[0]


def _module_name(path: str) -> str:
    """What an import calls the file."""
    folder, name = posixpath.split(posixpath.splitext(path)[0])
    return posixpath.basename(folder) if folder and (name in _NAMED_BY_FOLDER or path.endswith(".go")) else name


def _search_word(path: str) -> str:
    return (_module_name(path) if language_of(path) else posixpath.basename(path)).partition("\n")[0] or path


def _type_name(module: str) -> str:
    return "".join(part[:1].upper() + part[1:] for part in module.split("_")) or module
