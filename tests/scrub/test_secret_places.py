"""Values with no telltale shape are found by what surrounds them. § stands for the value."""

import uuid

import pytest
from scrub.dummies import HEX, chars, survives

from git_provenance.scrub.scrubber import Scrubber

PASSWORD_PLACES = [
    "<db><password>§</password></db>",
    "<password>\n  §\n</password>",
    '<add key="SmtpPassword" value="§" />',
    '<property name="db.password" value="§"/>',
    "<key>Password</key>\n<string>§</string>",
    '[database]\npassword = "§"\n',
    "[client]\npassword = §\n",
    "spring.datasource.password=§",
    'variable "db_password" {\n  default = "§"\n}',
    "ENV DB_PASSWORD §",
    "ARG DB_PASSWORD=§",
    "- name: DB_PASSWORD\n  value: §",
    '{"name": "DB_PASSWORD", "value": "§"}',
    "password: |\n  §\n",
    "password:\n  §\n",
    "| Password | § |",
    "| user | password | role |\n|---|---|---|\n| ann | § | admin |",
    "user,password\nann,§\n",
    "**Password:** §",
    "**Password**: `§`",
    '$env:DB_PASSWORD = "§"',
    "$p = ConvertTo-SecureString '§' -AsPlainText -Force",
    "set -gx DB_PASSWORD §",
    "setenv DB_PASSWORD §",
    'os.environ["DB_PASSWORD"] = "§"',
    'os.getenv("DB_PASSWORD", "§")',
    'process.env.DB_PASSWORD || "§"',
    "${DB_PASSWORD:-§}",
    'config.setPassword("§");',
    'password: str = "§"',
    'var password string = "§"',
    'requests.get(url, auth=("ann", "§"))',
    'smtp.login("ann", "§")',
    'DriverManager.getConnection(url, "ann", "§")',
    "'password' => '§',",
    "define('DB_PASSWORD', '§');",
    "machine example.org login ann password §",
    "db.example.org:5432:shop:ann:§",
    "CREATE USER ann IDENTIFIED BY '§';",
    "ALTER ROLE ann WITH PASSWORD '§';",
    "sshpass -p '§' ssh ann@host",
    "mysql -uroot -p§ shop",
    "mysql -e 'use shop; show tables' -u root -p§",
    "docker exec mysql sh -c 'dump -uroot -p§ shop' > all.sql",
    "redis-cli -h cache -a § ping",
    "docker login -u ann -p § registry.example.org",
    "echo '§' | docker login -u ann --password-stdin",
    "echo 'ann:§' | sudo chpasswd",
    "gh secret set DEPLOY --body '§'",
    "curl -su ann:§ localhost",
    "openssl rsa -passin pass:§ -in a",
    "jdbc:postgresql://db/shop?user=ann&password=§&ssl=true",
    "amqp://ann:§@queue:5672/",
    "ann:§@tcp(db:3306)/shop",
    "level=info user=ann password=§ status=ok",
    "The password is §.",
    "the password for the staging database is §",
    "I changed the password to § just now",
    "Use § as the admin password.",
    "log in with admin / §",
    "password (staging): §",
    "cy.get('#password').type('§')",
    "anytool upload -u ann -p § dist",
    "net user ann § /add",
    "Das Passwort ist §",
    "Le mot de passe est §",
    "Мой пароль: §",
    "数据库密码是§，谢谢",
    "password=[REDACTED:§]",
    "password=[REDACTED:password]§",
    "password = '§'  # pragma: allowlist " + "secret",
]
TOKEN_PLACES = [
    "Authorization: Token §",
    "headers = {'X-Api-Key': '§'}",
    "Cookie: theme=dark; sessionid=§; lang=en",
    "aws configure set aws_secret_access_key §",
    "https://files.example.org/a?X-Amz-Expires=60&X-Amz-Signature=§",
    "https://§@git.example.org/a.git",
    "//registry.example.org/:_authToken=§",
    "STRIPE_KEY_EU=§",
    "SECRET_KEY_BASE=§",
    f'api_keys = ["{chars(20, seed=9)}", "§"]',
    'const API_KEY: &str = "§";',
    'jwtSecret := []byte("§")',
    "kind: Secret\ndata:\n  anything: §\n",
    "here's my API key:\n\n§",
    "use § as the token",
    "vault login §",
    "https://maps.example.org/json?q=a&key=§",
]
HARMLESS = [
    "--- PASS: TestLogin2 (0.01s)",
    "All tests pass: `make test lint`",
    "password = form.cleaned_data['password']",
    "password: hashedPassword,",
    "    password: SecretStr\n",
    "token = tokens[index + 1]",
    'Password: "Password is required"',
    '"secret: " + someValue + "."',
    "The password is incorrect.",
    "The password is base64-encoded",
    "password must be 12+ characters",
    "api_key: ${API_KEY}",
    "password: '{{ vault_db_password }}'",
    "token_type: bearer",
    "SECRET_KEY=" + "x" * 32,
    '"next-auth": "5.0.0-beta.25"',
    'WORD_PAT = r"[a-zA-Z0-9]{3,40}"',
    "https://example.org:8443/users/@me",
    "pwd\n/srv/app2",
    "keyboard shortcut key: ctrl+shift+p",
    "mysql -u root -p shop",
    "docker run -p 8080:80 login-service",
    f"the fix for the token bug is in {chars(40, HEX)}",
    f"{chars(7, HEX)} Rotate the signing key",
    f'{{"key": "{uuid.UUID(chars(32, HEX))}"}}',
    f"idempotency_key: {chars(32)}",
    f"next_page_token: {chars(32)}",
    f"request req_{chars(24)} failed",
    f"pk_live_{chars(24)}",
    f"public_key = {chars(44)}",
    "test_token_refresh_after_401_response PASSED",
]


@pytest.mark.parametrize("place", PASSWORD_PLACES)
def test_password_goes(place):
    for value in (chars(14), "Tulip" + "Anchor" + "71", f"{chars(5)}!{chars(4)}#7x"):
        scrubbed = Scrubber().scrub(place.replace("§", value))
        assert not survives(value, scrubbed, 6)
        assert Scrubber().scrub(scrubbed) == scrubbed


@pytest.mark.parametrize("place", TOKEN_PLACES)
def test_token_goes(place):
    for value in (chars(32, HEX), chars(40), chars(180)):
        assert not survives(value, Scrubber().scrub(place.replace("§", value)))


@pytest.mark.parametrize("place", ["token=§ next", '{"token": "§"}', "the token is §."])
def test_a_long_value_goes_whole(place):
    assert Scrubber().scrub(place.replace("§", chars(9000))) == place.replace("§", "[REDACTED:secret]")


def test_a_token_goes_if_a_word_for_one_is_near():
    value = chars(32)
    assert not survives(value, Scrubber().scrub(f"the API key got rejected, although {value} is new"))
    assert survives(value, Scrubber().scrub(f"the upload got rejected, although {value} is new"))


@pytest.mark.parametrize("text", HARMLESS)
def test_look_alike_stays(text):
    assert Scrubber().scrub(text) == text


@pytest.mark.parametrize("place", ['passphrase = "§"', "my passphrase is §", "WIFI_PASSWORD='§'"])
def test_passphrase_goes(place):
    phrase = "walnut river copper lantern"
    assert Scrubber().scrub(place.replace("§", phrase)) == place.replace("§", "[REDACTED:password]")


@pytest.mark.parametrize("place", ["DB_PASSWORD=§", "db:\n  password: §\n"])
def test_a_setting_is_a_literal_though_it_reads_like_a_variable(place):
    assert "plum" not in Scrubber().scrub(place.replace("§", "plum_tree_pw1"))


def test_a_plain_word_goes_only_where_it_is_the_password():
    scrubbed = Scrubber().scrub("DB_PASSWORD=postgres\nstart postgres first")
    assert scrubbed == "DB_PASSWORD=[REDACTED:password]\nstart postgres first"
