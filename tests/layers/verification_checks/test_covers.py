import pytest
from layers.verification_checks.recorded import one

from git_provenance.layers.verification.checks import covers

CART, TAX = "ok  \tshop/cart\t0.1s\n", "ok  \tshop/tax\t0.1s\n"
TAX_FAILS = "--- FAIL: TestRate (0.00s)\nFAIL\nFAIL\tshop/tax\t0.1s\nFAIL\n"
PYTEST = "3 passed in 0.10s\n"


@pytest.mark.parametrize(
    ("wide", "narrow"),
    [
        ("pytest", "pytest tests/test_a.py::test_b -xvs"),
        ("uv run pytest tests -n4", "python -m pytest tests/unit/test_a.py --tb short"),
        ("pytest test_a.py", "pytest 'test_a.py::test_b[1]'"),
        ("pytest -k 'cart or tax'", "pytest -k cart_total"),
        ("pytest", "pytest -m 'not slow' --lf"),
        ("python -m unittest tests.test_a", "python -m unittest tests.test_a.Cart.test_b"),
        ("go test ./...", "go test -v -count=1 ./tax -run TestRate"),
        ("go test ./...", "go test ."),
        ("go test -race ./tax/", "go test ./tax"),
        ("go test ./tax/...", "cd tax && go test"),
        ("go test -run 'TestRate|TestSum' ./tax", "go test -run TestRate_Zero ./tax"),
        ("cargo test", "cargo test --lib cart -- --nocapture"),
        ("cargo test --workspace", "cargo test -p tax"),
        ("npx vitest run", "npx vitest run src/a.test.ts -t adds"),
        ("mvn clean test", "mvn test -Dtest=CartTest"),
        ("./gradlew test", "./gradlew :app:test --tests CartTest"),
        ("rspec spec/a_spec.rb", "rspec spec/a_spec.rb:12"),
        ("npm test", "npm run test -- a.test.js"),
        ("make test", "make test PKG=./tax"),
        ("tox", "tox -e py311"),
        ("bun test", "bun test src/a.test.ts -t adds"),
        ("mix test", "mix test test/a_test.exs:12"),
        ("bazel test //...", "bazel test //cart:cart_test"),
        ("xcodebuild test -scheme A", "xcodebuild -scheme A -only-testing:ATests/Cart test"),
    ],
)
def test_wider_covers_narrower_but_not_the_reverse(wide, narrow):
    assert covers(one(wide), one(narrow))
    assert not covers(one(narrow), one(wide))


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("pytest tests/a", "pytest tests/ab"),
        ("pytest -k 'not a'", "pytest -k a"),
        ("cd api && pytest", "cd web && pytest"),
        ("pytest", "pytest --runslow"),
        ("pytest", "DB=postgres pytest"),
        ("pytest", "npx jest"),
        ("go test ./tax", "go test ./tax/eu"),
        ("go test ./...", "go test -tags integration ./..."),
        ("go test ./...", "go vet ./..."),
        ("cargo test", "cargo test -p tax"),
        ("cargo test", "cargo test --features eu"),
        ("make test", "make test-e2e"),
        ("make test", "make -C web test"),
        ("pnpm -F api test", "pnpm -F web test"),
    ],
)
def test_neither_covers_the_other(first, second):
    assert not covers(one(first), one(second))
    assert not covers(one(second), one(first))


def test_options_that_only_change_the_output():
    assert covers(one("pytest -q --color=no"), one("NO_COLOR=1 pytest -vv --maxfail 1"))


@pytest.mark.parametrize(
    ("later", "output", "earlier", "expected"),
    [
        ("make test", CART + TAX, "go test ./tax -run TestRate", True),
        ("make test | tail -1", CART, "go test ./tax", True),
        ("make test", CART, "go test ./tax", False),
        ("make test", PYTEST, "go test ./tax", False),
        ("make test", CART + TAX, "go test -tags=db ./tax", False),
        ("make test", CART + TAX, "make test-db", False),
        ("make test RUN=TestSum", CART + TAX, "go test ./tax", False),
        ("make test", "go test -short ./...\n" + CART + TAX, "go test ./tax", False),
        ("mise run test:db", TAX, "go test -tags=db ./tax", True),
        ("mise run test:db -- -run TestSum", TAX, "go test -tags=db ./tax", False),
        ("mise run test:ci", CART + TAX, "go test -tags=db -race ./tax", True),
        ("mise run test:ci", "[test:ci] $ go test -tags=db ./...\n" + TAX, "mise run test", True),
        ("mise run test:ci", "[test:ci] $ go test -tags=db ./...\n" + TAX, "go test -tags=e2e ./tax", False),
        ("go test ./...", CART + TAX, "cd tax && go test", True),
        ("go test ./...", CART, "cd tax && go test", False),
        ("go test ./...", CART + TAX, "make test", True),
        ("go test ./...", CART + TAX, "make test-all", False),
    ],
)
def test_after_a_failing_package(later, output, earlier, expected):
    assert covers(one(later, output), one(earlier, TAX_FAILS, 1)) is expected


def test_rerunning_only_the_package_that_failed_is_narrower():
    assert not covers(one("go test ./tax", TAX), one("go test ./...", CART + TAX_FAILS, 1))
    assert not covers(one("go test ./tax", TAX), one("go test ./... | tail -4", TAX_FAILS))


def test_a_task_covers_the_runner_that_it_shows_in_its_own_directory():
    task = one("make test", PYTEST)
    assert covers(task, one("pytest tests/test_a.py -k b"))
    assert not covers(task, one("cd plugin && pytest"))
    assert not covers(one("make test-unit", PYTEST), one("pytest tests/test_a.py"))


def test_marks_that_are_left_out_by_default():
    assert not covers(one("pytest", "3 passed, 2 deselected in 0.10s"), one("pytest -m slow"))


def test_a_workspace_member_is_the_directory_that_its_output_names():
    inside = one("cd apps/web && pnpm test", "", 1)
    for directory, expected in (("apps/web", True), ("api/web", False)):
        assert covers(one("pnpm --filter web test", f"> web@1.0.0 test {directory}\n"), inside) == expected
