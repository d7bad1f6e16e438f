"""Which policy holds: both spellings of the file, sparse and bare clones, and the default branch's."""

import pytest
from harness import Claude, Shop

from git_provenance.core.settings import SettingsError
from git_provenance.git.repository import Repo
from git_provenance.git.settings_file import load_committed_settings, load_settings

SHOP = "secrets:\n  key: 'SHOP-\\d{6}'\n"
STORE = "secrets:\n  key: 'STORE-\\d{6}'\n"
BROKEN = "secrets:\n  key: 'SHOP-('\n"


def policy(shop):
    return load_settings(Repo.discover(shop.path))


def patterns(shop):
    return {pattern.partition("-")[0] for pattern in policy(shop).secrets.values()}


def commit_policy(shop, text, name=".provenance.yml"):
    shop.write(name, text)
    shop.commit_all()


def clone_of(shop, *options):
    shop.git("clone", "-q", *options, shop.path.as_uri(), "../copy")
    return Shop(shop.path.parent / "copy")


def test_both_spellings_count_together(shop):
    shop.write(".provenance.yaml", STORE + "layers: [intent, process]\nchecks: {test: b}\naudit: {records: all}\nx: 1")
    assert patterns(shop) == {"STORE"}
    commit_policy(shop, SHOP + "layers: [process, reasoning]\nchecks: {test: a}\ngate: [tests]\n")
    for both in (policy(shop), load_committed_settings(Repo.discover(shop.path), "HEAD")):
        assert both.secrets == {"key": r"SHOP-\d{6}", "key 2": r"STORE-\d{6}"}
        assert (both.layers, both.checks, both.gate) == (("process",), {"test": ["a", "b"]}, ("tests",))
        assert both.audit.records == "all" and both.warnings[0].startswith(".provenance.yaml: ignoring")
    shop.write(".provenance.yaml", BROKEN)
    with pytest.raises(SettingsError, match=r"^\.provenance\.yaml: `secrets\.key`"):
        policy(shop)


def test_a_link_is_followed_and_a_dangling_one_is_a_bad_policy(shop):
    shop.git("branch", "old")
    (shop.path / ".provenance.yml").symlink_to("team/policy.yml")
    with pytest.raises(SettingsError, match="link to a file that is not there"):
        policy(shop)
    commit_policy(shop, SHOP, "team/policy.yml")
    shop.git("sparse-checkout", "set", "--cone", "src")
    assert patterns(shop) == {"SHOP"}
    shop.git("checkout", "-q", "old")
    assert patterns(shop) == {"SHOP"}


def test_a_sparse_checkout_and_a_bare_clone_have_the_policy_of_head(shop):
    shop.git("checkout", "-qb", "topic")
    commit_policy(shop, SHOP + "gate: [tests]\n")
    shop.git("sparse-checkout", "set", "--no-cone", "/src/")
    for each in (shop, clone_of(shop, "--bare")):
        assert patterns(each) == {"SHOP"} and policy(each).gate == ("tests",)


@pytest.mark.parametrize("where", ["old", "old^0"])
def test_an_older_branch_records_under_the_default_branch_s_patterns_and_layers(hooked, where):
    hooked.git("branch", "old")
    commit_policy(hooked, SHOP + "layers: [intent]\ngate: [tests]\n")
    hooked.git("checkout", "-q", where)
    session = Claude(hooked)
    session.add_tax()
    session.prompt("Also add a discount for the account SHOP-481516")
    session.add_discount()
    hooked.commit_all(env=session.env)
    assert "[REDACTED:key]" in str(hooked.record()["intent"])
    assert not hooked.record().keys() & {"process", "gate"}
    assert "481516" not in str(hooked.everything_stored())


def test_the_default_branch_is_the_one_that_the_remote_names(shop):
    shop.git("checkout", "-qb", "production")
    commit_policy(shop, SHOP)
    copy = clone_of(shop)
    commit_policy(copy, STORE)
    copy.git("checkout", "-q", "main")
    assert patterns(copy) == {"SHOP", "STORE"}


@pytest.mark.parametrize("old", ["layers: [process]\n", BROKEN])
def test_a_local_default_branch_that_is_behind_does_not_count(shop, old):
    commit_policy(shop, old)
    copy = clone_of(shop)
    commit_policy(shop, STORE)
    copy.git("fetch", "-q")
    copy.git("checkout", "-qb", "topic", "origin/main")
    assert patterns(copy) == {"STORE"} and "intent" in policy(copy).layers


def test_a_broken_policy_on_the_default_branch_stops_records_until_it_is_mended(shop):
    shop.git("branch", "old")
    commit_policy(shop, BROKEN)
    copy = clone_of(shop)
    copy.git("checkout", "-q", "old")
    with pytest.raises(SettingsError, match=r"^\.provenance\.yml on origin/main: `secrets\.key`"):
        policy(copy)
    copy.git("checkout", "-qb", "mend", "main")
    copy.write(".provenance.yml", SHOP)
    assert patterns(copy) == {"SHOP"}
    copy.commit_all()
    assert patterns(copy) == {"SHOP"}
    copy.git("branch", "-f", "main")
    copy.git("checkout", "-q", "old")
    assert patterns(copy) == {"SHOP"}


def test_an_error_in_another_key_on_the_default_branch_costs_nothing(shop):
    shop.git("branch", "old")
    commit_policy(shop, SHOP + "gate: [nonsense]\n")
    shop.git("checkout", "-q", "old")
    assert patterns(shop) == {"SHOP"}


def test_a_partial_clone_that_is_offline_goes_on_with_its_own_policy(shop):
    shop.git("config", "uploadpack.allowFilter", "true")
    commit_policy(shop, SHOP)
    copy = clone_of(shop, "--filter=blob:none")
    commit_policy(shop, STORE)
    copy.git("fetch", "-q")
    copy.git("remote", "set-url", "origin", str(shop.path / "gone"))
    assert patterns(copy) == {"SHOP"}
    copy.git("remote", "set-url", "origin", shop.path.as_uri())
    assert patterns(copy) == {"SHOP", "STORE"}
