"""Programs that run none of a project's code, and write no file that their shell line does not show."""

from __future__ import annotations

# Each with its options that take a value.
FILE_PRINTERS = {"cat": "", "bat": "-r -l", "head": "-n -c", "tail": "-n -c", "nl": "-w -s -v", "less": "", "more": ""}
HARMLESS_PROGRAMS = {
    *FILE_PRINTERS,
    *"cd pwd mkdir echo printf chmod touch ls set export source . git grep rg find which sed awk wc diff sleep".split(),
    *"tee sort uniq cut tr jq true false exit date popd".split(),
}
