"""The programs that run a project's own tasks, and what they and shells print about the commands that they start."""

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
    "nx": "-p --projects --exclude -c --configuration --base --head",
    "moon": "",
    "ng": "",
    "mage": "-d",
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
    "lein": "",
    "stack": "",
    "cabal": "",
    "dune": "",
    "gleam": "",
}

# A task runner's own word that its task failed. The last group that matched names the task.
TASK_FAILED = (
    r"g?make(?:\[\d+\])?: \*\*\* \[(?:.*: )?(.+)\] Error \d+.*|\[(\S+)\] ERROR task failed"
    r"|error: Recipe `(\S+)` failed.*|task: Failed to run task \"(\S+)\".*"
    r"|npm (?:error|ERR!) Lifecycle script `(\S+)` failed.*|error: script \"(\S+)\" exited with code.*"
    r"|npm ERR! (?:Test failed|code ELIFECYCLE).*|\s?ELIFECYCLE\s.*|\s?ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL.*"
    r"|error Command failed with exit code.*| +\S+: FAIL code \d+.*|nox > Session \S+ failed.*"
    r"| ?ERROR +run failed: .*|rake aborted!| *>? *NX +(?:Running|Ran) targets? .* failed$"
)
# Make goes on after an error, and returns 0. The group names the task.
ERROR_IGNORED = r"g?make(?:\[\d+\])?: \[(?:.*: )?(.+)\] Error \d+ \(ignored\)"
# The task's own command, as its runner prints it, throws an exit code away.
CODE_DROPPED = r"(?:> |\$ ).*(?:\|\| *(?:true|:|exit 0|echo [^;&|]*)|; *(?:true|exit 0))$"
# The task runner found nothing to start.
NO_TASK = (
    r"No projects matched the filters.*|None of the selected packages has a .*|No tasks were executed as part.*"
    r"| *>? *NX +No (?:tasks were|projects with .* were) run.*|nox > Session \S+ skipped.*| +\S+: SKIP \(.*"
)
TASK_IDLE = (
    r"g?make(?:\[\d+\])?: (?:Nothing to be done for .*|.* is up to date\.)|task: Task .* is up to date"
    r"|(?:Error: )?[Nn]o tests?(?: (?:specified|yet|configured|defined|found))?\W*$"
)
# The check never started. Read only when nothing shows that it did.
NOT_STARTED = (
    r".*: (?:command )?not found$|.*command not found: .*|\S*python[\d.]*: No module named .*"
    r"|\S*sh: (?:line \d+: )?\S+: (?:No such file or directory|Permission denied)$"
    r"|(?:timeout|env): .*No such file or directory$|g?make: \S+: No such file or directory"
    r"|g?make: \*\*\* No (?:rule to make target|targets specified).*|.*[Mm]issing script: .*"
    r"|npm (?:error|ERR!) (?:could not determine executable|code ENOENT|npx canceled).*"
    r"|error: (?:Failed to spawn|no such (?:sub)?command|unexpected argument|unrecognized subcommand"
    r"|Justfile does not contain).*"
    r"|.*ERROR no tasks? .*|task: Task .* does not exist|error Command .* not found\."
    r"|.*error: unrecognized arguments.*"
    r"|(?:[Ee]rror: |CACError: )?(?:[Uu]nknown|[Ii]nvalid) (?:flag|option).*"
    r"|node: bad option.*|Cannot connect to the Docker daemon.*|service \".*\" is not running.*"
    r"|Error: no test specified|Error response from daemon: .*"
)

# pnpm and Vitest name the directory that they run in.
TASK_DIRECTORY = r"> \S+@\S* \S+ (\S+)$| RUN +v[\d.]+ (\S+)$"
# An `echo` that a task runner is about to run.
TASK_SAYS = r"(?:> |\$ |\+ )?(echo .+)"
# A task runner names the command that it is about to run; make prints it bare.
TASK_ECHO = (
    r"(?:\[\S+\] \$ |task: \[\S+\] |> |\$ |\+ |\S+: commands\[\d+\]> |nox > )(.+)"
    r"|((?:go|cargo|pytest|python3?|uv|bun|deno|mix) .+)"
)
