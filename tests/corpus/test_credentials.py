import random
from base64 import b64encode

import pytest

from pensieve_docs.text.credentials import find_and_mask, mask_code
from tests.support import FAKE_TOKEN

NOISE = "Zq81mKd04Lw7Tn3Rb6Vc9Hs2Jf5Ye8Ua1Xo4Pi7G"


@pytest.mark.parametrize(
    ("before", "secret", "after"),
    [
        ("令牌是", FAKE_TOKEN, "。"),
        ("`", "AKIA" + NOISE[:16].upper(), "`"),
        ("密钥", "AKIA" + NOISE[:16].upper(), "已泄露"),
        ("", "sk-ant-api03-" + NOISE, ""),
        ("", "glpat-" + NOISE[:20], ""),
        ("", "glpat-" + NOISE[:20].lower(), ""),
        ("", "xoxb-" + "1234567890-" + NOISE[:24], ""),
        ("", f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}", ""),
        ("aws_secret_access_key = ", NOISE, ""),
        ("Authorization: Bearer ", NOISE, ""),
        ("_", FAKE_TOKEN, "_"),
        ("_", "AKIA" + NOISE[:16].upper(), "_"),
        ("- **API key:** `", NOISE, "`"),
        ("**Password**: ", NOISE, ""),
        ("DEPLOY_TOKEN=", NOISE, ""),
        ("password: ", "CorrectHorseBatteryStaple2024", ""),
        ("JWT_SECRET=", "Our-Production-Signing-Value-42", ""),
        ("secret: ", f"{NOISE[:13]}/{NOISE[13:20]}/{NOISE[20:]}", ""),
        ("token: ", f"services/deploy/{NOISE}", ""),
        ("api_key: ", f"sha256-{NOISE}", ""),
        ("token: ", NOISE, ".json"),
        ("token: ", NOISE[:12] + "yOUr" + NOISE[12:], ""),
        ("AccountName=a;AccountKey=", NOISE + "==", ";"),
        ('"app_secret": "', NOISE[:16].encode().hex(), '"'),
        ("MAIL_API_KEY=", f"SG.{NOISE[:22]}.{NOISE}", ""),
        ("2026-01-01-", FAKE_TOKEN, ".md"),
        ("a\\_b ", FAKE_TOKEN.replace("_", "\\_"), "\\."),
        ("DEPLOY\\_API\\_KEY=", f"{NOISE[:9]}\\/{NOISE}", ""),
        ("id_token_", f"eyJ{NOISE}.eyJ{NOISE}.{NOISE}", ""),
        ("Authorization: Basic ", b64encode(b"deploy:s3cr3t-Pa55").decode(), ""),
        ('"authorization": "basic ', b64encode(b"ci:hunter22").decode(), '"'),
        ("redis://:", "s3cr3t-Pa55", "@cache.internal"),
        ("postgres://app:", "s3cr3t-Pa55", "@db.internal/app"),
        ("-----BEGIN RSA " + "PRIVATE KEY-----\n", NOISE * 2, "\n-----END RSA PRIVATE KEY-----"),
    ],
)
def test_a_credential_is_masked_in_place(before, secret, after):
    masked, found = find_and_mask(f"first\n{before}{secret}{after}")
    assert masked == f"first\n{before}{'•' * len(secret)}{after}"
    assert [credential.line for credential in found] == [2 + before.count("\n")]


@pytest.mark.parametrize(
    "text",
    [
        "password: ask the team lead",
        "private_key: /etc/ssl/private/Wildcard2025.key",
        "private_key: GoogleServiceAccount2024Signing.json",
        "secret: projects/4815162342/secrets/StripeApiKey/versions/latest",
        "secret: subscriptions/0b1f6471-1bf0-4dda-aec3-cb9272f09590/resourceGroups/Billing",
        "secret: billing-Prod2025-DatabaseCredentials",
        "password: PBEWithHmacSHA512AndAES_256",
        "token: TLS_ECDHE_RSA_with_AES_128_GCM_SHA256",
        "private_key: RSA/ECB/OAEPWithSHA-256AndMGF1Padding",
        "api_key = os.environ['SOME_VERY_LONG_VARIABLE_NAME_2']",
        "postgres://user:password@localhost and https://user:${TOKEN_1}@example.com",
        "http://localhost:8080/a@b",
        "access_token = fetchOAuth2AccessTokenFromCache(user)",
        "arn:aws:secretsmanager:eu-west-1:123456789012:secret:billing-MainDatabase-Q4k7Zp",
        f"NextToken={NOISE}&page_token={NOISE}",
        "AKIA" + "IOSFODNN7EXAMPLE",
        "ghp_" + "x" * 36,
        "https://bot:" + "ghp_FAKE1234@git.test/a.git",
        "postgres://app:" + "dummy-pass-1@db.test",
        "task-runner-with-a-very-long-name-that-has-2-Parts",
        "Use Basic authorization, or basic authenticating proxies",
        "Authorization: Basic " + b64encode(b"user:password").decode(),
        "sk-hynix-HBM3E-bandwidth-and-timing-notes",
        '"http://localhost:8080\\nadmin@app.test"',
        '["http://localhost:8080","admin@app.test"]',
        "glpat-" + "rotation-and-expiry-policy",
        "commit 0123456789abcdef0123456789abcdef01234567",
        "A key starts with -----BEGIN " + "PRIVATE KEY----- and goes on.",
        f"{FAKE_TOKEN} <!-- pensieve:allow-secret -->",
    ],
)
def test_talk_about_credentials_is_not_one(text):
    assert find_and_mask(text) == (text, ())


@pytest.mark.parametrize(("ending", "found"), [("", 1), (".", 1), ("...", 0), ("…", 0)])
def test_a_random_value_that_is_cut_short_is_an_example(ending, found):
    text = f"token: {NOISE[:26]}{ending}"
    assert len(find_and_mask(text)[1]) == found


@pytest.mark.parametrize(
    "code",
    [
        'ADMIN_PASSWORD = "hunter2"',
        "const dbPass: string = 'hunter2';",
        'pub const SIGNING_KEY: &str = "hunter2";',
        '#define WIFI_PSK "hunter2"',
        '{"client_secret": "hunter2", "port": 80}',
        "  smtp_password: hunter2 # old",
        "export PGPASSWORD=hunter2",
        'TOKEN = os.getenv("CI_TOKEN", "hunter2")',
        'SECRET = """\nhunter2\n"""',
        'SECRET_KEY_BASE =\n    "hunter2"',
        'connect(user="app", password="hunter2")',
        'if password == "hunter2":',
        'URL = "postgres://app:hunter2@db/app"',
        'DB = "Server=db;Pwd=hunter2;"',
    ],
)
def test_quoted_code_loses_whatever_its_name_says_is_secret(code):
    masked = mask_code(code)
    assert "hunter2" not in masked
    assert (len(masked), masked.count("\n")) == (len(code), code.count("\n"))


@pytest.mark.parametrize(
    "code",
    [
        "MAX_TOKENS = 4096",
        "TOKEN_TTL = 3600",
        "AUTH_ENABLED = True",
        'AUTHOR = "Ann"',
        'URL = "http://localhost:8080/a"',
        "def verify_token(token):",
        "token = read_token(request)",
    ],
)
def test_quoted_code_keeps_other_values(code):
    assert mask_code(code) == code


def test_no_random_key_passes_for_a_path():
    noise = random.Random(1)
    for _ in range(2000):
        key = b64encode(noise.randbytes(30)).decode().replace("+", "/")
        assert find_and_mask(f"secret: {key}") == find_and_mask(f"secret: {key}", names_too=True)
