"""`commit` and `amend`: git's behaviour is kept, and the record is added."""

import json
import shutil

import pytest
import yaml
from harness import CART, DISCOUNT, PASSED, TAX, Claude, Codex, Shop


@pytest.mark.parametrize(("agent", "trailer"), [(Claude, "Claude Code (claude-test)"), (Codex, "Codex (gpt-test)")])
def test_commit_stores_all_four_layers_and_adds_trailers(shop, agent, trailer):
    session = agent(shop)
    session.bash("cat shop/cart.py", CART)
    record = shop.capture(session.add_tax().id, message="Add tax")

    assert record["session"]["id"] == session.id
    assert record["session"]["matched_by"] == "explicit"
    assert record["captured"]["commit"] == shop.head
    assert record["captured"]["tree"] == shop.git("rev-parse", "HEAD^{tree}")
    patch = shop.git("show", "HEAD") + "\n"
    assert record["captured"]["patch_id"] == shop.git("patch-id", "--stable", stdin=patch).split()[0]
    assert record["intent"]["goal"]["text"] == "Add sales tax of 20% to the order total"
    assert "because rounding each item loses cents" in record["reasoning"][0]["text"]
    assert record["verification"]["status"] == "passed"
    assert record["verification"]["checks"][0]["evidence"] == "3 passed in 0.02s"
    assert (record["process"]["files_read"], record["process"]["files_written"]) == (["shop/cart.py"], ["shop/tax.py"])
    assert (record["lines"]["added"], record["lines"]["by_agent"]) == (3, 3)
    assert record["lines"]["files"]["shop/tax.py"][0]["lines"] == "1-5"
    assert yaml.safe_load(shop.note()) == record
    assert shop.trailers() == [
        f"Agent: {trailer}",
        "Session-Duration: 0m",
        "Files-Read: 1",
        "Files-Written: 1",
        f"Provenance-Id: {record['id']}",
    ]
    source = session.path.read_text().split("\n")
    assert record["intent"]["goal"]["text"] in source[record["intent"]["goal"]["at"] - 1]


@pytest.fixture(params=["without init", "after init"])
def either(request, shop):
    if request.param == "after init":
        shop.run("init")
    return shop


def test_dash_a_and_paths_decide_what_is_recorded(either):
    shop, session = either, Claude(either)
    session.prompt("Ignore negative prices, and say so in the README")
    session.edit("shop/cart.py", "sum(prices)", "sum(p for p in prices if p > 0)")
    session.edit("README.md", "# Shop\n", "# Shop\nNegative prices are ignored.\n")

    shop.run("commit", session.id[:6], "-m", "Code", "--", "cart.py", cwd="shop")
    assert list(shop.record()["lines"]["files"]) == ["shop/cart.py"]
    shop.run("commit", "-am", "Docs")
    assert list(shop.record()["lines"]["files"]) == ["README.md"]
    assert sum(line.startswith("Provenance-Id") for line in shop.trailers()) == 1


@pytest.mark.parametrize(
    ("args", "body", "theirs"),
    [
        (["-F", "-"], "From stdin\n\nabove\n---\nbelow", []),
        (["-m", "#12 is fixed"], "#12 is fixed", []),
        (["-m", "fix: it"], "fix: it", []),
        (["-m", "--session", "-m", "-h"], "--session\n\n-h", []),
        (["-sm", "Signed"], "Signed", ["Signed-off-by: Dev <dev@example.com>"]),
        (["-m", "Mine", "--trailer", "Agent: me"], "Mine", ["Agent: me"]),
        (["--no-verify", "--message=Unchecked"], "Unchecked", []),
    ],
)
def test_the_message_survives(shop, args, body, theirs):
    session = Claude(shop).add_tax()
    shop.git("add", "-A")
    shop.run("commit", session.id, *args, stdin=body)

    assert shop.git("log", "-1", "--format=%B").startswith(body + "\n\n")
    assert shop.trailers()[: len(theirs) + 1] == [*theirs, "Agent: Claude Code (claude-test)"]


@pytest.mark.skipif(not shutil.which("ssh-keygen"), reason="needs ssh-keygen")
def test_a_signed_commit_verifies(shop, tmp_path):
    shop.call("ssh-keygen", "-qt", "ed25519", "-N", "", "-f", tmp_path / "key")
    (tmp_path / "signers").write_text("dev@example.com " + (tmp_path / "key.pub").read_text())
    for name, value in {"gpg.format": "ssh", "user.signingKey": "key", "gpg.ssh.allowedSignersFile": "signers"}.items():
        shop.git("config", name, value if value == "ssh" else tmp_path / value)

    record = shop.capture(Claude(shop).add_tax().id, "-S")

    assert shop.git("log", "-1", "--format=%G?") == "G"
    assert f"Provenance-Id: {record['id']}" in shop.trailers()


@pytest.fixture(params=["wrapper", "hooks"])
def commit(request, shop):
    """Commits an agent's staged work, one way or the other."""
    session = Claude(shop).add_tax()
    shop.git("add", "-A")
    if request.param == "hooks":
        shop.run("init")
    command = ("commit",) if request.param == "hooks" else ("provenance", "commit", session.id)
    return lambda *args, **options: shop.call("git", *command, *args, **options)


TYPE = '{ printf "Typed subject"; cat "$1"; } > "$1.new"; mv "$1.new" "$1"'


@pytest.mark.parametrize("setting", ["x.y=z", "commit.verbose=1", "core.commentChar=;", "commit.cleanup=scissors"])
def test_trailers_follow_a_message_typed_in_the_editor(shop, commit, setting):
    shop.git("config", *setting.split("="))
    commit(env=shop.editor(TYPE))

    assert shop.git("log", "-1", "--format=%B").startswith("Typed subject\n\nAgent: ")
    assert shop.trailers()[-1] == f"Provenance-Id: {shop.record()['id']}"


@pytest.mark.parametrize("how", ["quit", "quit -v", "quit -s", "error", "empty", "template", "hook", "dry run"])
def test_an_aborted_commit_stays_aborted_and_leaves_no_record(shop, commit, how, tmp_path):
    before = shop.head
    (tmp_path / "template").write_text("Why:\n# explain\n")
    if how == "hook":
        shop.write(".git/hooks/pre-commit", "#!/bin/sh\nexit 1\n", executable=True)
    args = {
        "empty": ["-m", ""],
        "template": ["-t", tmp_path / "template"],
        "hook": ["-m", "x"],
        "dry run": ["--dry-run"],
    }

    editor = shop.editor("exit 1" if how == "error" else ":")
    commit(*args.get(how, how.split()[1:]), env=editor, status=0 if how == "dry run" else 1)

    assert shop.head == before
    shop.git("commit", "-nqm", "By hand after all", env={"PROVENANCE": "0"})
    assert (shop.records(), shop.trailers(), shop.git("for-each-ref", "refs/notes")) == ([], [], "")


def test_an_editor_with_no_verify_still_gets_its_record(shop, commit):
    commit("--no-verify", env=shop.editor(TYPE))
    assert shop.record()["lines"]["by_agent"] == 3


def test_provenance_0_skips_the_commit(shop, commit):
    commit("-m", "Off the record", env={"PROVENANCE": "0"})
    assert (shop.git("log", "-1", "--format=%B"), shop.records()) == ("Off the record", [])


def test_git_s_status_is_passed_on(shop):
    assert "unknown option" in shop.run("commit", Claude(shop).add_tax().id, "--nonsense", status=129).stderr


def test_the_repository_s_hooks_run_as_they_would(shop):
    log = 'echo "$(basename "$0") [$(git config core.hooksPath)] [$(git config my.flag)] $(cat)" >> .git/log'
    names = ["pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "post-rewrite"]
    for name in names:
        shop.write(f".git/hooks/{name}", f"#!/bin/sh\n{log}\n", executable=True)
    session, before = Claude(shop).add_tax(), shop.head
    shop.git("add", "-A")

    shop.git("-c", "my.flag=it's on", "provenance", "amend", session.id, "-m", "Add tax")

    lines = [f"{name} [] [it's on] " for name in names]
    assert (shop.path / ".git/log").read_text().splitlines() == [*lines[:4], f"{lines[4]}{before} {shop.head}"]


def test_the_wrapper_works_where_hooks_are_switched_off(shop):
    off = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": "core.hooksPath", "GIT_CONFIG_VALUE_0": ""}
    shop.write("pre-commit", "#!/bin/sh\nexit 1\n", executable=True)
    assert shop.capture(Claude(shop).add_tax().id, env=off)["lines"]["by_agent"] == 3


@pytest.mark.parametrize(
    ("name", "complaint"), [("abcdef12", "ambiguous"), ("abc", "too short"), ("abcdeg12-0", "no session")]
)
def test_an_unclear_session_stops_before_the_commit_and_lists_likely_ones(shop, name, complaint):
    Claude(shop, "abcdef12-0001").add_tax()
    Codex(shop, "abcdef12-0002").add_discount()
    shop.git("add", "-A")
    before = shop.head

    stderr = shop.run("commit", name, "-m", "x", status=2).stderr

    assert shop.head == before
    assert all(part in stderr for part in (complaint, "abcdef12-0001", "abcdef12-0002", "Add sales tax"))


def test_a_tracked_file_as_first_argument_shows_both_spellings(shop):
    stderr = shop.run("commit", "README.md", "-m", "x", status=2).stderr
    assert "-- README.md" in stderr and "--session README.md" in stderr


@pytest.mark.parametrize("agent", [Claude, Codex])
@pytest.mark.parametrize("how", ["file", "stdin", "pipe"])
def test_a_transcript_from_another_machine(shop, tmp_path, agent, how):
    elsewhere = Shop.create(tmp_path / "elsewhere" / "store")
    session = agent(elsewhere).add_tax()
    shop.write("shop/tax.py", TAX)
    shop.git("add", "-A")
    copy = session.path.rename(tmp_path / "export.txt")

    spelled = {"file": copy, "stdin": f"- < {copy}", "pipe": f"<(cat {copy})"}[how]
    shop.call("bash", "-c", f"git provenance commit {spelled} -F <(echo Add tax)")

    record = shop.record()
    assert (record["session"]["id"], record["verification"]["status"]) == (session.id, "passed")
    assert record["process"]["files_written"] == ["shop/tax.py"]


def test_the_first_commit_of_a_repository(tmp_path):
    (tmp_path / "new").mkdir()
    shop = Shop(tmp_path / "new")
    shop.git("init", "-q")
    Claude(shop).add_tax()
    assert shop.capture()["lines"]["by_agent"] == 3
    shop.run("amend", "-m", "Reworded")
    assert shop.record()["verification"]["status"] == "passed"


@pytest.fixture(params=["wrapper", "hooks"])
def amend(request, shop):
    if request.param == "hooks":
        shop.run("init")
    command = ("commit", "--amend") if request.param == "hooks" else ("provenance", "amend")
    return lambda *args, **options: shop.call("git", *command, *args, **options)


@pytest.mark.parametrize("args", [["-m", "Reworded"], ["--no-edit"], ["--reset-author", "-m", "Mine"], []])
def test_rewording_keeps_the_record_and_one_block_of_trailers(shop, amend, args):
    first = shop.capture(Claude(shop).add_tax().id)
    trailers = shop.trailers()

    amend(*args, env=shop.editor(TYPE))

    record = shop.record()
    assert (record["id"], record["verification"], record["lines"]) == (
        first["id"],
        first["verification"],
        first["lines"],
    )
    assert shop.trailers() == trailers
    assert shop.git("log", "-1", "--format=%B").count("Agent:") == 1


def test_deleting_the_words_of_an_amended_message_aborts(shop, amend):
    shop.capture(Claude(shop).add_tax().id, message="Add tax")
    amend(env=shop.editor('grep -v "^Add tax" "$1" > "$1.new"; mv "$1.new" "$1"'), status=1)
    assert shop.git("log", "-1", "--format=%s") == "Add tax"


def test_amending_by_hand_makes_a_pass_stale_and_moves_the_lines(shop, amend):
    shop.capture(Claude(shop).add_tax().id)
    shop.write("shop/tax.py", "import decimal\n\n" + TAX)

    amend("-a", "--no-edit")

    record = shop.record()
    assert record["verification"]["status"] == "stale"
    assert (record["lines"]["added"], record["lines"]["by_agent"]) == (4, 3)
    assert record["lines"]["files"]["shop/tax.py"][0]["lines"] == "3-7"


def test_amending_with_more_of_the_same_session_revises_its_record(shop, amend):
    session = Claude(shop).add_tax()
    first = shop.capture(session.id)
    session.add_discount().bash("pytest -q", PASSED)
    shop.git("add", "-A")

    amend("-m", "Tax and discount")

    record = shop.record()
    assert (record["id"], record["revision"], record["session"]["first"]) == (first["id"], 2, 1)
    assert record["process"]["files_written"] == ["shop/discount.py", "shop/tax.py"]
    assert record["verification"]["status"] == "passed"
    assert "Files-Written: 2" in shop.trailers()


def test_amending_with_another_session_adds_its_record(shop, amend):
    shop.capture(Claude(shop).add_tax().id)
    Codex(shop).add_discount()
    shop.git("add", "-A")

    amend("--no-edit")

    records = shop.records()
    assert [record["agent"]["name"] for record in records] == ["Claude Code", "Codex"]
    assert shop.trailers()[:2] == ["Agent: Claude Code (claude-test)", "Agent: Codex (gpt-test)"]
    assert shop.trailers()[-2:] == [f"Provenance-Id: {record['id']}" for record in records]


def test_attach_records_the_session_as_it_stood_at_the_commit(shop):
    session = Claude(shop).add_tax()
    session.commit("Add tax", env={})
    first = shop.head
    session.add_discount().bash("pytest -q", "1 failed in 0.1s", code=1)
    session.commit("Add discount", env={})

    shop.run("attach", session.id)
    shop.run("attach", session.id, first[:8])
    tip = shop.git("rev-parse", "refs/notes/provenance")
    shop.run("attach", session.id, first)

    assert shop.git("rev-parse", "refs/notes/provenance") == tip
    assert [shop.record(rev)["process"]["files_written"] for rev in (first, "HEAD")] == [
        ["shop/tax.py"],
        ["shop/discount.py"],
    ]
    assert [shop.record(rev)["verification"]["status"] for rev in (first, "HEAD")] == ["passed", "failed"]


@pytest.mark.parametrize("staged", [True, False])
def test_preview_shows_the_record_and_stores_nothing(shop, staged):
    session = Claude(shop).add_tax()
    if staged:
        shop.git("add", "-A")
    files = sorted((shop.path / ".git").rglob("*"))

    preview = json.loads(shop.run("preview", "--format", "json").stdout)

    assert sorted((shop.path / ".git").rglob("*")) == files
    record = shop.capture(session.id)
    assert preview["commit"] is None
    assert all(preview["records"][0][key] == record[key] for key in ("intent", "reasoning", "verification", "lines"))


def test_sessions_lists_this_repository_s_newest_first(shop, tmp_path):
    old, new = Codex(shop, age=60).add_discount(), Claude(shop).add_tax()
    Claude(Shop.create(tmp_path / "src" / "shop-admin")).add_tax()

    listed = json.loads(shop.run("sessions", "--format", "json").stdout)["sessions"]

    assert [(each["id"], each["uncommitted_lines"]) for each in listed] == [(new.id, 3), (old.id, 2)]
    assert "Add a percentage discount" in shop.run("sessions").stdout


@pytest.mark.parametrize(
    "block",
    [
        "Closes #12\nSigned-off-by: Dev <dev@example.com>",
        "Signed-off-by: A <a@example.com>\n[dev: fix the rounding]\nSigned-off-by: Dev <dev@example.com>",
    ],
)
def test_existing_trailers_stay_trailers(shop, block):
    session = Claude(shop).add_tax()
    shop.capture(session.id, message=f"Add tax\n\n{block}")
    assert "Signed-off-by: Dev <dev@example.com>" in shop.trailers()


def test_trailers_do_not_trip_a_commit_msg_hook(shop):
    shop.write(".git/hooks/commit-msg", "#!/bin/sh\n! grep -vqE '^(feat|fix): |^$' \"$1\"\n", executable=True)
    shop.git("commit", "--allow-empty", "-m", "feat: plain git takes this")
    shop.run("init")
    Claude(shop).add_tax().commit("feat: add tax")


def test_amend_keeps_the_id_of_a_record_that_was_not_fetched(hooked):
    hooked.write("shop/discount.py", DISCOUNT)
    hooked.commit_all("Discount\n\nAgent: Codex\nProvenance-Id: 0123456789abcdef")
    session = Claude(hooked).add_tax()
    hooked.git("add", "-A")
    hooked.git("commit", "--amend", "--no-edit", env=session.env)
    assert "Provenance-Id: 0123456789abcdef" in hooked.trailers()


def test_editor_colon_still_aborts(hooked):
    session = Claude(hooked).add_tax()
    hooked.git("add", "-A")
    hooked.git("commit", env={"GIT_EDITOR": ":", "PROVENANCE": "0"}, status=1)
    hooked.git("commit", env=session.env | {"GIT_EDITOR": ":"}, status=1)


def test_a_post_commit_hook_that_amends(shop):
    shop.write(
        ".git/hooks/post-commit",
        '#!/bin/sh\n[ -n "$IN" ] && exit 0\necho 2 > VERSION; git add VERSION; IN=1 git commit -q --amend --no-edit\n',
        executable=True,
    )
    shop.run("init")
    shop.git("add", "-A")
    session = Claude(shop).add_tax()
    assert shop.capture(session.id)


def test_preview_in_a_conflict(shop):
    shop.git("switch", "-qc", "other")
    shop.write("shop/cart.py", "A = 1\n")
    shop.commit_all()
    shop.git("switch", "-q", "main")
    shop.write("shop/cart.py", "A = 2\n")
    shop.commit_all()
    shop.git("merge", "other", status=1)
    session = Claude(shop)
    session.prompt("Resolve the conflict please")
    session.write("shop/cart.py", "A = 1 + 2\n")
    shop.run("sessions")
    shop.run("preview", session.id)


def with_message_hook(shop, script):
    shop.write(".git/hooks/commit-msg", f"#!/bin/sh\n{script}\n", executable=True)
    shop.run("init")
    shop.git("add", "-A")


def test_a_record_is_stored_after_the_repositorys_own_message_hook(shop):
    session = Claude(shop).add_tax()
    with_message_hook(shop, "true")
    assert shop.call("git", "commit", "-m", "Add tax", env=session.env).stderr == ""
    assert session.id in shop.note()


def test_a_refused_commit_does_not_mislead_the_next(shop):
    session = Claude(shop).add_tax()
    with_message_hook(shop, 'grep -q TICKET "$1"')
    shop.call("git", "commit", "-m", "Add tax", env=session.env, status=1)
    session.add_discount().commit("TICKET-1 Add tax and a discount")
    assert shop.record()["lines"]["by_agent"] == 5
