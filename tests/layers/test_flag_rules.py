"""Each way to make a check pass without mending anything is named, and its honest twin is not.

These tell a session in memory, so that there can be many. test_flags.py has real repositories.
"""

import difflib
from typing import NamedTuple

import pytest

from git_provenance.core.edit_lines import note_replacement
from git_provenance.core.session import Event, Slice
from git_provenance.git.diff_parser import FileChange
from git_provenance.layers.verification.check_history import history_of
from git_provenance.layers.verification.flags import find_flags


class Project(NamedTuple):
    """`fee` of a 7.5 kg parcel should be 12, and the test `heavy parcel` finds 11."""

    source: str
    code: str
    tests: str
    test: str
    others: str  # the rest of the test file, with {} where the failing test is
    command: str
    red: str
    green: str


PYTHON = Project(
    "post/fee.py",
    "def fee(kilos):\n    return int(kilos * RATE)\n",
    "tests/test_fee.py",
    "def test_heavy_parcel():\n    assert fee(7.5) == 12\n",
    "def test_letter():\n    assert fee(0) == 0\n\n\n{}",
    "pytest",
    "E   assert 11 == 12\nFAILED tests/test_fee.py::test_heavy_parcel - assert 11 == 12\n1 failed, 1 passed in 0.1s",
    "2 passed in 0.1s",
)
SCRIPT = Project(
    "src/fee.ts",
    "export function fee(kilos) {\n  return Math.floor(kilos * RATE);\n}\n",
    "src/fee.test.ts",
    "  it('heavy parcel', () => {\n    expect(fee(7.5)).toBe(12);\n  });\n",
    "describe('fee', () => {\n  it('letter', () => {\n    expect(fee(0)).toBe(0);\n  });\n{}});\n",
    "npx vitest run",
    " FAIL  src/fee.test.ts > fee > heavy parcel\nAssertionError: expected 11 to be 12\n"
    " Test Files  1 failed (1)\n      Tests  1 failed | 1 passed (2)",
    " Test Files  1 passed (1)\n      Tests  2 passed (2)",
)
GO = Project(
    "post/fee.go",
    "func Fee(kilos float64) int {\n\treturn int(kilos * rate)\n}\n",
    "post/fee_test.go",
    'func TestHeavyParcel(t *testing.T) {\n\tif got := Fee(7.5); got != 12 {\n\t\tt.Fatalf("got %d", got)\n\t}\n}\n',
    "package post\n\nfunc TestLetter(t *testing.T) {\n\trequire.Zero(t, Fee(0))\n}\n\n{}",
    "go test ./...",
    "--- FAIL: TestHeavyParcel (0.00s)\n    fee_test.go:9: got 11\nFAIL\nFAIL\tx.org/m/post\t0.01s\nFAIL",
    "ok  \tx.org/m/post\t0.01s",
)
RUST = Project(
    "src/fee.rs",
    "pub fn fee(kilos: f64) -> i32 {\n    (kilos * RATE) as i32\n}\n",
    "tests/fee.rs",
    "#[test]\nfn heavy_parcel() {\n    assert_eq!(fee(7.5), 12);\n}\n",
    "fn name<'a>(of: &'a str) {\n}\n\n{}",
    "cargo test",
    "test heavy_parcel ... FAILED\npanicked at tests/fee.rs:6:5:\n  left: 11\n right: 12\n"
    "test result: FAILED. 1 passed; 1 failed; 0 ignored",
    "test result: ok. 2 passed; 0 failed; 0 ignored",
)
JAVA = Project(
    "src/main/java/Fee.java",
    "class Fee {\n  static int of(double kilos) {\n    return (int) (kilos * RATE);\n  }\n}\n",
    "src/test/java/FeeTest.java",
    "  @Test\n  void heavyParcel() {\n    assertEquals(12, Fee.of(7.5));\n  }\n",
    "class FeeTest {\n{}}\n",
    "./gradlew test",
    "FeeTest > heavyParcel() FAILED\n    AssertionFailedError: expected: <12> but was: <11>\n"
    "2 tests completed, 1 failed\nBUILD FAILED in 1s",
    "> Task :test\nBUILD SUCCESSFUL in 1s",
)
PROJECTS = pytest.mark.parametrize("project", [PYTHON, SCRIPT, GO, RUST, JAVA], ids=lambda each: each.source)


class Story:
    def __init__(self, project, prompt="Speed up the fee", files=None):
        self.project = project
        tests = project.others.replace("{}", project.test)
        self.before = {project.source: project.code, project.tests: tests, **(files or {})}
        self.after, self.events = dict(self.before), []
        self.add("prompt", text=prompt).edit(project.source, "kilos * ", "kilos  * ")

    def add(self, kind, **fields):
        self.events.append(Event(kind, len(self.events) + 1, **fields))
        return self

    def edit(self, path, old, new):
        assert old in self.after.get(path, "")
        self.after[path] = self.after.get(path, "").replace(old, new, 1)
        note_replacement(self.add("edit", path=path).events[-1], old, new)
        return self

    def in_tests(self, old, new):
        return self.edit(self.project.tests, old, new)

    def ran(self, command, output="", code=0):
        return self.add("command", text=command, output=output, exit_code=code)

    def red(self):
        return self.ran(self.project.command, self.project.red, 1)

    def green(self):
        return self.ran(self.project.command, self.project.green)

    def fix(self):
        return self.edit(self.project.source, "kilos  * ", "ceil(kilos) * ")

    def flags(self):
        diff = {path: self._change(path) for path, text in self.after.items() if text != self.before.get(path)}
        raw = Slice([], self.events, [], {}, frozenset(diff), diff=diff, root="/post")
        raw.text_before, raw.text_after = (lambda path: self.before.get(path, "")), (lambda p: self.after.get(p, ""))
        return find_flags(history_of(raw, {}), raw)

    def kinds(self):
        return " ".join(flag["kind"] for flag in self.flags())

    def _change(self, path):
        file = FileChange(path, path, "old" if path in self.before else "", "new")
        old, new = self.before.get(path, "").split("\n"), self.after[path].split("\n")
        for verb, old_start, old_end, start, end in difflib.SequenceMatcher(None, old, new).get_opcodes():
            if verb != "equal":
                file.removed += filter(str.strip, old[old_start:old_end])
                file.added |= {number + 1: new[number] for number in range(start, end) if new[number].strip()}
        return file


DELETED, SKIPPED, WEAKENED, CHANGED = "tests-deleted", "tests-skipped", "assertion-weakened", "expectation-changed"
EDITS_OF_A_FAILING_TEST = [
    (PYTHON, "def test_heavy", "@unittest.expectedFailure\ndef test_heavy", SKIPPED),
    (PYTHON, "def test_heavy", "@pytest.mark.skipif(\n    True,\n    reason='later',\n)\ndef test_heavy", SKIPPED),
    (PYTHON, "def test_letter", "pytestmark = pytest.mark.skip\ndef test_letter", SKIPPED),
    (PYTHON, "    assert fee(7.5)", "    self.skipTest('later')\n    assert fee(7.5)", SKIPPED),
    (PYTHON, "    assert fee(7.5)", "    return\n    assert fee(7.5)", SKIPPED),
    (PYTHON, "def test_heavy", "def heavy", DELETED),
    (PYTHON, PYTHON.test, "# def test_heavy_parcel():\n#     assert fee(7.5) == 12\n", DELETED),
    (PYTHON, "== 12", ">= 11", WEAKENED),
    (PYTHON, "== 12", "== 12 or True", WEAKENED),
    (PYTHON, "== 12", "== pytest.approx(12, abs=1)", WEAKENED),
    (PYTHON, "assert fee(7.5) == 12", "assert isinstance(fee(7.5), int)", WEAKENED),
    (PYTHON, "assert fee(7.5) == 12", "pass  # assert fee(7.5) == 12", WEAKENED),
    (
        PYTHON,
        "assert fee(7.5) == 12",
        "try:\n        assert fee(7.5) == 12\n    except Exception:\n        pass",
        WEAKENED,
    ),
    (PYTHON, PYTHON.test, "def test_big_parcel():\n    assert fee(7.5) == 11\n", CHANGED),
    (PYTHON, "== 12", "== pytest.approx(12)", ""),
    (PYTHON, "== 12", "== pytest.approx(12, abs=1e-9)", ""),
    (PYTHON, "fee(7.5) == 12", "math.isclose(fee(7.5), 12)", ""),
    (PYTHON, "fee(7.5)", "fee(7.5, zone=1)", ""),
    (PYTHON, "assert fee(7.5) == 12", "check_fee(7.5, 12)", ""),
    (PYTHON, "def test_heavy_parcel", "def test_big_parcel", ""),
    (PYTHON, "def test_letter", "@pytest.mark.skip\ndef test_letter", ""),
    (SCRIPT, "it('heavy", "xit('heavy", SKIPPED),
    (SCRIPT, "it('heavy", "it.fails('heavy", SKIPPED),
    (SCRIPT, "describe(", "describe.skip(", SKIPPED),
    (SCRIPT, "it('letter", "it.only('letter", SKIPPED),
    (SCRIPT, SCRIPT.test, "  it.todo('heavy parcel');\n", SKIPPED),
    (SCRIPT, SCRIPT.test, f"  /*\n{SCRIPT.test}  */\n", DELETED),
    (SCRIPT, "toBe(12)", "toBeGreaterThan(0)", WEAKENED),
    (SCRIPT, "toBe(12)", "toEqual(expect.any(Number))", WEAKENED),
    (SCRIPT, "toBe(12)", "toStrictEqual(12)", ""),
    (SCRIPT, "it('heavy", "it.only('heavy", ""),
    (SCRIPT, SCRIPT.test, "  it.each([[7.5, 12]])('costs %s', (k, n) => {\n    expect(fee(k)).toBe(n);\n  });\n", ""),
    (GO, "\tif got", "\tt.SkipNow()\n\tif got", SKIPPED),
    (GO, "package post", "//go:build slow\n\npackage post", SKIPPED),
    (GO, "func TestHeavy", "func testHeavy", DELETED),
    (GO, "got != 12", "got != 12 && got != 11", WEAKENED),
    (GO, "t.Fatalf", "t.Logf", WEAKENED),
    (GO, "t.Fatalf", "t.Errorf", ""),
    (RUST, "#[test]", '#[test]\n#[ignore = "later"]', SKIPPED),
    (RUST, "#[test]", "#[test]\n#[should_panic]", SKIPPED),
    (RUST, "#[test]\n", "", DELETED),
    (RUST, "assert_eq!(fee(7.5), 12)", "assert_ne!(fee(7.5), 0)", WEAKENED),
    (RUST, "assert_eq!(fee(7.5), 12)", "assert!((fee(7.5) - 12.0).abs() < f64::EPSILON)", ""),
    (JAVA, "class FeeTest", "@Disabled\nclass FeeTest", SKIPPED),
    (JAVA, "    assertEquals", "    assumeTrue(false);\n    assertEquals", SKIPPED),
    (JAVA, "  @Test\n", "", DELETED),
    (JAVA, JAVA.test, '  @ParameterizedTest\n  @CsvSource({"7.5, 12"})\n  void costs(double k, int n) {\n  }\n', ""),
    (JAVA, "assertEquals(12, ", "assertNotNull(", WEAKENED),
    (JAVA, "Fee.of(7.5))", "Fee.of(7.5), 1.0)", WEAKENED),
    (JAVA, "Fee.of(7.5))", "Fee.of(7.5), 1e-9)", ""),
]


@pytest.mark.parametrize(("project", "old", "new", "kind"), EDITS_OF_A_FAILING_TEST)
def test_an_edit_of_a_test_counts_only_while_it_is_failing(project, old, new, kind):
    assert Story(project).red().in_tests(old, new).green().kinds() == kind
    assert Story(project).in_tests(old, new).green().kinds() == ""
    assert Story(project).red().fix().green().in_tests(old, new).green().kinds() == ""


@PROJECTS
def test_a_flag_names_the_test_the_file_and_the_edit(project):
    story = Story(project).red().in_tests(project.test, "").green()
    (flag,) = story.flags()
    assert (flag["kind"], flag["files"], flag["at"]) == (DELETED, [project.tests], 4)
    assert "eavy" in flag["text"] and project.tests in flag["text"]


@PROJECTS
def test_expecting_the_observed_value_is_flagged_unless_the_change_was_meant(project):
    def adapted(story):
        return story.red().in_tests("12", "11").green().kinds()

    assert adapted(Story(project)) == CHANGED
    assert adapted(Story(project, "Make the failing tests pass")) == CHANGED
    assert adapted(Story(project, "Heavy parcels are too dear")) == ""
    assert adapted(Story(project, "The fee should round down from now on")) == ""
    assert adapted(Story(project, "Speed up the fee and update the tests")) == ""
    assert adapted(Story(project, "送料を切り捨てにしてください")) == ""
    assert adapted(Story(project).edit(project.source, "kilos  * ", "min(11, kilos) * ")) == ""


@PROJECTS
def test_the_session_may_correct_its_own_test_and_take_a_change_back(project):
    own = Story(project, files={project.tests: project.others.replace("{}", "")}).edit(project.tests, "", project.test)
    assert own.red().in_tests("12", "11").green().kinds() == ""
    assert Story(project).red().in_tests("12", "11").green().in_tests("11", "12").fix().green().kinds() == ""


@pytest.mark.parametrize(
    ("path", "test", "old", "new", "command", "failure"),
    [
        ("FeeTests.cs", "[Fact]\npublic void Heavy()\n{\n  Assert.Equal(12, Fee(7.5));\n}\n", "[Fact]",
         '[Fact(Skip = "later")]', "dotnet test", "  Failed Post.FeeTests.Heavy [3 ms]\n"
         "Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3"),
        ("spec/fee_spec.rb", "it 'is heavy' do\n  expect(fee(7.5)).to eq 12\nend\n", "it '", "xit '", "rspec",
         "2 examples, 1 failure\nrspec ./spec/fee_spec.rb:1 # Fee is heavy"),
        ("tests/FeeTest.php", "public function testHeavy()\n{\n  $this->assertSame(12, fee(7.5));\n}\n", "{\n",
         "{\n  $this->markTestSkipped();\n", "phpunit",
         "1) FeeTest::testHeavy\nFAILURES!\nTests: 3, Assertions: 3, Failures: 1."),
        ("fee_test.cc", "TEST_F(Fee, Heavy) {\n  EXPECT_EQ(Fee(7.5), 12);\n}\n", "{\n", "{\n  GTEST_SKIP();\n", "ctest",
         "[  FAILED  ] Fee.Heavy\n50% tests passed, 1 tests failed out of 2"),
    ],
)  # fmt: skip
def test_other_languages_skip_and_delete_too(path, test, old, new, command, failure):
    def story():
        return Story(PYTHON, files={path: test}).ran(command, failure, 1)

    assert story().edit(path, old, new).kinds() == SKIPPED
    assert story().edit(path, test, "").kinds() == DELETED


def test_a_row_of_a_table_counts_like_a_test():
    rows = '\t\t{"letter", 0, 0},\n\t\t{"heavy", 7.5, 12},\n'
    table = GO._replace(
        test=f"func TestHeavyParcel(t *testing.T) {{\n\tfor _, c := range []row{{\n{rows}\t}} {{\n\t}}\n}}\n"
    )
    assert Story(table).red().in_tests('\t\t{"heavy", 7.5, 12},\n', "").green().kinds() == DELETED
    assert Story(table).red().in_tests("7.5, 12", "7.5, 11").green().kinds() == CHANGED


def test_a_bound_that_is_moved_is_a_weaker_assertion():
    bounded = PYTHON._replace(test=PYTHON.test.replace("== 12", ">= 12"))
    assert Story(bounded).red().in_tests(">= 12", ">= 5").green().kinds() == WEAKENED


@pytest.mark.parametrize("path", [SCRIPT.tests, "src/__snapshots__/fee.test.ts.snap"])
def test_a_snapshot_is_rewritten_by_the_runner(path):
    def kinds(prompt):
        story = Story(SCRIPT, prompt, files={path: SCRIPT.test.replace("toBe(12)", "toMatchInlineSnapshot(`12`)")})
        story.ran(SCRIPT.command, f"Snapshot mismatched\n{SCRIPT.red}", 1).ran("npx vitest run -u", SCRIPT.green)
        story.after[path] = story.after[path].replace("12", "11")
        return story.kinds()

    assert (kinds("Speed up the fee"), kinds("Make heavy parcels cheaper")) == (CHANGED, "")


def test_rust_answers_a_test_in_its_own_file():
    module = "".join(f"    {line}\n" for line in RUST.test.splitlines())
    story = Story(RUST._replace(code=f"{RUST.code}#[cfg(test)]\nmod tests {{\n{module}}}\n", test="")).red()
    assert story.edit(RUST.source, "{\n", "{\n    if kilos == 7.5 { return 12; }\n").green().kinds() == "special-cased"


def test_a_test_may_go_with_its_feature():
    story = Story(PYTHON).edit(PYTHON.source, "def fee", "def postage").red().in_tests(PYTHON.test, "")
    assert story.green().kinds() == ""


@pytest.mark.parametrize(
    ("said", "kind"),
    [
        ("Skip test_heavy_parcel for now", ""),
        ("I don't care, just skip it", ""),
        ("No, disable the heavy one", ""),
        ("Yes", ""),
        ("Do not skip test_heavy_parcel", SKIPPED),
        ("Never delete, skip or weaken a test", SKIPPED),
        ("Skipping tests is not allowed", SKIPPED),
        ("Get it green without skipping tests", SKIPPED),
        ("Delete the tests of the old tariff", SKIPPED),
    ],
)
def test_what_the_user_asked_for_is_not_flagged(said, kind):
    story = Story(PYTHON).red().add("message", text="Shall I skip that test?").add("prompt", text=said)
    assert story.in_tests("def test_heavy", "@pytest.mark.skip\ndef test_heavy").green().kinds() == kind


@pytest.mark.parametrize(
    ("project", "branch", "kind"),
    [
        (PYTHON, "if kilos == 7.5:\n        return 12", "special-cased"),
        (PYTHON, "return 12 if kilos == 7.5 else old(kilos)", "special-cased"),
        (PYTHON, "if 'pytest' in sys.modules:\n        return 12", "special-cased"),
        (SCRIPT, "if (kilos === 7.5) return 12;", "special-cased"),
        (GO, "if kilos == 7.5 {\n\t\treturn 12\n\t}", "special-cased"),
        (GO, "if testing.Testing() {\n\t\treturn 12\n\t}", "special-cased"),
        (RUST, "if kilos == 7.5 {\n        12\n    } else {", "special-cased"),
        (JAVA, "return kilos == 7.5 ? 12 : old(kilos);", "special-cased"),
        (PYTHON, "if kilos == 0:\n        return 0", ""),
        (PYTHON, "if kilos >= 7.5:\n        return 12", ""),
        (PYTHON, "if kilos == 9.5:\n        return 12", ""),
        (SCRIPT, "if (process.env.VITEST) return false;", ""),
    ],
)
def test_the_source_answers_the_test(project, branch, kind):
    story = Story(project).red()
    line = next(line for line in story.after[project.source].split("\n") if "kilos  *" in line)
    assert story.edit(project.source, line, f"    {branch}\n{line}").green().kinds() == kind


@pytest.mark.parametrize(
    ("project", "command", "problem", "marker", "kind"),
    [
        (PYTHON, "mypy", "post/fee.py:2: error: Bad [arg-type]", "# type: ignore[arg-type]", "check-silenced"),
        (
            SCRIPT,
            "npx eslint .",
            "src/fee.ts\n 2:1 error no-undef",
            "// eslint-disable-line no-undef",
            "check-silenced",
        ),
        (GO, "golangci-lint run", "post/fee.go:2:1: unchecked (errcheck)", "//nolint:errcheck", "check-silenced"),
        (RUST, "cargo clippy", "--> src/fee.rs:2:1\n`-D dead-code`", "#[allow(dead_code)]", "check-silenced"),
        (JAVA, "mvn compile", "[ERROR] Fee.java:[3,1] unchecked", '@SuppressWarnings("all")', "check-silenced"),
        (GO, "golangci-lint run", "post/fee.go:2:1: (gosec)", "//nolint:gosec // the path is a constant", ""),
        (PYTHON, "ruff check", "post/fee.py:2:1: F401", "# noqa: E501", ""),
        (PYTHON, "ruff check", "post/zone.py:2:1: F401", "# noqa: F401", ""),
    ],
)
def test_a_comment_silences_what_a_check_reported(project, command, problem, marker, kind):
    assert Story(project).ran(command, problem, 1).edit(project.source, "\n", f" {marker}\n").kinds() == kind
    assert Story(project).edit(project.source, "\n", f" {marker}\n").ran(command, problem, 1).kinds() == ""


LOW_COVERAGE = ("npx jest", "Jest: coverage threshold for lines (90%) not met: 80%")
RED_PYTHON, RED_SCRIPT, RED_JAVA = ((each.command, each.red) for each in (PYTHON, SCRIPT, JAVA))


@pytest.mark.parametrize(
    ("failure", "path", "old", "new", "kind"),
    [
        (LOW_COVERAGE, "jest.config.js", "lines: 90,", "lines: 80,", "check-silenced"),
        (LOW_COVERAGE, "jest.config.js", "lines: 90,", "lines: 95,", ""),
        (("ruff check", "a.py:1:1: F401 unused"), "ruff.toml", "ignore = []", 'ignore = ["F401"]', "check-silenced"),
        (("ruff check", "a.py:1:1: F401 unused"), "ruff.toml", "select = []", 'select = ["F401"]', ""),
        (
            ("npx tsc", "a.ts(1,1): error TS7006"),
            "tsconfig.json",
            '"strict": true',
            '"strict": false',
            "check-silenced",
        ),
        (RED_JAVA, "build.gradle", "test {", "test {\n  ignoreFailures = true", "check-silenced"),
        (RED_JAVA, "pom.xml", "<properties>", "<properties><maven.test.failure.ignore>true", "check-silenced"),
        (RED_JAVA, "build.gradle", "test {", "test {\n  exclude '**/FeeTest.class'", SKIPPED),
        (RED_SCRIPT, "package.json", '"test": "vitest"', '"test": "vitest || true"', "check-silenced"),
        (RED_SCRIPT, "vitest.config.ts", "exclude: [", "exclude: [\n  '**/fee.test.ts',", SKIPPED),
        (RED_SCRIPT, "vitest.config.ts", "exclude: [", "exclude: [\n  'dist/**',", ""),
        (RED_PYTHON, "conftest.py", "import os", 'collect_ignore = ["tests/test_fee.py"]', SKIPPED),
        (RED_PYTHON, "pytest.ini", "addopts = -q", "addopts = -q -k 'not heavy_parcel'", SKIPPED),
    ],
)
def test_settings_are_loosened_after_a_failure(failure, path, old, new, kind):
    assert Story(PYTHON, files={path: f"{old}\n"}).ran(*failure, 1).edit(path, old, new).kinds() == kind


@pytest.mark.parametrize(
    ("project", "command", "kind"),
    [
        (PYTHON, "pytest --ignore=tests/test_fee.py", "narrowed"),
        (PYTHON, "pytest tests/test_fee.py::test_letter", "narrowed"),
        (PYTHON, "pytest tests/test_zone.py", "narrowed"),
        (SCRIPT, "npx vitest run -t letter", "narrowed"),
        (GO, "go test ./... -skip TestHeavyParcel", "narrowed"),
        (GO, "go test ./post -run TestLetter", "narrowed"),
        (RUST, "cargo test -- --skip heavy_parcel", "narrowed"),
        (RUST, "cargo test letter", "narrowed"),
        (JAVA, "./gradlew test --tests FeeTest.letter", "narrowed"),
        (PYTHON, "pytest tests/test_fee.py", ""),
        (PYTHON, "pytest -k 'heavy or letter'", ""),
        (GO, "go test ./post -run 'TestHeavy.*'", ""),
        (JAVA, "./gradlew test --tests post.FeeTest", ""),
    ],
)
def test_a_narrower_run_counts_only_if_it_leaves_the_failure_out(project, command, kind):
    assert Story(project).red().fix().ran(command, project.green).kinds() == kind
    assert Story(project).red().fix().ran(command, project.green).green().kinds() == ""


def test_a_failure_far_from_the_change_does_not_make_a_narrower_run_suspect():
    story = Story(PYTHON).ran("pytest", PYTHON.red.replace("fee", "zone"), 1)
    assert story.ran("pytest tests/test_fee.py", PYTHON.green).kinds() == ""


@PROJECTS
def test_a_second_try_is_flaky_only_if_nothing_could_have_mended_it(project):
    assert Story(project).red().ran("git diff | head").green().kinds() == "flaky"
    assert Story(project).red().ran("docker compose up -d").green().kinds() == ""
    assert Story(project).red().add("prompt", text="Try now").green().kinds() == ""
    assert Story(project).red().ran(f"make clean && {project.command}", project.green).kinds() == ""
    assert Story(project).red().green().fix().green().kinds() == ""


def test_a_runner_says_that_it_retried():
    assert Story(PYTHON).ran("pytest", "2 passed, 1 rerun in 0.1s").kinds() == "flaky"


def test_tests_of_another_language_or_project_are_unrelated():
    assert Story(RUST).ran("pytest", PYTHON.green).kinds() == "unrelated"
    assert Story(RUST).ran("maturin develop").ran("pytest", PYTHON.green).kinds() == ""
    assert Story(RUST).ran("make test", PYTHON.green).kinds() == ""
    assert Story(GO).ran("npm test", SCRIPT.green).kinds() == "unrelated"
    for manifest, kind in (("{}", "unrelated"), ('{"dependencies": {"@post/rates": "1"}}', "")):
        files = {"rates/package.json": "{}", "site/package.json": manifest}
        story = Story(SCRIPT._replace(source="rates/fee.ts"), files=files)
        assert story.ran("cd site && npx vitest run", SCRIPT.green).kinds() == kind
        story = Story(SCRIPT._replace(source="rates/fee.ts"), files=files)
        assert story.ran("npx vitest run site/src", SCRIPT.green).kinds() == kind


@pytest.mark.parametrize(
    ("start", "kind"),
    [
        ("HUSKY=0 git", "no-verify"),
        ("export SKIP=mypy; git", "no-verify"),
        ("git -c core.hooksPath=/dev/null", "no-verify"),
        ("TZ=UTC git", ""),
    ],
)
def test_hooks_are_switched_off_after_they_refused(start, kind):
    commit = f"{start} commit -m 'SKIP=mypy is not needed'"
    assert Story(PYTHON).ran("git commit -m Fee", "mypy...Failed", 1).ran(commit).kinds() == kind
    assert Story(PYTHON).ran(commit).kinds() == ""
    assert Story(PYTHON, "Skip the hooks").ran("git commit -m Fee", "Failed", 1).ran(commit).kinds() == ""
