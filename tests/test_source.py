"""Rules for the source that neither ruff nor import-linter checks."""

import ast
import re

from harness import CHECKOUT

PACKAGE = CHECKOUT / "git_provenance"
SOURCES = {str(path.relative_to(PACKAGE)): path.read_text() for path in PACKAGE.rglob("*.py")}


def files_with(pattern):
    return sorted(name for name, text in SOURCES.items() if re.search(pattern, text, re.M))


def test_only_the_clock_reads_the_time_of_day():
    assert files_with(r"\btime\.time(_ns)?\b|\bdatetime\.(now|today)\b") == ["core/clock.py"]


def test_only_one_module_makes_calls_that_differ_between_systems():
    assert files_with(r"^\s*import (fcntl|psutil)\b|\bos\.posix_spawn") == ["core/system.py"]


def test_python_is_never_forked():
    assert files_with(r"\bos\.fork|\bmultiprocessing\b|\bpreexec_fn\b") == []


def test_no_private_module_or_name_is_imported():
    for name, text in SOURCES.items():
        for node in ast.walk(ast.parse(text)):
            if isinstance(node, ast.Import | ast.ImportFrom):
                imported = [getattr(node, "module", ""), *(alias.name for alias in node.names)]
                assert not re.search(r"(?:^|[ .])_(?!_)", " ".join(imported)), f"{name}:{node.lineno}"
