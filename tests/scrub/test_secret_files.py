import pytest
from scrub.dummies import HEX, chars

from git_provenance.scrub.scrubber import Scrubber
from git_provenance.scrub.secret_file_names import is_secret_file


@pytest.mark.parametrize(
    "path",
    [
        ".env",
        "app/.env.local",
        "prod.env",
        ".envrc",
        "~/.netrc",
        ".npmrc",
        ".pypirc",
        ".pgpass",
        ".ssh/id_rsa",
        "tls.pem",
        "tls.key",
        "a.p12",
        "~/.aws/credentials",
        "kubeconfig",
        "~/.kube/config",
        "prod.tfvars",
        "a.tfstate",
        "config/secrets.yml",
        "C:\\app\\.env",
    ],
)
def test_secret_file(path):
    assert is_secret_file(path)


@pytest.mark.parametrize(
    "path",
    [
        ".env.example",
        ".env.sample",
        "secrets.py",
        "id_rsa.pub",
        "env.go",
        "docs/secrets.md",
        ".git/config",
        "key.ts",
    ],
)
def test_ordinary_file(path):
    assert not is_secret_file(path)


@pytest.mark.parametrize("number", ["", "    12\t", "  12→"])
def test_values_of_a_secret_file_are_learned_under_any_name(number):
    secrets = [chars(32, HEX), "Tulip" + "Anchor71", chars(22) + "=="]
    settings = ["true", "production", "8080", "localhost", "eu-west-1", "http://localhost:3000", "shop_dev"]
    lines = [f"V{n}={value}" for n, value in enumerate(secrets + settings)]
    one = Scrubber()
    one.learn_secret_file("".join(f"{number}{line}\r\n" for line in lines))
    assert one.scrub(" ".join(secrets + settings)).split() == ["[REDACTED:secret]"] * 3 + settings


def test_a_file_that_is_only_a_value():
    one = Scrubber()
    one.learn_secret_file(chars(32, HEX) + "\n")
    assert one.scrub(chars(32, HEX)) == "[REDACTED:secret]"
