"""The linters, type checkers and compilers: their commands, their options and what they print."""

from git_provenance.layers.verification.checks.runners import DOTNET_ERROR, MAVEN_LEVEL, RUSTC_ERROR
from git_provenance.layers.verification.checks.table_entries import Format, Tool

# Formats that several tools share.
_RUFF = Format(
    "ruff",
    success=r"All checks passed!|Found \d+ errors? \(\d+ fixed, 0 remaining\)\."
    r"|\d+ files? already formatted",
    failure=r"Found \d+ errors?(?: \(\d+ fixed, [1-9]\d* remaining\))?\.$"
    r"|\d+ files? would be reformatted.*",
    problem=r"\S+\.pyi?:\d+:\d+: [A-Z]+\d+ .*| *--> \S+\.pyi?:\d+:\d+|\[\*\] \d+ fixable with .*",
    final=r"All checks passed!",
)
_GO_BUILD = Format(
    "go-build",
    problem=r"(?:vet: )?\S+\.go:\d+:\d+: .*|.*: import cycle not allowed.*",
    silent=True,
)
_RUSTC = Format(
    "rustc",
    success=r" *Finished .*target\(s\) in .*",
    problem=RUSTC_ERROR,
    final=r" *Finished .*target\(s\) in .*",
)
_ESLINT = Format(
    "eslint",
    success=r"✖ \d+ problems? \(0 errors, .*",
    failure=r"✖ \d+ problems? \([1-9].*|ESLint found too many warnings.*",
    problem=r" +\d+:\d+ +error .*",
    misuse=r"Oops! Something went wrong!.*",
    silent=True,
)
_TSC = Format("tsc", failure=r"(?:\S.*[:-] )?error TS\d+: .*", silent=True)
JVM_BUILD = Format(
    "jvm-build",
    success=MAVEN_LEVEL + r"BUILD SUCCESS.*",
    failure=MAVEN_LEVEL + r"(?:BUILD FAIL|COMPILATION ERROR).*",
    final=MAVEN_LEVEL + r"BUILD SUCCESS.*",
)
# For tools that only list their findings. Too loose to tell what a task ran.
PLAIN = Format("plain", problem=r"\S+\.\w+:\d+:\d+:? (?!warning|note).*|In \S+ line \d+:$", silent=True)

_GO = Tool(
    "build",
    formats=[_GO_BUILD],
    neutral="-o=",
    other="-tags= -ldflags=",
    recursive=False,
    long_options_with_one_dash=True,
)

LINTERS = (
    Tool("lint", ["ruff check"], [_RUFF], idle="--show-files --show-settings --fix-only", other="--select="),
    Tool("lint", ["ruff format"], [_RUFF], only_with="--check --diff"),
    Tool("typecheck", ["ty check"], [_RUFF]),
    Tool(
        "lint",
        ["black"],
        [
            Format(
                "black",
                success=r"\d+ files? would be left unchanged\.",
                failure=r"\d+ files? would (?:be reformatted|fail to reformat).*",
            )
        ],
        only_with="--check",
    ),
    Tool("lint", ["isort"], only_with="--check --check-only -c"),
    Tool(
        "lint",
        ["pylint"],
        [
            Format(
                "pylint",
                success=r"Your code has been rated at 10\.00/10.*",
                problem=r"\S+\.py:\d+:\d+: [CRWEF]\d{4}: .*|Your code has been rated at -?\d\.\d+/10.*",
            )
        ],
    ),
    Tool(
        "typecheck",
        ["mypy"],
        [
            Format(
                "mypy",
                success=r"Success: no issues found in .*",
                failure=r"Found \d+ errors? in \d+ files? \(.*",
                problem=r"\S+\.pyi?:\d+(?::\d+)?: error: .*",
                misuse=r"mypy: (?:error: )?(?:can't|cannot|Cannot) read file.*",
                final=r"Success: no issues found in .*",
            )
        ],
        widens="--strict",
        other="-p= -m= --config-file= --python-version=",
    ),
    Tool(
        "typecheck",
        ["pyright", "basedpyright"],
        [
            Format(
                "pyright",
                success=r"0 errors, \d+ warnings?, \d+ (?:information|note)s?",
                failure=r"[1-9]\d* errors?, \d+ warnings?, \d+ (?:information|note)s?",
            )
        ],
    ),
    Tool(
        "lint",
        ["pre-commit run"],
        [
            Format(
                "pre-commit",
                success=r".*\.{3}Passed$",
                failure=r".*\.{3}Failed$",
                alarms=("lint.....Failed",),
                tail_safe=False,
            )
        ],
        widens="--all-files -a",
    ),
    Tool(
        "lint",
        ["golangci-lint run"],
        [
            Format(
                "golangci",
                success=r"0 issues\.",
                failure=r"[1-9]\d* issues:$",
                problem=r"\S+\.go:\d+(?::\d+)?: .* \(\w+\)$|\* \w+: \d+$",
                alarms=("1 issues:",),
                silent=True,
            )
        ],
        other="-c= --config=",
        recursive=False,
        long_options_with_one_dash=True,
    ),
    _GO._replace(kind="lint", commands=["go vet"]),
    _GO._replace(commands=["go build"]),
    Tool("lint", ["cargo clippy"], [_RUSTC], widens="--all-targets --workspace -D="),
    Tool("lint", ["cargo fmt"], only_with="--check"),
    Tool("typecheck", ["cargo check"], [_RUSTC], widens="--all-targets --workspace", narrows="-p="),
    Tool("build", ["cargo build"], [_RUSTC], widens="--all-targets --workspace", narrows="-p="),
    Tool("lint", ["eslint"], [_ESLINT], idle="--init --print-config -v", other="--ext= --max-warnings= -c="),
    Tool("lint", ["next lint"], [_ESLINT]),
    Tool(
        "lint",
        ["prettier"],
        [
            Format(
                "prettier",
                success=r"All matched files use Prettier code style!",
                failure=r"(?:\[warn\] )?Code style issues found in .*",
            )
        ],
        only_with="--check -c",
    ),
    Tool(
        "typecheck",
        ["tsc", "vue-tsc"],
        [_TSC],
        idle="--init --showConfig -v",
        other="-p= --project=",
        neutral="--pretty",
    ),
    Tool(
        "lint",
        ["rubocop"],
        [
            Format(
                "rubocop",
                success=r"\d+ files? inspected, no offenses detected",
                failure=r"\d+ files? inspected, \d+ offenses? detected(?!.*corrected).*",
            )
        ],
    ),
    Tool("lint", ["dotnet format"], only_with="--verify-no-changes"),
    Tool("build", ["dotnet build"], [Format("dotnet-build", success=r"Build succeeded\b.*", problem=DOTNET_ERROR)]),
    # The last of these is `python -m build`.
    Tool(
        "build",
        ["vite build", "next build", "webpack", "uv build", "poetry build", "build"],
        [
            Format(
                "bundler",
                success=r"✓ built in .*|webpack .*compiled successfully.*|Successfully built .*",
                failure=r"error during build:|Failed to compile\.|webpack .*compiled with \d+ errors?.*",
            ),
            _TSC,
        ],
    ),
    Tool(
        "build",
        ["cmake --build"],
        [
            Format(
                "cc",
                problem=r"\S+:\d+(?::\d+)?: (?:fatal )?error: .*|ninja: build stopped.*|collect2: error: .*",
            )
        ],
        neutral="-j= --parallel=",
    ),
    Tool("lint", ["flake8", "pyflakes", "pycodestyle", "staticcheck", "shellcheck"], [PLAIN]),
    Tool("lint", ["stylelint", "markdownlint", "yamllint", "hadolint", "actionlint", "phpcs"], [PLAIN]),
    Tool("lint", ["biome check", "biome lint", "biome ci", "oxlint", "clang-tidy"]),
    Tool("typecheck", ["phpstan"]),
)
