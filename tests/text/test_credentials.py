import random
import string

import pytest

from mdmem.text.credentials import Credential, find_credentials, text_before_credentials

UPPER = string.ascii_uppercase + string.digits
HEX = "0123456789abcdef"


def noise(length, alphabet=string.ascii_letters + string.digits):
    return "".join(random.Random(length).choices(alphabet, k=length))


ISSUED = [
    ("an AWS access key", "AKIA", noise(16, UPPER)),
    ("a GitHub token", "ghp_", noise(36)),
    ("a GitHub token", "github_pat_", f"{noise(22)}_{noise(59)}"),
    ("a GitLab token", "glpat-", noise(20)),
    ("an Anthropic key", "sk-ant-", f"api03-{noise(90)}"),
    ("an OpenAI key", "sk-proj-", noise(80)),
    ("an OpenAI-style key", "sk-", noise(48)),
    ("a Google key", "AIza", noise(35)),
    ("a Slack token", "xoxb-", f"{noise(12, string.digits)}-{noise(24)}"),
    ("a Slack webhook", "https://hooks.slack.com/services/", f"T0AB/B0CD/{noise(24)}"),
    ("a Stripe key", "sk_live_", noise(24)),
    ("an npm token", "npm_", noise(36)),
    ("a PyPI token", "pypi-", f"Ag{noise(70)}"),
    ("a Hugging Face token", "hf_", noise(34)),
    ("a SendGrid key", "SG.", f"{noise(22)}.{noise(43)}"),
    ("an Alibaba Cloud key", "LTAI", noise(20)),
    ("a Tencent Cloud key", "AKID", noise(32)),
    ("a JSON Web Token", "eyJ", f"{noise(30)}.eyJ{noise(60)}.{noise(43)}"),
]
PASSWORD_PLACES = [
    "postgres://app:@@@db.internal:5432/shop",
    "redis://:@@@cache:6379",
    "DB_PASSWORD=@@",
    "后台账号admin，密码@@",
    "staging creds are admin / @@",
    "the db pw is @@",
    "export PGPASSWORD='@@'",
    'password = "@@"',
    '{"password": "@@"}',
    "db:\n  password: @@\n",
    "Server=db;Pwd=@@;Database=shop",
    "psql --password @@",
    "deploy --password=@@ --yes",
    "mysql -u root -p@@ shop",
    "curl -u deploy:@@ localhost",
    "The db password is @@.",
    "The password for the staging admin is `@@`",
    "**Password:** @@",
    "Log in as admin with password @@",
    "测试库密码是@@，不要外传",
    "数据库密码：@@",
    "密码为 @@。",
    "DB_PASS＝@@",
    "<password>@@</password>",
    "Staging login: admin / @@",
    "sshpass -p @@ ssh deploy@bastion",
    "docker login -u ci -p '@@' registry.internal",
    "redis-cli -h cache -a @@",
    "mongosh -u app -p @@",
    "sqlcmd -S db -U sa -P @@",
    "keytool -list -storepass @@",
    "openssl pkcs12 -passin pass:@@",
]
KEY_PLACES = [
    "SENTRY_DSN=https://@@@o1.ingest.sentry.io/1",
    "| STRIPE_KEY | @@ |",
    "`STRIPE_KEY` = `@@`",
    "define('AUTH_KEY', '@@');",
    "<apiKey>@@</apiKey>",
    "MAPSKEY2=@@",
    "stripe_key_prod = @@",
    "Cookie: session=@@",
    "金鑰是 @@",
    "openssl enc -k @@",
    "API_KEY=@@",
    "aws_secret_access_key = @@",
    "client_secret: @@",
    '"accessToken": "@@"',
    "Authorization: Bearer @@",
    "https://ci.internal/hook?token=@@&ref=main",
    "The API key is @@",
    "签名密钥是@@。",
    "STRIPE_KEY=@@",
    "export AZURE_DEVOPS_PAT='@@'",
    "MAPS_KEY_PROD=@@",
    "mapsKey: @@",
    "the key is @@",
    "The key for staging is `@@`.",
    "key是@@",
    "deploy --token @@",
    "https://maps.internal/v1?key=@@&q=x",
    "https://blob.internal/a.zip?sv=2024&sig=@@",
    "https://fn.internal/run?code=@@",
]
HARMLESS = [
    "token = segments[1]; self.secret = gen_salt(20)",
    "const password = catalog?.password || form.password1",
    "apiKey: this.settings.aiGatewayApiKey!, onClearApiKey: _clearLyricsAiApiKey,",
    "const hasPassword = view === 'sign_in'",
    r"grep -oP 'META_PASSWORD=\K.*' x.env | sed 's/PASSWORD=.*/x/'",
    "https://www.youtube.com/watch?v=a&list=PLx0sYbCqOb8TBPRdmBHs5Iftvv9TPboYG",
    "token expiry returns 401",
    f"Fixed in {noise(40, HEX)}",
    "The tenant is 3f2b8c1e-9d4a-4e7b-8a21-5c6d7e8f9a0b",
    "max_tokens=4096 and PASSWORD_MIN_LENGTH=12",
    "DB_PASSWORD=$DB_PASSWORD or password=${{ secrets.DB }}",
    "Authorization: Bearer <token>",
    'password = os.environ["DB_PASSWORD"]',
    "password=process.env.DB_PASSWORD, token = getToken(user)",
    "connect(password=db_password)",
    "password: ***",
    "password: str",
    "Password: see the wiki",
    "API_KEY=your-api-key-here",
    "Host=localhost;Username=postgres;Password=yourpassword",
    "DB_PASSWORD=YourDatabasePassword",
    "postgres://user:password@localhost/db and postgres://app:${PW}@db/app",
    "http://localhost:8080/users/@me and ssh://git@host:22/repo",
    "The password is stored in Vault",
    "The password is argon2id-hashed, and the password is 12-character at least",
    "The password is in 1Password.",
    "The token is refreshInFlight, the secret is prod/payments/stripe-v2",
    "密码是必填项，密码为 8 位以上，密码用 bcrypt 加密",
    "Keys start with -----BEGIN RSA PRIVATE KEY----- and live in the vault",
    "ghp_" + "x" * 36,
    "AKIA" + "IOSFODNN7EXAMPLE",
    "Use sk-learn-compatible-estimators-only and npm_config_registry",
    "pad_token=eos_token, csrf_token: required",
    "cd $PWD; PWD=/home/app",
    "mysql -u root -p shop",
    "password max_length=128, first_pass=strict",
    "Rotate the secret 2025-03-01T10:00:00Z",
    "user.password = hashed_value",
    "this.password = newSecretValue;",
    "User(password=form_value, name=name)",
    "const password = await hash(input)",
    "the key is to keep orders-2024-v2-eu1 warm; key: getHTTPResponseV2Handler",
    f"PUBLIC_KEY={noise(32)} and cache_key={noise(32, HEX)}",
    f"https://docs.internal/open?id={noise(32)}&commit={noise(40, HEX)}",
    "docker run --name mysql -p3306:3306, then login and mkdir -p build",
    "The login page/step2 and login api/v2/sessions",
]


@pytest.mark.parametrize(("kind", "prefix", "rest"), ISSUED, ids=[row[1] for row in ISSUED])
@pytest.mark.parametrize("place", ["Use @@ to deploy.", "TOKEN=@@", "用@@部署"])
def test_a_provider_key_is_named_once_by_its_kind(kind, prefix, rest, place):
    assert find_credentials(place.replace("@@", prefix + rest)) == [Credential(kind, 1)]


@pytest.mark.parametrize("place", PASSWORD_PLACES)
@pytest.mark.parametrize("pieces", [("hunter", "2"), ("Xy7!", "kq#9z"), ("Super", "Secret123")])
def test_a_password_is_found_wherever_people_write_one(place, pieces):
    (found,) = find_credentials(place.replace("@@", "".join(pieces), 1))
    assert "password" in found.kind


@pytest.mark.parametrize("place", KEY_PLACES)
@pytest.mark.parametrize("key", [noise(40), noise(32, HEX)], ids=["mixed", "hex"])
def test_a_key_of_no_known_provider_is_found_by_its_label(place, key):
    assert len(find_credentials(place.replace("@@", key))) == 1


def test_a_key_of_small_letters_with_few_digits_is_found():
    assert find_credentials("MAPS_KEY=" + "qhzvmx4wkrtb" + "pnd7jfls")


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\\n"])
def test_a_private_key_is_found(newline):
    text = newline.join(["-----BEGIN OPENSSH " + "PRIVATE KEY-----", noise(64)])
    assert find_credentials(text) == [Credential("a private key", 1)]


@pytest.mark.parametrize("text", HARMLESS, ids=range(len(HARMLESS)))
def test_placeholders_references_and_talk_of_secrets_pass(text):
    assert find_credentials(text) == []


def test_text_is_cut_before_its_first_credential():
    assert text_before_credentials(f"Deploy with ghp_{noise(36)} daily") == "Deploy with "
    assert text_before_credentials("Deploy daily") == "Deploy daily"


def test_credentials_come_in_order_with_their_lines():
    text = f"Notes\r\npassword={noise(12)}\r\n\r\nghp_{noise(36)}"
    assert find_credentials(text) == [Credential("a password", 2), Credential("a GitHub token", 4)]


@pytest.mark.parametrize("unit", ["password ", "://a:", "eyJ-", "curl ", "a"])
def test_a_long_repetitive_text_is_read_to_its_end(unit):
    text = unit * (200_000 // len(unit)) + f"\n\nghp_{noise(36)}"
    assert Credential("a GitHub token", 3) in find_credentials(text)
