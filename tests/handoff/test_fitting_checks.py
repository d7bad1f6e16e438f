"""The brief proposes a check only for the files that it would test."""

import pytest
from harness import PASSED, Claude

from git_provenance.git.repository import Repo
from git_provenance.handoff.fitting_checks import fitting_check

MANIFESTS = {
    "go.mod": "module shop\n",
    "tools/go.mod": "module tools\n",
    "package.json": '{"workspaces": ["web", "admin"]}',
    "web/package.json": '{"name": "@shop/site"}',
    "admin/package.json": "{}",
    "api/pyproject.toml": "",
    "jobs/pyproject.toml": "",
}
# A command, where it ran, a file that it tests and one that it does not.
CASES = [
    ("go test ./...", "", "cart/cart.go", ".github/workflows/ci.yml"),
    ("go test ./...", "", "go.mod", "tools/lint.go"),
    ("go test ./cart/...", "", "cart/sum/sum.go", "tax/tax.go"),
    ("go test -run TestCart ./...", "", "cart/cart.go", "cart/tax.go"),
    ("make test", "", "cart/cart.go", "api/fees.py"),
    ("npm test", "", "web/app.ts", "api/fees.py"),
    ("npm test", "web", "web/app.ts", "admin/app.ts"),
    ("npm --prefix web test", "", "web/app.ts", "admin/app.ts"),
    ("pnpm --filter @shop/site test", "", "web/app.ts", "admin/app.ts"),
    ("pnpm test checkout", "web", "web/checkout.ts", "web/app.ts"),
    ("uv run pytest -q", "api", "api/fees.py", "jobs/run.py"),
    ("python -m pytest api/tests", "", "api/fees.py", "jobs/run.py"),
    ("pytest tests/test_fees.py", "api", "api/src/fees.py", "api/src/tax.py"),
]


def test_a_check_fits_by_language_package_and_selection(shop):
    for name, text in MANIFESTS.items():
        shop.write(name, text)
    repo = Repo.discover(shop.path)
    for command, directory, *paths in CASES:
        checks = [{"kind": "test", "command": command, "directory": directory}]
        assert [bool(fitting_check(repo, path, checks)) for path in paths] == [True, False], (command, paths)


@pytest.mark.parametrize(
    ("names", "step"),
    [
        (["web/app.ts"], "web/app.ts;"),
        (["web/app.ts", "shop/fees.py"], "shop/fees.py with `pytest -q`, and to web/app.ts;"),
    ],
)
def test_a_file_with_no_fitting_check_gets_none(shop, names, step):
    session = Claude(shop).add_tax()
    session.bash("pytest -q", PASSED)
    for name in names:
        session.write(name, "delivery_fee = 5\n")
    assert f"Next: Test the changes to {step}" in shop.run("resume").stdout
