"""The test runners. To add one, add an entry to RUNNERS: its command, its options and what it prints.

table_entries.py explains each field. Where one runner prints another's output too, the outer one comes first.
"""

from git_provenance.layers.verification.checks.table_entries import Format, Tool

_PYTEST = r"=* ?(?:\d+ (?:subtests )?[a-z]+, )*\d+ (?:subtests )?(?:passed|failed|skipped|deselected|xfailed|"
_PYTEST += r"xpassed|warnings?|errors?|rerun) in [\d.]+ ?s.*"
_UNITTEST = r"Ran \d+ tests? in [\d.]+s\n+(?:OK|FAILED|NO TESTS RAN)\b.*"
_NEXTEST = r" *Summary \[[ \d.]+s\] +[\d/]+ tests? run: .*"
_NODE = r"[#ℹ] pass \d+\n[#ℹ] fail \d+(?:\n[#ℹ] (?:cancelled|skipped|todo) \d+)*"
_RSPEC = r"\d+ examples?, \d+ failures?.*"
_PHPUNIT = r"OK \(\d+ tests?, \d+ assertions?\)"
_CTEST = r"\d+% tests passed(?:, (?P<failed>\d+) tests? failed)? out of (?P<total>\d+)"
_GOTESTSUM = r"DONE (?:\d+ runs, )?\d+ tests?.* in [\d.hms]+$"
_GO_OK = r"ok +(\S+) +(?:[\d.]+s|\(cached\))(?!.*\[no tests to run\])"
_GO_EVENT = r'\{(?:"Time":"[^"]*",)?"Action":'
MAVEN_LEVEL = r"(?:\[[A-Z]+\] )?"
RUSTC_ERROR = r"error(?:\[E\d+\])?: could not compile .*|error\[E\d+\]: .*"
DOTNET_ERROR = r"Build FAILED\.|.*: error (?:CS|FS|BC|NU|NETSDK)\d+: .*"
_PROGRESS = r"(?:\S+\.py )?[.sxX]*"
_SYNTAX_ERROR = r"SyntaxError: .*"
_MINITEST = r"(?P<total>\d+) runs, \d+ assertions, (?P<failed>\d+) failures, (?P<errors>\d+) errors, "
_MINITEST += r"(?P<skipped>\d+) skips"
_DENO = r"(?:ok|FAILED) \| \d+ passed.*"
_JASMINE = r"\d+ specs?, \d+ failures?.*"
_DART_PROGRESS = r"\d+:\d\d \+\d+(?: ~\d+)?"
_XCODE_SUCCEEDED = r"\*\* TEST (?:EXECUTE )?SUCCEEDED \*\*"
_GRADLE_TEST = r"> Task \S*:\w*[tT]est"

# Options that several runners share.
_CARGO = Tool(
    "test",
    idle="--no-run --list",
    neutral="--nocapture --no-capture --show-output --no-fail-fast --test-threads= -j= --offline --locked",
    narrows="--lib --bins --doc --tests --test= --bin= --skip= --exact --exclude= -p= --package= -E=",
    widens="--workspace --all --include-ignored",
    other="--features= -F= --target= --manifest-path= --profile=",
    project="--manifest-path",
    by_name=True,
)
_JAVASCRIPT = Tool(
    "test",
    idle="--listTests --showConfig --clearCache --init --list list init bench",
    neutral="--run --ci -i --runInBand --forceExit --detectOpenHandles --passWithNoTests --watchAll --watch "
    "--no-watch --maxWorkers= --testTimeout= --exit -R= --test --test-reporter= --workers= --json",
    names="-t= --testNamePattern= -g= --grep= --test-name-pattern=",
    narrows="--testPathPattern= --testPathPatterns= --testPathIgnorePatterns= --onlyChanged -o --changed "
    "--onlyFailures --project= --selectProjects= --shard= --exclude= --findRelatedTests --test-only",
    widens="--recursive",
    other="-c= --config= -r= --require= --import= --loader= --root= --dir=",
    project="--root --rootDir",
)

# Formats that several runners share.
_MOCHA = Format(
    "mocha",
    summary=r" *\d+ passing \(\d+\w+\)(?:\n +\d+ (?:pending|failing))*",
    failure=r" *\d+ failing$| ?Exception during run: .*",
    nothing=r"Error: No test files found.*",
    failing=r"  \d+\) (?:.*\n {4,}(?! )){0,5}?(.+):$",
    alarms=("  1 failing",),
    summed_by="cypress",
)
_PHPUNIT_FORMAT = Format(
    "phpunit",
    summary=r"OK \((?P<total>\d+) tests?, \d+ assertions?\)|Tests: \d+, Assertions: \d+.*",
    labels_first=True,
    failure=r"(?:FAILURES|ERRORS)!$",
    problem=r"(?:PHP )?(?:Parse|Fatal) error: .*",
    nothing=r"No tests executed!|No tests found in class .*",
    misuse=r'Cannot open file ".*|Test file ".*" not found',
    failing=r"\d+\) ([\w\\]+::\w+)",
    alarms=("Tests: 3, Assertions: 3, Failures: 1.",),
    final=_PHPUNIT,
)
_SWIFT = (
    Format(
        "xctest",
        summary=r"Test Suite '(?:All|Selected) tests' \w+ at .*\n +Executed (?P<total>\d+) tests?, with "
        r"(?:(?P<skipped>\d+) tests? skipped and )?(?P<failed>\d+) failures?",
        success=r" *Executed [1-9]\d* tests?, with 0 failures.*|Test case '.*' passed on .*",
        failure=r"Test (?:[Cc]ase|Suite) '.*' failed .*|\*\* TEST (?:EXECUTE |BUILD )?FAILED \*\*"
        r"| *Executed \d+ tests?, with (?:.* and )?[1-9]\d* failures?.*",
        problem=r"\S+\.swift:\d+:\d+: error: .*|error: (?:fatalError|Exited with unexpected signal).*",
        nothing=r" *Executed 0 tests, .*|warning: No matching test cases were run",
        misuse=r"xcodebuild: error: .*|error: (?:no tests found|Could not find Package\.swift).*",
        failing=r"Test [Cc]ase '(.*)' failed ",
        failing_if_cut=r"Failing tests:\n +(\S.*)",
        alarms=("Executed 3 tests, with 1 failure (0 unexpected)",),
        final=_XCODE_SUCCEEDED,
    ),
    Format(
        "swift-testing",
        success=r"\S+ +Test run with [1-9]\d* tests? .*passed after .*",
        failure=r"\S+ +Test .* failed after .*",
        failing=r"\S+ +Test (?!run with )(.+) failed after ",
        alarms=("✘ Test run with 3 tests failed after 0.1 seconds with 1 issue.",),
        final=_XCODE_SUCCEEDED,
        tail_safe=False,  # XCTest runs first, and this summary leaves its failures out
        whole_summary=r" *Executed \d+ tests?, with ",
    ),
    Format("xcodebuild", success=_XCODE_SUCCEEDED, final=_XCODE_SUCCEEDED, fallback=True),
)

RUNNERS = (
    Tool(
        "test",
        commands=["pytest"],
        known_as="pytest",
        aliases="py.test pytest-3",
        idle="--collect-only --co --collectonly --fixtures --markers --setup-plan --setup-only --cache-show -V",
        idle_codes=(4, 5),
        neutral="-x -s -l -r= -n= -p= --tb= --maxfail= --exitfirst --no-header --no-summary --durations= "
        "--disable-warnings --capture= --showlocals --cov --cov-report= --no-cov --junitxml= --junit-xml= "
        "--dist= --numprocesses= --ff --failed-first --log-cli-level= --log-level= --basetemp= --cache-clear "
        "--show-capture= --full-trace --pdb",
        names="-k=",
        narrows="--lf --last-failed --deselect= --ignore= --ignore-glob= --sw --stepwise -m=",
        other="-c= -o= -W= --rootdir= --import-mode=",
        formats=[
            Format(
                "pytest",
                summary=_PYTEST,
                failure=r"(?:FAILED|ERROR) \S+\.py\b.*|!+ Interrupted: \d+ errors? during collection.*"
                r"|ImportError while loading conftest.*|\S+\.py::\S+ (?:FAILED|ERROR)\b.*"
                r"|(?:FAIL Required test coverage|ERROR: Coverage failure).*|=+ (?:FAILURES|ERRORS) =+$",
                nothing=r"=* ?no tests ran in .*",
                misuse=r"ERROR: (?:usage: |file or directory not found|not found: ).*|!+ KeyboardInterrupt.*"
                r"|!+ _pytest.outcomes.Exit.*",
                failing=r"(?:FAILED|ERROR) (\S+\.py\b.*?)(?: - .*)?$|(\S+\.py::\S+) (?:FAILED|ERROR)\b",
                failing_if_cut=r"_{3,} (\S+) _{3,}$",
                good=r"(\S+\.py) \.[.sx]* +\[ *\d+%\]",
                bad=r"(?:FAILED|ERROR) (\S+\.py)\b",
                alarms=("1 failed, 2 passed in 0.10s",),
                final=_PYTEST,
            ),
            # With -qq there is no summary, and nothing follows the dots unless a test failed.
            Format(
                "pytest",
                success=_PROGRESS + r"\.[sxX]* +\[100%\]$",
                failure=_PROGRESS + r"[FE][.sxXFE]* +\[ *\d+%\]$",
                alarms=("FAILED tests/test_cart.py::test_total", "ERROR tests/test_cart.py::test_total"),
                muffled_by=r"--no-summary|--tb[= ]no\b.*-r|-r.*--tb[= ]no\b",
                fallback=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["unittest", "manage.py test"],
        idle_codes=(5,),
        neutral="-b -f --buffer --failfast --locals --keepdb --noinput --parallel= --verbosity= -t=",
        names="-k=",
        narrows="-p= --pattern= --tag= --exclude-tag=",
        modes="discover -s",
        dotted_targets=True,
        formats=[
            Format(
                "unittest",
                summary=_UNITTEST,
                failure=r"FAILED \((?:failures|errors|unexpected successes|skipped|expected failures)=.*"
                r"|(?:FAIL|ERROR): \w+ \([\w.]+\).*",
                failing=r"(?:FAIL|ERROR): (\w+) \([\w.]+\)",
                misuse=r"ImportError: Start directory is not importable.*",
                alarms=("FAILED (failures=1)",),
                final=_UNITTEST,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["go test", "gotestsum"],
        idle="-c -list -n",
        unsure_with=r"-run\b.*-(?:bench|fuzz)\b|-(?:bench|fuzz)\b.*-run\b",
        neutral="-count= -timeout= -json -p= -parallel= -failfast -cover -coverprofile= -covermode= -coverpkg= "
        "-shuffle= -fullpath -mod= -buildvcs -vet= -benchmem -f= --junitfile= --jsonfile=",
        names="-run=",
        narrows="-short -skip=",
        widens="-race -bench= -fuzz=",
        other="-tags= -ldflags= -gcflags= -cpu= -benchtime= -fuzztime=",
        recursive=False,
        long_options_with_one_dash=True,
        formats=[
            Format(
                "gotestsum",
                summary=_GOTESTSUM,
                failure=r"=== FAIL: .*",
                failing=r"=== FAIL: \S+ (\S+) \(",
                alarms=("DONE 3 tests, 1 failure in 0.100s",),
                final=_GOTESTSUM,
            ),
            Format(
                "go",
                each=(
                    ("packages", _GO_OK),
                    ("passed", r"--- PASS: "),
                    ("failed", r"--- FAIL: "),
                    ("skipped", r"--- SKIP: "),
                ),
                success=_GO_OK + ".*|--- PASS: .*",
                failure=r"FAIL +\S+ +(?:[\d.]+s|\[(?:build|setup) failed\])$|--- FAIL: .*|FAIL$",
                problem=r"panic: .*|\S+\.go:\d+:\d+: .*",
                nothing=r"\? +\S+ +\[no test files\]|ok .*\[no tests to run\]|testing: warning: no tests to run"
                r"|no packages to test| +\S+ +coverage: 0\.0% of statements",
                misuse=r"flag provided but not defined.*|go: (?:cannot find main module|go\.mod file not found).*"
                r"|stat \S+: directory not found|pattern \S+: (?:lstat|directory prefix) .*|no Go files in .*",
                failing=r" *--- FAIL: (\S+)",
                good=_GO_OK,
                bad=r"FAIL +(\S+) +(?:[\d.]+s|\[\w+ failed\])$",
                alarms=("FAIL",),
                summed_by="gotestsum",
            ),
            Format(
                "go-json",
                each=tuple(
                    (name, _GO_EVENT + rf'"{action}","Package":"[^"]*","Test":"[^"/]*"')
                    for name, action in (("passed", "pass"), ("failed", "fail"), ("skipped", "skip"))
                ),
                success=_GO_EVENT + r'"pass","Package":"[^"]*","Test":.*',
                failure=_GO_EVENT + r'"fail".*',
                nothing=_GO_EVENT + r'"output".*\[no test(?: files|s to run)\].*',
                failing=_GO_EVENT + r'"fail","Package":"[^"]*","Test":"([^"]*)"',
                tail_safe=False,
            ),
        ],
    ),
    _CARGO._replace(
        commands=["cargo nextest run", "cargo nextest r"],
        idle_codes=(4,),
        formats=[
            Format(
                "nextest",
                summary=_NEXTEST,
                failure=r"error: test run failed| +(?:FAIL|TIMEOUT|SIG[A-Z]+) \[[ \d.]+s\] .*",
                problem=RUSTC_ERROR,
                nothing=r"error: no tests to run",
                failing=r" +(?:FAIL|TIMEOUT|SIG[A-Z]+) \[[ \d.]+s\] .* (\S+)$",
                alarms=("Summary [   0.010s] 3 tests run: 2 passed, 1 failed, 0 skipped",),
                final=_NEXTEST,
                failures_after_summary=True,
            ),
        ],
    ),
    _CARGO._replace(
        commands=["cargo test", "cargo t"],
        formats=[
            Format(
                "cargo",
                summary=r"test result: (?:ok|FAILED)\. \d+ passed.*",
                failure=r"error: (?:(?:doc)?test failed|\d+ targets? failed).*|test .* \.\.\. FAILED$",
                problem=RUSTC_ERROR,
                misuse=r"error: (?:no test target named|could not find `Cargo.toml`|package ID specification).*",
                failing=r"test (.+) \.\.\. FAILED$|---- (.+) stdout ----$",
                failing_if_cut=r"    ([\w:]+)(?=(?:\n    [\w:]+){0,50}\n\ntest result: FAILED)",
                alarms=("test result: FAILED. 2 passed; 1 failed; 0 ignored",),
                summed_by="nextest",
                failures_after_summary=True,
            ),
        ],
    ),
    _JAVASCRIPT._replace(
        commands=["jest", "react-scripts test"],
        known_as="jest",
        formats=[
            Format(
                "jest",
                summary=r"Tests: +(?:\d+ [a-z]+, )*\d+ total",
                failure=r"Test Suites: +\d+ failed.*| ?FAIL +\S+\.[cm]?[jt]sx?(?: \(.*\))?$|Jest: .*threshold.*",
                nothing=r"No tests found\b.*",
                misuse=r"● (?:Unrecognized CLI Parameter|Validation Error).*",
                failing=r"  ● (?!Console$|Test suite failed to run$)(.+)",
                failing_if_cut=r" +✕ (.+?)(?: \(\d+ m?s\))?$",
                good=r" ?PASS +(\S+\.[cm]?[jt]sx?)\b",
                bad=r" ?FAIL +(\S+\.[cm]?[jt]sx?)\b",
                alarms=("Tests:       1 failed, 2 passed, 3 total",),
                final=r"Test Suites: +(?:\d+ skipped, )?\d+ passed.*",
                needs=r"Test Suites: ",
            ),
        ],
    ),
    _JAVASCRIPT._replace(
        commands=["vitest"],
        known_as="vitest",
        modes="run watch",
        formats=[
            Format(
                "vitest",
                summary=r" *Tests  +\d+ (?:passed|failed|skipped|todo).*\(\d+\)$",
                failure=r" *Test Files  +\d+ failed.*| +Errors  +\d+ errors?$| FAIL  (?:\|\S+\| | \S+  )?\S+ [>\[].*"
                r"|ERROR: Coverage for .* does not meet .*",
                nothing=r"No test files found\b.*| *Tests  +no tests",
                failing=r" FAIL  (?:\|\S+\| | \S+  )?(\S+ > .+)",
                failing_if_cut=r" +× (.+?)(?: \d+ms)?$",
                good=r" ✓ (\S+) +\(\d+ tests?\)",
                bad=r" FAIL  (\S+) ",
                alarms=(" Test Files  1 failed | 1 passed (2)",),
                final=r" *Duration  +[\d.]+m?s.*",
                needs=r" *Test Files  ",
            ),
        ],
    ),
    Tool(
        "test",
        commands=["cypress run"],
        neutral="--headless --headed",
        narrows="-s= --spec=",
        other="-b= --browser= -c= --config= -e= --env= -C= --config-file=",
        project="-P --project",
        formats=[
            Format(
                "cypress",
                summary=r" *(?:\S  )?(?:All specs passed!|\d+ of \d+ failed \(\d+%\)) +\S+ +(?:\d+|-) +"
                r"(?:(?P<passed>\d+)|-) +(?:(?P<failed>\d+)|-) +(?:(?P<skipped>\d+)|-) .*",
                failure=r" *(?:\S  )?\d+ of \d+ failed \(\d+%\).*",
                nothing=r"Can't run because no spec files were found\.",
                alarms=("    ✖  1 of 2 failed (50%)",),
                final=r" *(?:\S  )?All specs passed!",
            ),
            _MOCHA,
        ],
    ),
    _JAVASCRIPT._replace(
        commands=["mocha"],
        known_as="mocha",
        aliases="_mocha",
        recursive=False,
        default_target="test",
        formats=[_MOCHA],
    ),
    _JAVASCRIPT._replace(
        commands=["node", "tsx"],
        only_with="--test",
        formats=[
            Format(
                "node",
                summary=_NODE,
                labels_first=True,
                failure=r"[#ℹ] (?:fail|cancelled) [1-9]\d*$|✖ failing tests:",
                problem=r" *not ok \d+ (?!.*# TODO).*",
                misuse=r"Could not find '.*",
                failing=r" *not ok \d+ - (?!.*# TODO)(.+)| *✖ (.+) \([\d.]+ms\)$",
                alarms=("# fail 1",),
                final=r"[#ℹ] cancelled 0",
                failures_after_summary=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["mvn"],
        aliases="mvnw",
        neutral="-B -o -e -X -U -ntp --batch-mode --offline --no-transfer-progress -T= -fae -am",
        names="-Dtest=",
        narrows="-pl= --projects=",
        other="-P= -f= -s=",
        project="-f --file",
        formats=[
            Format(
                "maven",
                summary=MAVEN_LEVEL + r"Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+(?:, Flakes: \d+)?$",
                labels_first=True,
                failure=MAVEN_LEVEL
                + r"(?:BUILD FAILURE|COMPILATION ERROR|Failed to execute goal |Tests run: .*<<< ).*",
                nothing=MAVEN_LEVEL + r"(?:No tests to run|Tests are skipped)\.",
                misuse=r"\[ERROR\] (?:Unknown lifecycle phase|The goal you specified requires a project"
                r"|.*No tests (?:were executed|matching pattern)|Plugin .* could not be resolved).*",
                failing=MAVEN_LEVEL + r"(?!Tests run)(\S+) +(?:-- )?Time elapsed: .*<<< (?:FAILURE|ERROR)!",
                failing_if_cut=r"\[ERROR\]   (\w+\.\w+)[: ]",
                alarms=("[INFO] BUILD FAILURE",),
                final=MAVEN_LEVEL + "BUILD SUCCESS",
                totals_per_module=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["gradle"],
        aliases="gradlew",
        neutral="-i --info --stacktrace --no-daemon --offline --console= --continue --rerun --rerun-tasks",
        names="--tests=",
        narrows="-x= --exclude-task=",
        other="-p=",
        idle="-m",
        project="-p --project-dir",
        formats=[
            Format(
                "gradle",
                summary=r"\d+ tests? completed, \d+ failed.*",
                success=_GRADLE_TEST + r"(?: UP-TO-DATE| FROM-CACHE)?$",
                failure=r"BUILD FAILED in .*|FAILURE: Build (?:failed|completed with).*|\S+ > .* FAILED$",
                nothing=_GRADLE_TEST + r" (?:NO-SOURCE|SKIPPED)",
                misuse=r"(?:Task '.*' not found in|Unknown command-line option| *> No tests found for given).*",
                failing=r"(\S+ > .*) FAILED$",
                alarms=("BUILD FAILED in 1s",),
                final=r"BUILD SUCCESSFUL in .*",
                needs=r"BUILD SUCCESSFUL in ",
                totals_per_module=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["dotnet test"],
        idle="--list-tests -t",
        neutral="--no-build --no-restore --nologo --logger= -l= --verbosity= -v=",
        names="--filter=",
        other="-c= --configuration= -f= --framework=",
        formats=[
            Format(
                "dotnet",
                summary=r"(?:Passed|Failed|Skipped)! +- Failed: .*|Test summary: total: .*"
                r"|Total tests: \d+(?:\n +(?:Passed|Failed|Skipped): \d+)+"
                r"|Test run summary: .*(?:\n +(?:total|failed|succeeded|skipped): \d+)+",
                labels_first=True,
                failure=r"Build failed with .*|Test Run (?:Failed|Aborted)\.|The active test run was aborted.*"
                r"|  Failed \S.* \[.*s\]$",
                problem=DOTNET_ERROR,
                nothing=r"No test (?:is available in|matches the given testcase filter).*",
                misuse=r"MSBUILD : error MSB10\d\d.*",
                failing=r"  Failed (\S.*) \[.*s\]$",
                alarms=("Failed!  - Failed:     1, Passed:     2, Skipped:     0, Total:     3",),
                final=r"Test (?:run )?summary: .*",
                tail_safe=False,  # each project has its own summary, and nothing sums them up
                totals_per_module=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["rspec"],
        known_as="rspec",
        idle="--init",
        neutral="-f= -fd -fp -b --backtrace --fail-fast --seed= --order= --profile",
        names="-e= --example=",
        narrows="--only-failures --next-failure -n",
        other="-t= --tag= -I= -r=",
        formats=[
            Format(
                "rspec",
                summary=_RSPEC,
                failure=r"rspec '?\./\S+ # .*|An error occurred while loading .*",
                failing=r"rspec '?\./\S+ # (.+)",
                alarms=("3 examples, 1 failure",),
                final=_RSPEC,
                failures_after_summary=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["phpunit"],
        known_as="phpunit",
        aliases="phpunit.phar",
        idle="--list-tests --list-suites --list-groups",
        neutral="--testdox --stop-on-failure --debug",
        names="--filter=",
        narrows="--testsuite= --group= --exclude-group=",
        other="-c= --configuration= --bootstrap=",
        formats=[_PHPUNIT_FORMAT],
    ),
    Tool(
        "test",
        commands=["ctest"],
        known_as="ctest",
        idle="-N --show-only",
        neutral="--output-on-failure -V -VV -j= --parallel= --progress --stop-on-failure",
        names="-R= --tests-regex=",
        narrows="-E= -L= -LE= -I= --rerun-failed",
        other="--test-dir= -C= --preset=",
        formats=[
            Format(
                "ctest",
                summary=_CTEST,
                each=(("skipped", r" *\d+ - .* \(Skipped\)"), ("skipped", r" *\d+/\d+ Test .*\*Skipped ")),
                failure=r"The following tests FAILED:|Errors while running CTest",
                nothing=r"No tests were found!!!|No test configuration file found!",
                failing=r" +\d+ - (.+) \((?!Skipped|Disabled)[\w ]+\)",
                alarms=("67% tests passed, 1 tests failed out of 3",),
                final=_CTEST,
                failures_after_summary=True,
            ),
        ],
    ),
    _JAVASCRIPT._replace(
        commands=["playwright test"],
        formats=[
            Format(
                "playwright",
                summary=r"(?:  \d+ skipped\n)?  \d+ passed \([\d.]+m?[smh]\)$|  \d+ (?:skipped|failed)$",
                failure=r"  \d+ interrupted$",
                problem=_SYNTAX_ERROR,
                nothing=r"Error: No tests found.*",
                failing=r"  \d+\) (.+ › .+?)(?: ─+)?$",
                failing_if_cut=r"  \d+ failed\n    (.+ › .+?)(?: ─+)?$",
                alarms=("  1 failed",),
                tail_safe=False,  # the failures are listed above the count of passes
                whole_summary=r"\n(?:  \d+ skipped\n)?  \d+ passed \(",
            ),
        ],
    ),
    _JAVASCRIPT._replace(
        commands=["bun test"],
        formats=[
            Format(
                "bun",
                summary=r" ?\d+ pass(?:\n \d+ (?:skip|todo|filtered out))*\n \d+ fail(?:\n \d+ errors?)?$",
                success=r" ?0 fail\n (?:\d+ snapshots, )?\d+ expect\(\) calls(?=\nRan \d)",
                failure=r"\(fail\) .*| ?[1-9]\d* fail$|# Unhandled error between tests"
                r"| ?\d+ errors?(?=\n.*expect\(\) calls|\nRan \d+ tests? across)",
                nothing=r"The following filters did not match any test files.*|error: regex .* matched 0 tests.*",
                failing=r"\(fail\) (.+?)(?: \[[\d.]+m?s\])?$",
                alarms=(" 1 fail",),
                final=r"Ran \d+ tests? across ",
            ),
        ],
    ),
    Tool(
        "test",
        commands=["deno test"],
        idle="--no-run",
        neutral="-A --allow-all --allow-read --allow-write --allow-net --allow-env --allow-run --parallel --fail-fast",
        names="--filter=",
        narrows="--ignore=",
        other="-c= --config=",
        formats=[
            Format(
                "deno",
                summary=_DENO,
                failure=r"error: Test failed$|.* \.\.\. FAILED \(\d+\w+\)$",
                problem=r"error: (?:SyntaxError|Type checking failed|Module not found|The module's source code).*",
                nothing=r"error: No test modules found",
                failing=r" *(.+) \.\.\. FAILED \(",
                failing_if_cut=r"(.+) => \S+:\d+:\d+$",
                alarms=("FAILED | 2 passed | 1 failed (12ms)",),
                final=_DENO,
            ),
        ],
    ),
    _JAVASCRIPT._replace(
        commands=["ava"],
        formats=[
            Format(
                "ava",
                each=(("passed", "  ✔ "), ("failed", r"  ✘ \[fail\]: "), ("skipped", r"  - \[skip\] ")),
                success=r"  ─\n\n  \d+ tests? passed$",
                failure=r"  \d+ (?:(?:tests?|hooks?) failed|uncaught exceptions?|unhandled rejections?)$"
                r"|  ✘ \[fail\]: .*",
                nothing=r"  ✘ (?:No tests found in|Couldn.t find any files to test).*|  ─\n\n  \d+ tests? skipped$",
                failing=r"  ✘ \[fail\]: (.+?)(?: (?:Error thrown in|Rejected promise returned by) test)?$",
                alarms=("  1 test failed",),
            ),
        ],
    ),
    _JAVASCRIPT._replace(
        commands=["jasmine"],
        names="--filter=",
        formats=[
            Format(
                "jasmine",
                summary=_JASMINE,
                failure=r"Failures:(?=\n1\) .*\n  Message:)|Suite error: .*",
                problem=_SYNTAX_ERROR,
                nothing=r"No specs found",
                failing=r"\d+\) (.+)\n  Message:",
                alarms=("3 specs, 1 failure",),
                final=_JASMINE,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["bats", "tape"],
        idle="-c --count",
        neutral="--tap -t -j= --jobs=",
        names="-f= --filter=",
        formats=[
            Format(
                "tap",
                each=(
                    ("passed", r"ok \d+ (?!.*# (?:SKIP|skip))"),
                    ("failed", r"not ok \d+ (?!.*# TODO)"),
                    ("skipped", r"(?:ok \d+ .*)?# (?:SKIP|skip)(?: |$)"),
                ),
                success=r"ok \d+ (?!.*# (?:SKIP|skip)).*|# pass +[1-9]\d*\n+# ok$",
                failure=r"not ok \d+ (?!.*# TODO).*|Bail out!.*|# fail +[1-9]\d*$|# bats warning: Executed .*",
                problem=_SYNTAX_ERROR,
                nothing=r"1\.\.0$",
                failing=r"not ok \d+ (?:- )?(?!.*# TODO)(.+)",
                alarms=("not ok 2 doubles",),
                needs=r"1\.\.\d+$",
                tail_safe=False,
                whole_summary=r"# ok$",
                fallback=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["mix test"],
        neutral="--trace --seed= --max-failures= --max-cases= --cover",
        narrows="--failed --stale --only= --exclude=",
        widens="--include= --warnings-as-errors",
        formats=[
            Format(
                "mix",
                summary=r"(?:\d+ (?:doctests?|propert(?:y|ies)|tests?), )+\d+ failures?(?:, \d+ [a-z]+)*",
                failure=r" +\d+\) (?:test|doctest|property) .* \([A-Z][\w.]*\)$",
                problem=r"== Compilation error in file .*",
                nothing=r"All tests have been excluded\.|There are no tests to run",
                misuse=r"Paths given to \"mix test\" did not match.*|\*\* \(Mix\) Could not find a Mix\.Project.*",
                failing=r" +\d+\) (?:test|doctest|property) (.*) \([A-Z][\w.]*\)$",
                alarms=("3 tests, 1 failure",),
                totals_per_module=True,  # an umbrella project has a summary for each application
            ),
        ],
    ),
    Tool(
        "test",
        commands=["rails test", "rails t", "minitest"],
        known_as="minitest",
        neutral="-b --backtrace -f --fail-fast -s= --seed= -d --defer-output",
        names="-n= --name=",
        narrows="-e= --exclude=",
        formats=[
            Format(
                "minitest",
                summary=_MINITEST,
                failure=r" *(?:\d+\) )?(?:Failure|Error):\n[\w:]+#.*",
                problem=r".*\((?:SyntaxError|LoadError)\)$",
                failing=r" *(?:\d+\) )?(?:Failure|Error):\n([\w:]+#.+?)(?: \[.*\])?:$",
                alarms=("3 runs, 3 assertions, 1 failures, 0 errors, 0 skips",),
                final=_MINITEST,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["swift test"],
        idle="list last -l --list-tests --show-codecov-path",
        neutral="--parallel --no-parallel --enable-code-coverage",
        names="--filter=",
        narrows="--skip=",
        other="-c= --package-path=",
        project="--package-path",
        formats=_SWIFT,
    ),
    Tool(
        "test",
        commands=["xcodebuild test", "xcodebuild test-without-building"],
        idle="-enumerate-tests -dry-run -list -showBuildSettings",
        neutral="-quiet -resultBundlePath= -derivedDataPath=",
        narrows="-only-testing= -skip-testing=",
        other="-scheme= -project= -workspace= -destination= -configuration= -testPlan= -sdk=",
        project="-project -workspace",
        long_options_with_one_dash=True,
        formats=_SWIFT,
    ),
    Tool(
        "test",
        commands=["flutter test", "dart test"],
        idle_codes=(79,),
        neutral="-r= -j= --concurrency= --no-pub",
        names="-n= --name= -N= --plain-name=",
        narrows="-t= --tags= -x= --exclude-tags=",
        other="-d= -p= --platform=",
        formats=[
            Format(
                "dart",
                summary=r"\d+:\d\d \+(?P<passed>\d+)(?: ~(?P<skipped>\d+))?(?: -(?P<failed>\d+))?: "
                r"(?:All (?:other )?tests (?:passed!|skipped\.)|Some tests failed\.)",
                failure=_DART_PROGRESS + r" -\d+: .*",
                nothing=r"No tests (?:ran|were found|match).*",
                failing=_DART_PROGRESS + r" -\d+: (.+) \[E\]$",
                alarms=("00:04 +11 -1: Some tests failed.",),
                final=_DART_PROGRESS + r": All (?:other )?tests passed!",
                failures_after_summary=True,
            ),
        ],
    ),
    Tool(
        "test",
        commands=["bazel test"],
        aliases="bazelisk",
        idle="--nobuild",
        idle_codes=(2, 4),
        neutral="--test_output= --keep_going -k --nocache_test_results --cache_test_results= --jobs=",
        names="--test_filter=",
        narrows="--test_tag_filters=",
        other="--config= -c=",
        formats=[
            Format(
                "bazel",
                summary=r"Executed \d+ out of \d+ tests?: (?P<passed>\d+) tests? pass(?:es)?"
                r"(?:\D+(?P<failed>\d+) fail)?.*",
                failure=r"Executed \d+ out of \d+ tests?: .*\bfails? .*|@*//\S+ +(?:FAILED|TIMEOUT)\b.*",
                problem=r"(?:ERROR|FAILED): Build did NOT complete successfully.*",
                nothing=r"ERROR: No test targets were found.*",
                failing=r"(@*//\S+) +(?:FAILED|TIMEOUT)\b",
                alarms=("Executed 2 out of 2 tests: 1 test passes and 1 fails locally.",),
                final=r"Executed \d+ out of \d+ tests?: ",
            ),
        ],
    ),
    Tool(
        "test",
        commands=["pest", "artisan test"],
        idle="--list-tests --list-suites --list-groups --init --type-coverage",
        neutral="--compact --parallel -p --stop-on-failure",
        names="--filter=",
        narrows="--testsuite= --group= --exclude-group= --dirty --retry",
        formats=[
            Format(
                "pest",
                summary=r" *Tests:  +(?:\d+ [a-z]+, )*\d+ (?!total)[a-z]+(?: \(\d+ assertions?\))?$",
                failure=r" +FAIL(?:ED)?  Tests\\.*| +FAIL  Code coverage below expected.*",
                nothing=r" +INFO  No tests found\.",
                failing=r" +FAILED  (\S+ > .+?)(?:  .*)?$",
                alarms=("  Tests:    1 failed, 2 passed (3 assertions)",),
                final=r" +Duration: [\d.]+s",
            ),
            _PHPUNIT_FORMAT,
        ],
    ),
    Tool(
        "test",
        commands=["prove"],
        idle="--dry -D",
        neutral="-l -b -j= --lib --timer",
        widens="-r --recurse",
        formats=[
            Format(
                "prove",
                success=r"Files=\d+, Tests=[1-9].*\nResult: PASS$",
                failure=r"Files=\d+, Tests=.*\nResult: FAIL$|Dubious, test returned .*",
                nothing=r"Result: NOTESTS$",
                failing=r"# +Failed test '(.+)'",
                alarms=("Result: FAIL",),
                final=r"Result: PASS$",
            ),
        ],
    ),
    # Frameworks that are built into a program of the project's own.
    Tool(
        "test",
        formats=[
            Format(
                "googletest",
                summary=r"\[  PASSED  \] (?P<passed>\d+) tests?\.$|\[  FAILED  \] (?P<failed>\d+) tests?, listed.*",
                failure=r"\[  FAILED  \] .*| ?\d+ FAILED TESTS?$",
                failing=r"\[  FAILED  \] ([\w/]+\.[\w/]+)",
                alarms=("[  FAILED  ] 1 test, listed below:",),
                summed_by="ctest",
                failures_after_summary=True,
            ),
            Format(
                "catch2",
                summary=r"All tests passed \(\d+ assertions? in (?P<total>\d+) test cases?\)"
                r"|test cases: +\d+(?: \| +(?P<passed>\d+) passed)? \| +(?P<failed>\d+) failed(?! as expected).*",
                failure=r"assertions: +\d+ .*\| +[1-9]\d* failed(?! as expected).*",
                alarms=("test cases: 2 | 1 passed | 1 failed",),
                summed_by="ctest",
            ),
        ],
    ),
)
