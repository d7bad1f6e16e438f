"""Ways in which a secret passes through a session, and harmless twins. Each `@mark@` becomes a dummy value."""

import re
import string

from scrub.dummies import HEX, chars

from git_provenance.agents.json_values import arguments_text
from git_provenance.core.session import Event


def run(line, output=""):
    return [("command", "", line, output)]


def tool(name, output="", /, **arguments):
    return [("tool", name, arguments_text(arguments), output)]


def write(path, text):
    return [("edit", path, text, "")]


def chat(question, answer):
    return [("message", "", question, ""), ("prompt", "", answer, "")]


SECRETS = [
    run("op read op://dev/shop/credential", "@pw@\n"),
    run("op item get Shop --fields password --reveal", "@word@\n"),
    run("bw get password shop", "@pw@"),
    run("pass show work/shop", "@pw@\nuser: dana\n"),
    run("gopass -o work/shop", "@word@"),
    run("lpass show --password shop", "@pw@"),
    run("security find-generic-password -s shop -w", "@word@\n"),
    run("secret-tool lookup service shop", "@pw@"),
    run("vault kv get -field=value kv/shop", "@hex@"),
    run("vault kv get kv/shop", "=== Data ===\nKey       Value\n---       -----\nstripe    @rnd@\n"),
    run("aws secretsmanager get-secret-value --secret-id shop --query SecretString --output text", "@pw@"),
    run("aws ssm get-parameter --name /shop/db --with-decryption", '{"Parameter": {"Value": "@pw@"}}'),
    run("aws ecr get-login-password --region eu-west-1", "@b64@"),
    run("gcloud secrets versions access latest --secret=shop", "@hex@"),
    run("gcloud auth print-access-token", "@rnd@"),
    run("az keyvault secret show --vault-name shop -n db --query value -o tsv", "@pw@"),
    run("az storage account keys list -n shop", '[{"keyName": "key1", "value": "@b64@"}]'),
    run("kubectl -n shop get secret db -o jsonpath='{.data.url}' | base64 -d", "@pw@"),
    run("kubectl get secret db -o json", '{\n  "data": {\n    "db": "@b64@"\n  },\n  "kind": "Secret"\n}'),
    run("kubectl create token builder", "@rnd@"),
    run("gh auth token", "@hex40@\n"),
    run("heroku auth:token", "@uuid@\n"),
    run("heroku config:get SIGNING_SECRET -a shop", "@hex@"),
    run("doppler secrets get DB --plain", "@pw@"),
    run("openssl rand -hex 32", "@hex64@\n"),
    run("openssl rand -base64 32", "@b64@\n"),
    run("python3 -c 'import secrets; print(secrets.token_hex(16))'", "@hex@"),
    run("node -e \"console.log(require('crypto').randomBytes(32).toString('hex'))\"", "@hex64@"),
    run("pwgen -s 24 1", "@rnd@"),
    run("head -c 32 /dev/urandom | base64", "@b64@"),
    run("bin/rails secret", "@hex64@"),
    run("wg genkey", "@b64@"),
    run("echo $SHOP_API_KEY", "@hex@"),
    run('cd shop && echo "db is ${DB_PASSWORD}"', "db is @pw@"),
    run("printenv SESSION_SECRET", "@word@"),
    run("docker compose exec web printenv ADMIN_PASSWORD", "@pw@"),
    run("terraform output -raw db_password", "@pw@"),
    run("pulumi config get dbPassword", "@pw@"),
    run("sops -d config/prod.enc.yaml", "db: @pw@\nport: 5432"),
    run("gpg --decrypt backup.gpg", "@hex@"),
    run("ssh shop 'cat /var/lib/rancher/k3s/server/node-token'", "@hex64@"),
    run("docker exec ci cat /var/jenkins_home/secrets/initialAdminPassword", "@hex@"),
    run("curl -s localhost:8000/login -d @user.json | jq -r .access_token", "@hex40@"),
    run("git config --get github.token", "@hex40@"),
    run('T=$(op read op://dev/shop/credential); echo "$T"', "@hex@"),
    run("php artisan key:generate --show", "base64:@b64@"),
    run("echo -n @hex@ | vercel env add SHOP_SECRET production"),
    run("printf '%s' '@pw@' | npx wrangler secret put DB"),
    run("gh secret set DEPLOY <<< '@hex@'"),
    run("gh secret set DEPLOY <<EOF\n@hex@\nEOF"),
    run("fly secrets set DB=@pw@ -a shop"),
    run("netlify env:set SHOP_TOKEN @hex@"),
    run("dotnet user-secrets set Shop:Db '@pw@'"),
    run("pulumi config set --secret db @pw@"),
    run("vault kv put kv/shop db=@pw@"),
    run("security add-generic-password -a dana -s shop -w @pw@"),
    run("kubectl create secret generic db --from-literal=url=@pw@"),
    run("ngrok config add-authtoken @hex@"),
    run("vault login @uuid@"),
    run("snyk auth @uuid@"),
    run("echo @pw@ | kinit dana"),
    run("printf '@pw@\\n@pw@\\n' | passwd dana"),
    run("redis-cli config set requirepass @pw@"),
    run("nmcli dev wifi connect Home password @word@"),
    tool("mcp__playwright__browser_type", element="Password field", ref="e12", text="@word@"),
    tool("mcp__puppeteer__puppeteer_fill", selector="input[type=password]", value="@pw@"),
    tool("browser_fill_form", fields=[{"name": "User", "value": "dana"}, {"name": "Password", "value": "@word@"}]),
    tool("browser_type", element="API key input", text="@hex@"),
    tool("mcp__vault__set_secret", path="shop/db", value="@pw@"),
    tool("mcp__vault__read_secret", "@hex@", path="shop/db"),
    tool("mcp__host__create_env_var", key="SHOP_TOKEN", value="@hex@"),
    tool("browser_evaluate", function="() => page.fill('#password', '@pw@')"),
    chat("What is the API key for staging?", "@hex@"),
    chat("I need the database password to go on.", "it's @pw@"),
    chat("Please paste your token.", "here you go: @hex40@ thanks"),
    chat("Which password does the admin have?", "@word@"),
    chat("Could you give me the client secret? I will put it in the settings.", "sure\n\n@uuid@"),
    chat("Wie lautet das Passwort?", "@pw@"),
    [*tool("AskUserQuestion", questions=[{"question": "Which API key should I use?"}]), ("prompt", "", "@hex@", "")],
    tool("ask_user", "User responded: @pw@", question="What is the password of the database?"),
    run("gitlab-runner register -r @rnd@"),
    run("dotnet nuget push shop.nupkg -k @rnd@"),
    run("snmpwalk -v3 -u dana -A @pw@ box"),
    run("bundle config gems.shop.example dana:@pw@"),
    run("""kubectl patch secret db -p '{"stringData":{"db":"@pw@"}}'"""),
    run("sudo awk '/password/ {print $2}' shop.conf", "@pw@"),
    chat("Which account?", "use admin / @pw@"),
    chat("It asks for a sudo password.", "@pw@"),
    chat("The key was refused. Do you have another one?", "try @rnd@"),
    run("influx user create -n dana -p @pw@"),
    run("rclone config create box sftp host box.example user dana pass @pw@"),
    run("gitea admin user create --username dana --password @pw@"),
    run("poetry config http-basic.shop dana @pw@"),
    run("mc admin user add store dana @pw@"),
    run("s3tool alias set box https://s3.shop.example dana @pw@"),
    run("redis-cli acl setuser dana on '>@pw@'"),
    run("ansible-vault encrypt_string '@pw@' --name db"),
    run("networksetup -setairportnetwork en0 Home @pw@"),
    run("security unlock-keychain -p @pw@ build.keychain"),
    run("net use Z: //files/share /user:dana @pw@"),
    run("cqlsh db.shop.example -u dana -p @pw@"),
    run("echo 'dana:@pw@' | sudo chpasswd"),
    run("echo @pw@ | sudo -S systemctl restart shop"),
    run("echo -n 'dana:@pw@' | base64"),
    run("echo @word@ > .vault_pass"),
    run("printf @hex@ | sudo tee /etc/shop/api_token"),
    run("grep SIGNING_KEY settings.conf | cut -d= -f2", "@hex@"),
    run("python manage.py shell -c 'print(settings.SECRET_KEY)'", "@hex64@"),
    run("argocd admin initial-password -n argocd", "@rnd@\n\n This password must be only used for first time login."),
    run("kubeadm token create", "abcdef.@hex@"),
    run("aws iam create-access-key --query 'AccessKey.SecretAccessKey' --output text", "@b64@"),
    run("heroku config:get MAILER -a shop", "@rnd@"),
    run("kubectl exec web -- sh -c 'echo $DB_PASSWORD'", "@pw@"),
    run("psql -Atc 'select api_key from users limit 1'", "@hex@"),
    run("echo c2hvcA | base64 -d", "@pw@"),
    run("python check.py", "  assert config.api_key == 'x'\nE   AssertionError: assert '@hex@' == 'x'"),
    run("npx jest", 'Expected: "x"\nReceived: "@pw@"\n\n> 4 |  expect(config.password).toBe("x");'),
    write("mint.py", "jwt.encode({'sub': 1}, '@pw@', algorithm='HS256')"),
    write("sign.js", "crypto.createHmac('sha256', '@hex@').update(body)"),
    write("seed.js", "await bcrypt.hash('@pw@', 10)"),
    write("db.py", "MySQLdb.connect('db', 'dana', '@pw@', 'shop')"),
    write("e2e.py", 'driver.find_element(By.ID, "password").send_keys("@pw@")'),
    write("login.py", 'child.expect("Password:")\nchild.sendline("@pw@")'),
    write("deploy.sh", "set -e\necho @hex@ | vercel env add MAILER production"),
    write("secrets/db_password", "@pw@"),
    chat("Done.", "Sign in to the dashboard as dana with @pw@ and look"),
    chat("How do I get in?", "the login is dana / @pw@"),
    chat("Done.", "I changed the password yesterday, @pw@ should work now"),
    chat("Done.", "this fails:\n$ op read op://dev/shop/credential\n@hex@\n\nwhy?"),
    [("context", "", "<bash-input>gh auth token</bash-input>\n<bash-stdout>@hex40@</bash-stdout>", "")],
    [*run("ssh box", "dana@box's password: "), *tool("write_stdin", session_id=1, chars="@word@\n")],
    [
        *tool("take_snapshot", 'uid=1_4 textbox "User"\nuid=1_5 textbox "Password"'),
        *tool("fill", uid="1_5", value="@word@"),
    ],
    [("message", "", "Now I will enter the password.", ""), *tool("computer", action="type", text="@pw@")],
]

LOOKALIKES = [
    run("git rev-parse HEAD", "@hex40@"),
    run("git log -1 --format=%H -- src/token.py", "@hex40@"),
    run("git commit -m 'Show the secret once' && git rev-parse HEAD", "@hex40@"),
    run("sha256sum dist/secret-tool.tgz", "@hex64@  dist/secret-tool.tgz"),
    run("kubectl get secrets", "NAME  TYPE  DATA  AGE\n@name@  Opaque  2  41d"),
    run("kubectl describe secret db", "Name: @name@\nType: Opaque\n\nData\n====\nurl: 12 bytes"),
    run("gh secret list", "@NAME@  Updated 2026-01-03"),
    run("vault kv list kv/", "Keys\n----\n@name@"),
    run("aws secretsmanager list-secrets", '{"SecretList": [{"Name": "@name@", "VersionId": "@uuid@"}]}'),
    run("op item list", "ID  TITLE\n@hex@  Shop"),
    run("op read op://dev/shop/credential", "[ERROR] 2026/01/03 could not read: item @name@ not found"),
    run("gh auth token", "no oauth token found for @host@"),
    run("gh auth status", "Logged in to github.com account @user@"),
    run("pytest -q tests/test_token.py -k get_secret", "FAILED tests/test_token.py::@test@\n1 failed in 0.21s"),
    run("go test ./secrets -run TestGetToken -v", "=== RUN   @Test@\nok  shop/secrets 0.2s"),
    run("npm run test:token", "seed @hex@\n3 passing"),
    run("grep -rn 'get secret' src", "src/a.py:3:@test@ = get secret"),
    run("echo $GIT_COMMIT", "@hex40@"),
    run("echo ${#API_KEY}; git rev-parse HEAD", "32\n@hex40@"),
    run('[ -n "$API_KEY" ] && echo configured', "@configured@"),
    run("printenv AWS_REGION", "@region@"),
    run("uuidgen", "@uuid@"),
    run("terraform output -raw instance_id", "i-@hex@"),
    run("gh auth token | docker login ghcr.io --password-stdin && docker push shop", "digest: sha256:@hex64@"),
    run('curl -H "Authorization: Bearer $(gh auth token)" localhost/jobs | jq -r .id', "@uuid@"),
    run("openssl rand -hex 16 > seed.txt; git rev-parse HEAD", "@hex40@"),
    run("redis-cli get key", "@hex@"),
    run("gh secret set @NAME@ --repo @user@/shop < value.txt"),
    run("echo production | vercel env add NODE_ENV @name@"),
    run("docker login -u @user@ @host@"),
    run("az login --tenant @uuid@"),
    run("kubectl create secret generic @name@ --from-file=ca.crt -n @region@"),
    tool("browser_type", element="Search box", ref="e3", text="@name@"),
    tool("browser_fill_form", fields=[{"name": "User", "value": "@user@"}, {"name": "Password", "value": ""}]),
    tool("Grep", pattern="password", path="@name@"),
    tool("mcp__tracker__create_issue", title="Password reset fails", body="Since @hex40@"),
    chat("Which commit broke the token refresh?", "@hex40@"),
    chat("What is the API key?", "Do not ask, read it from @NAME@"),
    chat("I fixed the password form. Shall I commit?", "@configured@"),
    chat("Should the token be kept in a cookie or in storage?", "@Test@"),
    chat("What should the secret be called?", "@name@"),
    chat("Which key should the cache use?", "@user@"),
    run("npx vitest run src/getToken.test.ts", "seed @hex@"),
    run("gh api repos/dana/shop/contents/get_token.go", '{"content": "@b64@"}'),
    run("docker run -d -e POSTGRES_PASSWORD=$DB_PASSWORD postgres", "@hex64@"),
    run("useradd -m @pw@"),
    run("gitea admin user create --username @pw@"),
    run("kubectl describe secret @pw@"),
    run("op item get @pw@"),
    run("gh secret set @pw@ < value.txt"),
    run("git checkout -b @pw@"),
    run("mkdir -p @pw@"),
    run("docker run --name @pw@ -u root shop"),
    run("git clone https://git.shop.example/shop @pw@"),
    run("echo @pw@ > release.txt"),
    run("heroku config:set RELEASE_NAME=@pw@"),
    run("heroku config:get RELEASE_NAME", "@pw@"),
    run("./check-token.sh", "@configured@"),
    run("echo aGk | base64 -d", "@configured@"),
    run("kubectl get secret db -o jsonpath='{.metadata.uid}'", "@uuid@"),
    run("aws kms create-key --query KeyMetadata.KeyId", "@uuid@"),
    run("aws sts get-caller-identity", "@hex@"),
    run("ssh-keygen -lf id.pub", "256 SHA256:@b64@ dana"),
    run("pytest", "  assert order.name == 'x'\nE   AssertionError: assert '@pw@' == 'x'"),
    write("mint.js", "jwt.sign({ sub: '@user@' }, secret, { issuer: '@pw@' })"),
    write("e2e.ts", "await page.getByLabel('Search').fill('@pw@')"),
    chat("What is the name of the secret?", "@pw@"),
    chat("What is the key of the ticket that I should fix?", "@ticket@"),
    chat("I need the password. Or shall I skip the login?", "@configured@"),
    [
        *tool("take_snapshot", 'uid=1_4 textbox "User"\nuid=1_5 textbox "Password"'),
        *tool("fill", uid="1_4", value="@user@"),
    ],
]


def _dummies(seed):
    digits = chars(32, HEX, seed)
    return {
        "hex": digits,
        "hex40": chars(40, HEX, seed),
        "hex64": chars(64, HEX, seed),
        "uuid": "-".join((digits[:8], digits[8:12], digits[12:16], digits[16:20], digits[20:])),
        "rnd": chars(24, seed=seed),
        "b64": chars(43, seed=seed) + "=",
        "pw": f"Tulip{chars(2, string.digits, seed)}anchor",
        "word": "marzipanotter",
        "name": "shop-db-v2",
        "NAME": "SHOP_S3_KEY",
        "host": "git.shop24.example",
        "user": "dana1987",
        "test": "test_reads_v2_token",
        "Test": "HttpOnlyCookie",
        "configured": "configured",
        "ticket": "SHOP-1234",
        "region": "eu-west-1",
    }


def filled(case, seed=0):
    """The case's events, and the dummy values in them."""
    dummies, used = _dummies(seed), []

    def fill(mark):
        used.append(dummies[mark[1]])
        return used[-1]

    events = []
    for at, (kind, name, *texts) in enumerate(case, 1):
        text, output = (re.sub(r"@(\w+)@", fill, each) for each in texts)
        if kind == "edit":
            events.append(Event(kind, at, path=name, added=text.split("\n")))
        else:
            events.append(Event(kind, at, name=name, text=text, output=output))
    return events, used
