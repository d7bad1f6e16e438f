"""Which checks a shell command ran, and how each of them ended."""

from git_provenance.layers.checks.check_results import runs_in
from git_provenance.layers.checks.check_run import CheckRun
from git_provenance.layers.checks.run_coverage import covers

__all__ = ["CheckRun", "covers", "runs_in"]
