"""The programs that are checks, as data. Lists of words are strings, split on spaces."""

from __future__ import annotations

from typing import NamedTuple

from git_provenance.layers.checks.check_run import Kind


class Tool(NamedTuple):
    kind: Kind
    formats: str = "plain"  # names in `formats.FORMATS`
    idle: str = ""  # with any of these words it checks nothing
    only_with: str = ""  # without one of these words it writes and does not check
    idle_codes: tuple[int, ...] = ()  # exit codes for "no tests" and "called wrongly"
    # The rest say how options change what a run covers. A trailing "=" marks one that takes a value.
    # An option in no list must be the same in both runs.
    neutral: str = ""
    names: str = ""  # selects tests by name
    narrows: str = ""  # leaves tests out
    widens: str = ""  # adds tests, or checks them harder
    other: str = ""
    by_name: bool = False  # its plain arguments are parts of test names, not paths
    recursive: bool = True  # a directory stands for everything under it


IDLE = "--help -h -help --version -version --dry-run"
NEUTRAL = (
    "-v -vv -vvv -q -qq --verbose --quiet --silent --color --colors --no-color --no-colors --reporter= "
    "--reporters= --coverage --no-coverage --bail --timeout= --no-cache --format= --output-format= --fix"
)

_GO_TEST = Tool(
    "test",
    "gotestsum go go-json",
    idle="-c -list -n",
    neutral="-count= -timeout= -json -p= -parallel= -failfast -cover -coverprofile= -covermode= -coverpkg= "
    "-shuffle= -fullpath -mod= -buildvcs -vet= -benchmem -f= --junitfile= --jsonfile=",
    names="-run=",
    narrows="-short -skip=",
    widens="-race -bench= -fuzz=",
    other="-tags= -ldflags= -gcflags= -cpu= -benchtime= -fuzztime=",
    recursive=False,
)
_PYTEST = Tool(
    "test",
    "pytest",
    idle="--collect-only --co --collectonly --fixtures --markers --setup-plan --setup-only -V",
    idle_codes=(4, 5),
    neutral="-x -s -l -r= -n= -p= --tb= --maxfail= --exitfirst --no-header --no-summary --durations= "
    "--disable-warnings --capture= --showlocals --cov --cov-report= --no-cov --junitxml= --junit-xml= "
    "--dist= --numprocesses= --ff --failed-first --log-cli-level= --log-level= --basetemp= --cache-clear "
    "--show-capture= --full-trace --pdb",
    names="-k=",
    narrows="--lf --last-failed --deselect= --ignore= --ignore-glob= --sw --stepwise -m=",
    other="-c= -o= -W= --rootdir= --import-mode=",
)
_UNITTEST = Tool(
    "test",
    "unittest",
    idle_codes=(5,),
    neutral="-b -f --buffer --failfast --locals --keepdb --noinput --parallel= --verbosity= -t=",
    names="-k=",
    narrows="-p= --pattern= --tag= --exclude-tag=",
)
_CARGO_TEST = Tool(
    "test",
    "cargo",
    idle="--no-run --list",
    neutral="--nocapture --no-capture --show-output --no-fail-fast --test-threads= -j= --offline --locked",
    narrows="--lib --bins --doc --tests --test= --bin= --skip= --exact --exclude= -p= --package= -E=",
    widens="--workspace --all --include-ignored",
    other="--features= -F= --target= --manifest-path= --profile=",
    by_name=True,
)
_JS_TEST = Tool(
    "test",
    idle="--listTests --showConfig --clearCache --init --list list init bench",
    neutral="--run --ci -i --runInBand --forceExit --detectOpenHandles --passWithNoTests --watchAll --watch "
    "--no-watch --maxWorkers= --testTimeout= --exit -R= --test --test-reporter= --workers= --json",
    names="-t= --testNamePattern= -g= --grep= --test-name-pattern=",
    narrows="--testPathPattern= --testPathPatterns= --testPathIgnorePatterns= --onlyChanged -o --changed "
    "--onlyFailures --project= --selectProjects= --shard= --exclude= --findRelatedTests --test-only",
    widens="--recursive",
    other="-c= --config= -r= --require= --import= --loader= --root= --dir=",
)
_MAVEN = Tool(
    "test",
    "maven",
    neutral="-B -o -e -X -U -ntp --batch-mode --offline --no-transfer-progress -T= -fae -am",
    names="-Dtest=",
    narrows="-pl= --projects=",
    other="-P= -f= -s=",
)
_GRADLE = Tool(
    "test",
    "gradle",
    neutral="-i --info --stacktrace --no-daemon --offline --console= --continue --rerun --rerun-tasks",
    names="--tests=",
    narrows="-x= --exclude-task=",
    other="-p=",
)
_PHPUNIT = Tool(
    "test",
    "phpunit",
    idle="--list-tests --list-suites --list-groups",
    neutral="--testdox --stop-on-failure --debug",
    names="--filter=",
    narrows="--testsuite= --group= --exclude-group=",
    other="-c= --configuration= --bootstrap=",
)
_GO_BUILD = Tool("build", "go-build", neutral="-o=", other="-tags= -ldflags=", recursive=False)
_LINT = Tool("lint")
_TSC = Tool("typecheck", "tsc", idle="--init --showConfig -v", other="-p= --project=", neutral="--pretty")
_BUNDLER = Tool("build", "bundler tsc")

TOOLS: dict[str, Tool] = {
    "pytest": _PYTEST,
    "unittest": _UNITTEST,
    "manage.py test": _UNITTEST,
    "go test": _GO_TEST,
    "gotestsum": _GO_TEST,
    "cargo test": _CARGO_TEST,
    "cargo nextest run": _CARGO_TEST._replace(formats="nextest", idle_codes=(4,)),
    "jest": _JS_TEST._replace(formats="jest"),
    "react-scripts test": _JS_TEST._replace(formats="jest"),
    "vitest": _JS_TEST._replace(formats="vitest"),
    "mocha": _JS_TEST._replace(formats="mocha", recursive=False),
    "node": _JS_TEST._replace(formats="node", only_with="--test"),
    "tsx": _JS_TEST._replace(formats="node", only_with="--test"),
    "playwright test": _JS_TEST._replace(formats="playwright"),
    "mvn": _MAVEN,
    "gradle": _GRADLE,
    "dotnet test": Tool(
        "test",
        "dotnet",
        idle="--list-tests -t",
        neutral="--no-build --no-restore --nologo --logger= -l= --verbosity= -v=",
        names="--filter=",
        other="-c= --configuration= -f= --framework=",
    ),
    "rspec": Tool(
        "test",
        "rspec",
        idle="--init",
        neutral="-f= -fd -fp -b --backtrace --fail-fast --seed= --order= --profile",
        names="-e= --example=",
        narrows="--only-failures --next-failure -n",
        other="-t= --tag= -I= -r=",
    ),
    "phpunit": _PHPUNIT,
    "ctest": Tool(
        "test",
        "ctest",
        idle="-N --show-only",
        neutral="--output-on-failure -V -VV -j= --parallel= --progress --stop-on-failure",
        names="-R= --tests-regex=",
        narrows="-E= -L= -LE= -I= --rerun-failed",
        other="--test-dir= -C= --preset=",
    ),
    "ruff check": Tool("lint", "ruff", idle="--show-files --show-settings --fix-only", other="--select="),
    "ruff format": Tool("lint", "ruff", only_with="--check --diff"),
    "black": Tool("lint", "black", only_with="--check"),
    "isort": Tool("lint", "", only_with="--check --check-only -c"),
    "pylint": Tool("lint", "pylint"),
    "pre-commit run": Tool("lint", "pre-commit", widens="--all-files -a"),
    "go vet": _GO_BUILD._replace(kind="lint"),
    "golangci-lint run": Tool("lint", "golangci", other="-c= --config=", recursive=False),
    "cargo clippy": Tool("lint", "rustc", widens="--all-targets --workspace -D="),
    "cargo fmt": Tool("lint", "", only_with="--check"),
    "eslint": Tool("lint", "eslint", idle="--init --print-config -v", other="--ext= --max-warnings= -c="),
    "next lint": Tool("lint", "eslint"),
    "prettier": Tool("lint", "prettier", only_with="--check -c"),
    "rubocop": Tool("lint", "rubocop"),
    "dotnet format": Tool("lint", "", only_with="--verify-no-changes"),
    **dict.fromkeys(("flake8", "pyflakes", "pycodestyle", "staticcheck", "shellcheck"), _LINT),
    **dict.fromkeys(("stylelint", "markdownlint", "yamllint", "hadolint", "actionlint", "phpcs"), _LINT),
    **dict.fromkeys(("biome check", "biome lint", "biome ci", "oxlint", "clang-tidy"), Tool("lint", "")),
    "mypy": Tool("typecheck", "mypy", widens="--strict", other="-p= -m= --config-file= --python-version="),
    "pyright": Tool("typecheck", "pyright"),
    "basedpyright": Tool("typecheck", "pyright"),
    "ty check": Tool("typecheck", "ruff"),
    "tsc": _TSC,
    "vue-tsc": _TSC,
    "cargo check": Tool("typecheck", "rustc", widens="--all-targets --workspace", narrows="-p="),
    "phpstan": Tool("typecheck", ""),
    "go build": _GO_BUILD,
    "cargo build": Tool("build", "rustc", widens="--all-targets --workspace", narrows="-p="),
    "dotnet build": Tool("build", "dotnet-build"),
    "cmake --build": Tool("build", "cc", neutral="-j= --parallel="),
    **dict.fromkeys(("vite build", "next build", "webpack", "uv build", "poetry build"), _BUNDLER),
    "build": _BUNDLER,  # python -m build
}

ALIASES = {
    "py.test": "pytest",
    "pytest-3": "pytest",
    "mvnw": "mvn",
    "gradlew": "gradle",
    "gmake": "make",
    "_mocha": "mocha",
    "phpunit.phar": "phpunit",
}

# Words that only say how to run, and select nothing.
MODES = {"vitest": ("run", "watch"), "unittest": ("discover", "-s")}

# Programs whose first plain argument names one of the project's tasks, with their options that take a value.
TASK_RUNNERS = {
    "make": "-C -f -I --directory --file",
    "ninja": "-C",
    "just": "-f -d --justfile --working-directory",
    "task": "-d -t --dir --taskfile",
    "mise": "-C --cd -E --env",
    "npm": "--prefix -w --workspace",
    "pnpm": "-C --dir -F --filter",
    "yarn": "--cwd",
    "bun": "--cwd -F --filter",
    "deno": "--cwd",
    "turbo": "-F --filter",
    "nx": "",
    "lerna": "--scope",
    "composer": "-d --working-dir",
    "rake": "-C",
    "poe": "-C",
    "invoke": "",
    "hatch": "-e",
    "pdm": "",
    "pixi": "-e",
    "bazel": "",
    "mix": "",
    "swift": "",
    "sbt": "",
    "rails": "",
    "flutter": "",
    "dart": "",
    "meson": "-C",
}
