import json
import random

import pytest

from daybook.privacy.gate import Gate, Privacy
from daybook.privacy.redact import Redactor
from daybook.privacy.sanitize import sanitize
from tests.planted import HEX, SECRETS, noise, pem_lines

redact = Redactor().redact
each_secret = pytest.mark.parametrize("planted", SECRETS, ids=lambda planted: planted.name)
TOKEN = "ghp_" + noise("token", 36)


def pieces(secret):
    return [secret[n : n + 8] for n in range(len(secret) - 7)]


@each_secret
def test_planted_secret_is_counted_once_and_the_result_is_stable(planted):
    assert planted.secret in planted.text
    text, count = redact(sanitize(planted.text))
    assert count == text.count("[redacted:") == 1
    assert redact(text) == (text, 0)


@each_secret
@pytest.mark.parametrize("wrap", [str, "one\n{}\ntwo".format, "İß→ `{}` é".format, lambda s: json.dumps(f"one\n{s}")])
def test_no_piece_of_a_planted_secret_comes_out(planted, wrap):
    text, _ = redact(wrap(sanitize(planted.text)))
    assert not [piece for piece in pieces(planted.secret) if piece in text]


@pytest.mark.parametrize(
    ("template", "value"),
    [
        ("password: §", "swordfish"),
        ("  password: §\n  port: 1", "correct horse battery"),
        ("password = §", "hunter2"),
        ("password: §", "SuperSecret"),
        ("postgres://app:§@db/shop", "password"),
        ("SECRET=§", "a,b:c9d"),
        ("DB_PASS=§", "letmein"),
        ("DB_PASSWORD=§", "a(b[c;d&e"),
        ("DB_PASSWORD=§", "Summer.Time"),
        ("PASSWORD=§", "1234"),
        ("password: §", "p@ss(w0rd"),
        ("password: §", "!Summer2024"),
        ("API_TOKEN=§ run", noise("long", 900)),
        ("SECRET=§", "/ab/" + noise("slash", 36)),
        ('"password": "§"', r"two \" words"),
        ('"password": "§', "cut off"),
        ("login(user='a', password='§')", "pw"),
        ("deploy --password § now", "letmein"),
        ('["deploy", "--token", "§"]', "abc123"),
        ("**Password:** §", "hunter2"),
        ("redis://:§@cache:6379", "p@ss#w0rd"),
        ("mysql://app:§@db/shop", "ab/cd+ef"),
        ("DB_PASSWORD_TEST=§", "letmein"),
        ("DB_PASSWORD_EU_WEST=§", "letmein"),
        ("SMTP_PASS_OLD=§", "letmein"),
        ("API_KEY_BACKUP=§", "abc123"),
        ("GH_PAT_DEPLOY=§", noise("pat", 30)),
        ('{"passwordForReplica": "§"}', "hunter2"),
        ("PASS: §", noise("pass", 30)),
        ('sql.Open("mysql", "app:§@tcp(db:3306)/shop")', "p@ss:w/rd"),
        ("DSN=app:§@unix(/run/db.sock)/shop", "letmein"),
        ("app:§@/shop?parseTime=true", "letmein"),
        ("sqlplus shop/§ as sysdba", "letmein"),
        ('cx_Oracle.connect("shop/§@db/orders")', "letmein"),
        ("ORACLE_URL=shop/§@10.0.0.5:1521/orders", "letmein"),
        ("use shop/§@db.example.com:1521/orders", "letmein"),
        ("echo § | sudo -S make install", "letmein"),
        ("echo -n '§' | ssh build sudo -u root -kS id", "two words"),
        ("printf '%s\\n' \"§\" \\\n  | helm registry login -u ci --password-stdin", "letmein"),
        ('docker login --password-stdin -u ci <<< "§"', "letmein"),
        ("Authorization: §", noise("raw", 30)),
    ],
)
def test_exactly_the_value_goes(template, value):
    text, count = redact(template.replace("§", value))
    before, after = template.split("§")
    assert count == 1
    assert text.startswith(f"{before}[redacted:")
    assert text.partition("[redacted:")[2].partition("]")[2] == after


@pytest.mark.parametrize(
    "text",
    [
        f"commit {noise('sha', 40, HEX)} sha256:{noise('sum', 64, HEX)}",
        "0b1c2d3e-4f50-4a6b-8c7d-9e0f1a2b3c4d",
        f"toolu_01{noise('tool', 22)} msg_01{noise('msg', 22)}",
        f'cache_key = "{noise("cache", 32, HEX)}", "key": "{noise("map", 32, HEX)}"',
        'max_tokens=4096, "input_tokens": 12, token_count = 300, token: 4096',
        "password = getpass()",
        "password = input('Password: ').strip() or ask('again')",
        "def login(token: str, password: Optional[str] = None, secret: SecretStr): ...",
        "connect(password=password, token=self.token, api_key=key)",
        "self.password = password\ntoken = tokens[0]\nsecret = config.secret\ntoken = value",
        "const token = await fetchToken();\npassword: userPassword,",
        'api_key = os.environ["API_KEY"]\nif password == "": pass',
        'API_KEY=${API_KEY} TOKEN=$TOKEN SECRET="$(cat f)" PASSWORD=<password> API_KEY=your-key-here',
        "token: ${{ secrets.DEPLOY_TOKEN }}\nid-token: write",
        'password: ""\npassword: null\npassword: ********',
        'PASSWORD_FILE=/run/secrets/db PWD=/srv/shop token_url = "https://example.com/token"',
        "    password: The password of the account.",
        "Unexpected token: identifier\nRotate secret: staging\n    password: SecretStr",
        "e={password:b,rawPassword:x};t.lastToken=a),o.push(l)",
        "Use the --token flag, or --password PASSWORD.",
        'key = "name"; primary_key="id"; eos_token="</s>"; credentials: "include"',
        "--- PASS: TestCheckout2 (0.01s)",
        "--- PASS: TestParseHTTP2FramesV3/utf8 (0.01s)\nPASS: test_h2c_v1_to_v2",
        'TOKEN_COMMA = "comma"; PASSWORD_CHANGED = "password_changed"; token_type="oauth2"',
        "PASSWORD_MIN_LENGTH=12 SECRET_NAME=shop-db2 API_KEY_HEADER=X-Key TOKEN_TTL=3600s",
        'fmt.Sprintf("%s:%s@tcp(%s)/shop") app:${DB_PASSWORD}@tcp(db) root@tcp(db:3306)',
        "export GH_TOKEN=ghp_" + "x" * 12,
        "git clone ci@example.com:shop/web y = a@self.weight_in logo@2x.min.png",
        "git@github.com:org/repo ssh://git@example.com/repo scp a ci@example.com:/srv",
        "pkg@1.2.3 @scope/pkg@latest icon@2x.png actions/checkout@v4 getty@tty1.service",
        "+@pytest.mark.slow\nx = a@b.dot(c)",
        "if line == '-----BEGIN PRIVATE " + "KEY-----' or line == '-----END PRIVATE " + "KEY-----':",
        "\n".join(pem_lines("certificate", "CERTIFICATE")),
    ],
)
def test_ordinary_text_stays(text):
    assert redact(text) == (text, 0)


@pytest.mark.parametrize("prefix", ["", "+", "-", "> ", "    12→", "    12\t", "keys/site.pem:3:"])
@pytest.mark.parametrize("newline", ["\n", "\\n", "\\\\r\\\\n"])
@pytest.mark.parametrize("part", [slice(None), slice(4), slice(5), slice(2, None)])
def test_private_key_whole_or_cut(prefix, newline, part):
    lines = pem_lines("cut")
    text, count = redact("Here it is:\n" + newline.join(prefix + line for line in lines[part]) + "\nThat was all.")
    assert count == 1
    assert not [piece for line in lines[1:-1] for piece in pieces(line) if piece in text]
    assert text.startswith("Here it is:\n")
    assert text.endswith("\nThat was all.")


@pytest.mark.parametrize(
    "address", ["mira@example.com", "mira.k+news@mail.example.co.uk", "józef@example.org", "mira%40example.com"]
)
def test_email(address):
    assert redact(f"Mira <{address}>, {address}.") == ("Mira <[redacted:email]>, [redacted:email].", 2)


@pytest.mark.parametrize(
    "template",
    [
        *("_§_", "__§__", "§_avatar.png", "§.json", "§(Mira)", "§:2026/03/10", "§:src/a.py", "to:§", "mailto://§"),
        *("https://example.com?to:§", "请发邮件给§然后等待回复", "連絡先は§です。", "§으로 보내세요", "§(担当)"),
    ],
)
def test_only_the_address_goes_whatever_it_touches(template):
    assert redact(template.replace("§", "mira@example.com")) == (template.replace("§", "[redacted:email]"), 1)


def test_an_address_in_chinese():
    assert redact("致 张三@例子.中国的信") == ("致 [redacted:email]的信", 1)


@pytest.mark.parametrize("in_rule", ["\xe9", "e\u0301"])
@pytest.mark.parametrize("in_text", ["\xe9", "e\u0301"])
def test_composed_and_decomposed_accents_match_alike(in_rule, in_text):
    rules = Privacy(
        words=(f"Ren{in_rule}",),
        patterns=(rf"caf{in_rule}-\d", r"the\u0301-\d"),
        allow=(f"zo{in_rule}@example.com",),
        aliases=((f"/srv/mus{in_rule}e", "client"),),
    )

    text = Gate(rules).text("René café-1 thé-2 zoé@example.com /srv/musée/a".replace("é", in_text))

    assert text == "[redacted:word] [redacted:custom] [redacted:custom] zoé@example.com /srv/client/a"
    assert Gate(rules).text(text) == text


def test_patterns_and_words():
    redactor = Redactor(patterns=[r"TICKET-\d+", "z*"], words=["Blue Heron", "c++", "redacted", ""])
    text, count = redactor.redact("TICKET-12: BLUE HERON in C++")
    assert (text, count) == ("[redacted:custom]: [redacted:word] in [redacted:word]", 3)
    assert redactor.redact(text) == (text, 0)


def test_an_id_alone_stays_unless_a_pattern_asks_for_it():
    assert redact("0b1c2d3e") == ("0b1c2d3e", 0)
    assert Redactor(patterns=["0b1c.*"]).redact("0b1c2d3e") == ("[redacted:custom]", 1)


def test_overlapping_finds_leave_nothing_of_either():
    assert Redactor(words=["one two", "two three"]).redact("one two three!") == ("[redacted:word]!", 1)


def test_allowed_values_stay_but_not_longer_ones():
    redactor = Redactor(allow=["help@example.com", "hunter2"])
    assert redactor.redact("help@example.com selfhelp@example.com") == ("help@example.com [redacted:email]", 1)
    assert redactor.redact("password=hunter2 password=hunter22") == ("password=hunter2 password=[redacted:password]", 1)
    assert redactor.redact_named("password", "hunter2") == ("hunter2", 0)


@pytest.mark.parametrize(
    ("name", "value", "expected"),
    [
        ("password", "hunter2", ("[redacted:password]", 1)),
        ("Authorization", "Bearer x", ("[redacted:authorization]", 1)),
        ("API_KEY", "abc", ("[redacted:api-key]", 1)),
        ("clientSecret", "two words", ("[redacted:secret]", 1)),
        ("Cookie", "sid=1; theme=dark", ("[redacted:cookie]", 1)),
        ("password", "[redacted:password]", ("[redacted:password]", 0)),
        ("password", "", ("", 0)),
        ("API_KEY", "${API_KEY}", ("${API_KEY}", 0)),
        ("key", "Enter", ("Enter", 0)),
        ("max_tokens", "4096", ("4096", 0)),
        ("file_path", "/home/mira/a", ("~/a", 0)),
        ("command", f"echo {TOKEN}", ("echo [redacted:github-token]", 1)),
    ],
)
def test_redact_named(name, value, expected):
    assert Redactor().redact_named(name, value) == expected


def test_rules_still_work_once_the_vocabulary_has_been_forgotten():
    assert redact(" ".join(map(str, range(120_000))) + f" {TOKEN}")[1] == 1


def test_any_mixture_is_stable():
    parts = [TOKEN, "password", "TOKEN", "=", ": ", '"', "'", " ", "\n", "\\", "/home/mira", "a@example.com", "x1", "/"]
    parts += ["://", "@", "-", "curl -u a:", "Cookie: a=", "Bearer ", "[", "]", "-Users-mira"]
    parts += ["@tcp(", "echo ", " | sudo -S", "sqlplus a/", "_TEST", "_", "(", ":", "...", "请", "e\u0301", "/host_mnt"]
    rng = random.Random(1)
    for _ in range(5000):
        text, _ = redact("".join(rng.choices(parts, k=8)))
        assert redact(text) == (text, 0)
