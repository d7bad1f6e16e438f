"""Which checks a shell command ran, and how each of them ended."""

from git_provenance.layers.verification.checks.check_results import check_runs_in
from git_provenance.layers.verification.checks.check_run import CheckRun
from git_provenance.layers.verification.checks.run_coverage import covers

__all__ = ["CheckRun", "check_runs_in", "covers"]
