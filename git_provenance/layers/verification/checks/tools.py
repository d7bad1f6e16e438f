"""Look-ups into the tables of runners.py and linters.py."""

from git_provenance.layers.verification.checks.linters import JVM_BUILD, LINTERS, PLAIN
from git_provenance.layers.verification.checks.runners import RUNNERS

TOOLS = {command: tool for tool in (*RUNNERS, *LINTERS) for command in tool.commands}
ALIASES = {alias: tool.commands[0].split()[0] for tool in TOOLS.values() for alias in tool.aliases.split()}
ALIASES["gmake"] = "make"
RUNNER_WORDS = [word for tool in RUNNERS for word in tool.known_as.split()]

# What a project's task may print, by whether it is named as a test.
TEST_FORMATS = tuple(dict.fromkeys(form for tool in RUNNERS for form in tool.formats))
OTHER_FORMATS = (*dict.fromkeys(form for tool in LINTERS for form in tool.formats if form is not PLAIN), JVM_BUILD)

# Options that mean the same to every tool.
IDLE_OPTIONS = "--help -h -help --version -version --dry-run"
# With one of these, a runner may print no summary that we know.
REPORT_OPTIONS = "-q -qq --quiet --silent --json --reporter --reporters -R --format -f --logger --test-reporter"
NEUTRAL_OPTIONS = (
    "-v -vv -vvv -q -qq --verbose --quiet --silent --color --colors --no-color --no-colors --reporter= "
    "--reporters= --coverage --no-coverage --bail --timeout= --no-cache --format= --output-format= --fix"
)
