"""The fingerprint that caches of scrubbing results are kept under."""

import shutil
import subprocess
import sys
from pathlib import Path

import git_provenance


def test_the_version_changes_with_a_rule_and_with_detect_secrets_and_with_nothing_else(tmp_path):
    def version():
        code = "from git_provenance.scrub.rules_version import rules_version; print(rules_version())"
        return subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)

    installed = version()
    shutil.copytree(Path(git_provenance.__file__).parent, tmp_path / "git_provenance", copy_function=shutil.copy)
    assert version() == installed

    with (tmp_path / "git_provenance/scrub/vendor_prefixes.py").open("a") as rules:
        rules.write('PREFIXES["Acme token"] = "acme_"\n')
    with_new_rule = version()
    assert with_new_rule != installed

    (tmp_path / "detect_secrets").mkdir()
    (tmp_path / "detect_secrets/__init__.py").touch()
    (tmp_path / "detect_secrets/__version__.py").write_text("VERSION = '99.0'\n")
    assert version() not in (installed, with_new_rule)
