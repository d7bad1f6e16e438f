"""Values in the project's secret files and in secret-named variables go, though no session has shown them."""

import os
import uuid

import pytest
from harness import Claude, Shop, random_text

from git_provenance.scrub import secret_file_search
from git_provenance.scrub.scrubber import Scrubber


def scrub(folder, text, **variables):
    return Scrubber(work_trees=[str(folder)], variables=variables).scrub(text)


def is_removed(folder, value, **variables):
    assert value in Scrubber().scrub(f"It refuses {value} today")
    return scrub(folder, f"It refuses {value} today", **variables).split(":")[0] == "It refuses [REDACTED"


@pytest.fixture
def value():
    return "3f" + uuid.uuid4().hex[:22] + "c7d1"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le"])
@pytest.mark.parametrize(
    "line",
    [
        "GATEWAY={}",
        "export PAY_SECRET='{}' # live\r\nPORT=1\r\n",
        'A="it\'s"\nPAY_TOKEN = "{}"',
        "PAY_KEY={}#old",
        "# OLD_KEY={}",
        'NOTE="never closed\nPAY_KEY={}\nB="x"',
        'BUNDLE="first line\n{}\nlast line"',
        "DATABASE_URL=postgres://shop:{}@db.example.com/shop",
        "RPC_URL=https://rpc.example.com/v2/{}",
        "DB=Server=db;User Id=sa;Password={};",
        """ACCOUNT='{{"type": "robot", "client_secret": "{}"}}'""",
        "API_KEYS=plum,{}",
    ],
)
def test_a_value_however_it_was_saved(shop, value, line, encoding):
    shop.write(".env", line.format(value).encode(encoding))
    assert is_removed(shop.path, value)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("apps/web/.env.local", "A={}"),
        ("services/pay/deploy/eu/prod.env", "A={}"),
        (".envrc", "export A={}"),
        ("worker/.dev.vars", "A={}"),
        (".npmrc", "//registry.example.com/:_authToken={}"),
        ("infra/prod.tfvars", 'gateway = "{}"'),
        ("config/master.key", "{}\n"),
        (".streamlit/secrets.toml", '[pay]\ngateway = "{}"'),
        ("config/secrets.yml", "pay:\n  gateway: {}"),
        ("credentials.json", '{{"web":{{"client_secret":"{}"}}}}'),
    ],
)
@pytest.mark.parametrize("most_entries", [2000, 3], ids=["walked", "listed by git"])
def test_the_kin_of_env(shop, value, name, text, most_entries, monkeypatch):
    monkeypatch.setattr(secret_file_search, "_MOST_ENTRIES", most_entries)
    shop.write(name, text.format(value))
    shop.write(".gitignore", name)
    if most_entries == 3:
        shop.write(os.path.join(os.path.dirname(name), "main.py"), "")
        shop.commit_all()
    assert is_removed(shop.path, value)


@pytest.mark.parametrize("name", [".env.example", "app/.env.sample", "node_modules/pay/.env", "notes.txt"])
def test_other_files_are_not_read(shop, value, name):
    shop.write(name, f"PAY_SECRET={value}")
    assert not is_removed(shop.path, value)


@pytest.mark.parametrize(
    "word", ["tulip42", "marmaladeboat", "the horse ate my staple", "p@ss#w0rd!", "$uperS3cret!", "739184"]
)
def test_a_password_that_a_person_chose(shop, word):
    assert is_removed(shop.path, word, DB_PASSWORD=word)
    shop.write(".env", f"DB_PASSWORD='{word}'")
    assert is_removed(shop.path, word)


def test_a_random_value_that_dashes_cut_into_short_parts(shop):
    value = "-".join(["xQ7vK", "p2ZrT9", "bW4_Jd"])
    shop.write(".env", f"GATEWAY={value}")
    assert is_removed(shop.path, value)


def test_ordinary_values_stay(shop):
    session = str(uuid.uuid4())
    lines = f"""PORT=8080 HOST=db.eu-west-1.example.com DEBUG=true NODE_ENV=development USE_AUTH=disabled
    LLM=meta-llama/Llama-3.1-8B-Instruct FAST=claude-sonnet-4-5-20250929 EMBED=text-embedding-3-small
    DB_PASSWORD=postgres JWT_SECRET=dev-secret API_KEY=your-api-key-here KEY_FILE=certs/pay2024.pem MAX_TOKENS=100000
    GOOGLE_APPLICATION_CREDENTIALS=/etc/pay/robot.json SSH_KEY=~/.ssh/id_ed25519 TZ=America/New_York PIN=123456
    API_URL=https://api.example.com/v1/chat/completions POSTGRES_USER=storefront POSTGRES_PASSWORD=storefront
    BUCKET=shop-uploads-2024 CACHE_KEY=orders-v2 SORT_KEY=created_at GIT_AUTHOR_NAME=Annabelle TYPE=m5.2xlarge
    TOKENIZER=cl100k_base BIG=Qwen2-72B-Instruct-AWQ
    AUTH_METHOD=client_credentials ALGORITHM=HS256 SSH_AUTH_SOCK=/tmp/ssh-Xk3v9QpLm2Za/agent.7
    PRIVATE_KEY=keys/signing SSH_ASKPASS=ksshaskpass NEXT_AUTH=credentials OPENAI_API_KEY=ollama
    CLAUDE_CODE_SESSION_ID={session} AGENT_SESSION_KEY={session} HOOK_TOKEN={session}""".split()
    shop.write(".env", "\n".join(lines))
    variables = dict(line.split("=") for line in lines if "POSTGRES" not in line)
    text = " and ".join(line.partition("=")[2] for line in lines)
    assert scrub(shop.path, text, **variables) == text


def test_a_named_pipe_a_folder_and_a_dangling_link_are_passed_over(shop, value):
    os.mkfifo(shop.path / ".env")
    (shop.path / ".env.local").symlink_to(".env")
    (shop.path / ".env.old").symlink_to("gone")
    (shop.path / ".env.d").mkdir()
    (shop.path / ".env.prod").symlink_to(shop.write("../vault", f"A={value}"))
    assert is_removed(shop.path, value)


def test_a_commit_from_a_linked_work_tree_stores_neither_files_nor_variables(hooked, value):
    other = random_text(24)
    hooked.write(".git/info/exclude", ".env")
    hooked.write("api/.env", f"PORT=8080\nGATEWAY={value}\n")
    hooked.git("worktree", "add", "-q", "../linked")
    linked = Shop(hooked.path.parent / "linked")
    session = Claude(linked)
    session.prompt(f"Add a discount, as port 8080 refuses {value} and {other}")
    session.write("shop/discount.py", "def discount(total):\n    return total * 0.9\n")
    linked.commit_all(env=session.env | {"PAY_TOKEN": other})
    assert "port 8080 refuses [REDACTED:secret] and [REDACTED:secret]" in linked.record()["intent"]["goal"]["text"]
    assert value not in hooked.everything_stored() and other not in hooked.everything_stored()
