"""Nothing reaches the disk or the screen unscrubbed."""

import sys
from pathlib import Path

import pytest
from harness import PASSED, TAX, Claude, Codex, github_token, random_text


def assert_nowhere(shop, *secrets):
    shown = shop.run("show", "--transcript").stdout + shop.run("sessions").stdout + shop.git("log", "--format=%B")
    everything = shop.everything_stored() + shown
    for secret in secrets:
        assert not any(secret[n : n + 10] in everything for n in range(max(1, len(secret) - 9)))


@pytest.mark.parametrize("agent", [Claude, Codex])
def test_a_secret_is_removed_wherever_it_is(shop, agent):
    token, session = github_token(), agent(shop)
    session.prompt(f"Add sales tax; fetch the rate with {token}  # pragma: allowlist secret")
    session.say(f"I'll use {token} instead of a password, because the API refuses passwords.")
    session.write("shop/tax.py", TAX + f"KEY = '{token}'\n")
    session.bash(f"pytest -q --key {token}", f"using \x1b[1m{token}\x1b[0m\n{PASSED}")

    record = shop.capture(session.id)

    assert "[REDACTED:GitHub token]" in record["intent"]["goal"]["text"]
    assert (record["redactions"], record["lines"]["by_agent"]) == ({"GitHub token": 1}, 4)
    assert_nowhere(shop, token[4:])


@pytest.mark.parametrize("where", ["an earlier commit", "a file read", "the editor's selection", "another repository"])
def test_a_secret_found_once_is_removed_where_nothing_marks_it(shop, where):
    password, session = random_text(16), Claude(shop)
    line = f"DB_PASSWORD={password}"
    if where == "an earlier commit":
        session.bash("printenv", line)
        shop.capture(session.add_discount().id)
    elif where == "a file read":
        session.tool("Read", {"file_path": "/etc/shop.conf"}, line)
    elif where == "another repository":
        session.bash("cd /srv/other && printenv", line)
    else:
        session.prompt(f"<ide_selection>{line}</ide_selection>")
    session.prompt(f"Add sales tax, and try {password} again")
    session.write("shop/tax.py", TAX)

    shop.capture(session.id)

    assert_nowhere(shop, password)


def test_scrubbing_comes_before_cutting(shop):
    session, tokens = Claude(shop), []
    for length in range(440, 490, 7):
        tokens.append(github_token())
        session.prompt("Add the tax. " + "ab " * (length // 3) + tokens[-1])
        session.bash("env", "x" * length + f" {tokens[-1]} " + "y" * 5000)
    session.write("shop/tax.py", TAX)
    shop.capture(session.id)
    assert_nowhere(shop, *(token[4:] for token in tokens))


ENV = "SHOP_FLAVOUR=plain-looking-value\n"


@pytest.mark.parametrize(
    "touch",
    [
        lambda s: s.read(".env"),
        lambda s: s.write(".env", ENV),
        lambda s: s.bash("cat .env | sort", ENV),
        lambda s: s.bash("python -c \"print(open('.env').read())\"", ENV),
        lambda s: s.bash(f"cat > .env <<EOF\n{ENV}EOF"),
        lambda s: s.bash(f"echo {ENV.strip()} >> .env"),
        lambda s: s.bash("grep -rn SHOP .", f"./.env:1:{ENV}"),
        lambda s: s.bash("git diff", f"diff --git a/.env b/.env\n--- a/.env\n+++ b/.env\n@@ -0,0 +1 @@\n+{ENV}"),
        lambda s: s.tool("mcp__files__write", {"path": ".env", "content": ENV}),
    ],
)
def test_the_content_of_a_secret_file_is_never_stored(shop, touch):
    shop.write(".env", ENV)
    session = Claude(shop).add_tax()
    touch(session)
    shop.capture(session.id)
    assert_nowhere(shop, "plain-looking-value")


def test_tests_that_load_a_secret_file_are_still_evidence(shop):
    session = Claude(shop).add_discount()
    session.bash("uv run --env-file .env pytest -q", PASSED)
    assert shop.capture(session.id)["verification"]["status"] == "passed"


def test_bodies_of_files_read_home_directories_and_addresses_are_not_kept(shop):
    shop.write("notes.txt", "an unremarkable body\n")
    shop.commit_all()
    session = Claude(shop)
    session.prompt(f"Add the tax from {Path.home()}/rates.csv to {shop.path}/shop/tax.py and tell ann@shop.example")
    session.read("notes.txt")
    session.bash("cat notes.txt", "an unremarkable body\n")
    session.bash("git show HEAD:notes.txt", "an unremarkable body\n")
    session.write("shop/tax.py", TAX)

    record = shop.capture(session.id)

    assert record["intent"]["goal"]["text"] == "Add the tax from ~/rates.csv to shop/tax.py and tell [REDACTED:email]"
    assert_nowhere(shop, "unremarkable", "ann@shop.example")
    assert str(Path.home()) not in shop.everything_stored()


def test_the_team_s_patterns_and_layers(shop):
    shop.write(".provenance.yml", "layers: [intent]\nsecrets:\n\u00a0 ticket:\u00a0'TKT-[0-9]{6}'\n")
    session = Claude(shop)
    session.prompt("Add the tax that TKT-123456 asks for")
    session.write("shop/tax.py", TAX)

    record = shop.capture(session.id)

    assert record["intent"]["goal"]["text"] == "Add the tax that [REDACTED:ticket] asks for"
    assert not {"process", "reasoning", "verification"} & record.keys()
    assert shop.run("scrub", stdin="See TKT-123456\r\n").stdout == "See [REDACTED:ticket]\r\n"


def test_if_scrubbing_fails_the_commit_stands_and_nothing_is_stored(shop):
    broken = (
        "from git_provenance.scrub.scrubber import Scrubber\nfrom git_provenance.__main__ import main\n"
        "def fail(self, text): raise OSError(5, 'Broken')\nScrubber.scrub = fail\nmain()"
    )
    session = Claude(shop).add_tax()
    shop.git("add", "-A")

    done = shop.call(sys.executable, "-c", broken, "commit", session.id, "-m", "Add tax")

    assert "git provenance attach" in done.stderr
    assert shop.git("log", "-1", "--format=%B") == "Add tax"
    logged = shop.everything_stored().splitlines()
    assert logged and all(line.endswith("is withheld, since it cannot be scrubbed: OSError.") for line in logged)


def test_trailers_hold_no_transcript_text(shop):
    header = '{"provenance_transcript": 1, "agent": "Bot\\nSigned-off-by: Boss", "model": "m)\\u001b[2J"}\n'
    shop.write("a.txt", "a\n")
    shop.capture("-", stdin=header + '{"type": "prompt", "text": "Add a file"}\n')
    assert [line.partition(":")[0] for line in shop.trailers()] == [
        "Agent",
        "Session-Duration",
        "Files-Read",
        "Files-Written",
        "Provenance-Id",
    ]
    assert "\x1b" not in shop.git("log", "-1", "--format=%B")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "latin-1"])
def test_the_scrub_command_outside_a_repository(shop, tmp_path, encoding):
    done = shop.run("scrub", stdin=f"café {github_token()}\n".encode(encoding), cwd=tmp_path)
    assert done.stdout.startswith("caf") and done.stdout.endswith(" [REDACTED:GitHub token]\n")


def env_value():
    """Secret only because of the file that it is in."""
    return "Wx" + random_text(9)


@pytest.mark.parametrize(
    "line",
    [
        "{ echo 'SHOP_MERCHANT=@V'; echo 'DEBUG=1'; } > .env",
        "python3 - <<'EOF'\nfrom pathlib import Path\nPath('.env').write_text('SHOP_MERCHANT=@V\\n')\nEOF",
        "perl -pi -e 's/^SHOP_MERCHANT=.*/SHOP_MERCHANT=@V/' .env",
        "sed -E -i 's/^SHOP_MERCHANT=.*/SHOP_MERCHANT=@V/' .env",
        "sed -Ei 's/^SHOP_MERCHANT=.*/SHOP_MERCHANT=@V/' .env",
        "docker compose exec app sh -c 'echo SHOP_MERCHANT=@V >> .env'",
        "bash -c 'echo SHOP_MERCHANT=@V >> .env'",
        "cat <<EOF | tee .env\nSHOP_MERCHANT=@V\nEOF",
    ],
)
def test_what_a_command_writes_to_env_is_not_stored(shop, line):
    secret, session = env_value(), Claude(shop).add_tax()
    session.bash(line.replace("@V", secret))
    shop.capture(session.id)
    assert secret not in shop.everything_stored()


@pytest.mark.parametrize(
    "line",
    [
        "grep -v '^#' .env*",
        "grep -h SHOP .env*",
        "grep -rh SHOP_ --include='.env*' .",
        "find . -name '.env*' -exec cat {} +",
        "ls -a | grep env | xargs cat",
        "set -a; source .env; env | grep SHOP",
        "source .env && echo $SHOP_MERCHANT",
    ],
)
def test_what_a_command_prints_of_env_is_not_stored(shop, line):
    secret, session = env_value(), Claude(shop).add_tax()
    session.bash(line, f"{secret}\n" if "echo" in line else f"SHOP_MERCHANT={secret}\n")
    shop.capture(session.id)
    assert secret not in shop.everything_stored()


@pytest.mark.parametrize(
    "line",
    [
        "cat .env",
        "cat .env*",
        "diff .env .env.example",
        "git show HEAD:.env",
        "docker compose exec app cat .env",
        "python -c \"print(open('.env').read())\"",
        "jq -r . secrets.json",
        "!cat .env",
    ],
)
def test_a_value_seen_in_env_is_removed_from_the_note(shop, line):
    secret, session = env_value(), Claude(shop)
    session.prompt("Add sales tax of 20% to the order total")
    if line.startswith("!"):
        session.prompt(f"<bash-input>{line[1:]}</bash-input>")
        session.prompt(f"<bash-stdout>SHOP_MERCHANT={secret}</bash-stdout><bash-stderr></bash-stderr>")
    else:
        session.bash(line, f"SHOP_MERCHANT={secret}\n")
    session.write("shop/tax.py", TAX)
    session.bash(f"pytest -q --merchant {secret}", PASSED)
    shop.capture(session.id)
    assert secret not in shop.note()


@pytest.mark.parametrize(
    "arguments",
    [
        lambda body: {"path": "/srv/My Shop/.env", "content": body},
        lambda body: {"files": [{"path": ".env", "content": body}]},
    ],
    ids=["space", "nested"],
)
def test_env_written_by_another_tool_is_not_stored(shop, arguments):
    secret, session = env_value(), Claude(shop).add_tax()
    session.tool("mcp__files__write", arguments(f"SHOP_MERCHANT={secret}\n"))
    shop.capture(session.id)
    assert secret not in shop.everything_stored()
