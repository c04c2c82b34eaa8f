"""Fake secrets as they would appear in a log. All are assembled here, so that no file holds one."""

import base64
import random
import string
from typing import NamedTuple


class Planted(NamedTuple):
    name: str
    text: str
    secret: str  # the part of `text` that must not come out


ALNUM = string.ascii_letters + string.digits
HEX = "0123456789abcdef"
UPPER = string.ascii_uppercase + "234567"
LOWER = string.ascii_lowercase + string.digits


def noise(seed, length, alphabet=ALNUM):
    """The same random-looking text on every run."""
    return "".join(random.Random(seed).choices(alphabet, k=length))


def _plant(name, template, length=14, alphabet=ALNUM):
    secret = noise(name, length - 3, alphabet) + "7" + noise(name, 1, [c for c in alphabet if c.isalpha()]) + "4"
    return Planted(name, template.replace("§", secret), secret)


def _token(name, prefix, length, alphabet=ALNUM):
    """A token with nothing around it to give it away."""
    return _plant(name, f"then try {prefix}§ again", length, alphabet)


def _base64(text):
    return base64.b64encode(text.encode()).decode()


def pem_lines(seed, label="RSA PRIVATE KEY"):
    """The header, three full lines, a short line and the footer."""
    body = [noise(f"{seed}{n}", 64, ALNUM + "+/") for n in range(3)]
    return [f"-----BEGIN {label}-----", *body, "Q" + noise(seed, 9) + "==", f"-----END {label}-----"]


def _key(name, arrange, label="RSA PRIVATE KEY"):
    lines = pem_lines(name, label)
    return Planted(name, arrange(lines), lines[2])


# One for each rule in the table, under the rule's name.
BY_RULE = [
    _token("anthropic-key", "sk-ant-api03-", 95),
    _token("openai-key", "sk-proj-", 120),
    _token("openrouter-key", "sk-or-v1-", 64, HEX),
    _token("sk-key", "sk-", 48),
    _token("huggingface-token", "hf_", 34),
    _token("groq-key", "gsk_", 52),
    _token("xai-key", "xai-", 80),
    _token("perplexity-key", "pplx-", 48),
    _token("replicate-token", "r8_", 37),
    _token("langsmith-key", "lsv2_pt_", 32, HEX),
    _token("pinecone-key", "pcsk_", 60),
    _token("aws-key", "AKIA", 16, UPPER),
    _token("aws-bedrock-key", "ABSK", 110),
    _token("aws-session-token", "IQoJb3JpZ2lu", 200),
    _token("google-key", "AIza", 35),
    _token("google-token", "ya29.", 100),
    _token("google-secret", "GOCSPX-", 28),
    _token("alibaba-key", "LTAI", 20),
    _token("digitalocean-token", "dop_v1_", 64, HEX),
    _token("heroku-key", "HRKU-", 60),
    _token("fly-token", "fm2_", 100),
    _token("netlify-token", "nfp_", 36),
    _token("databricks-token", "dapi", 32, HEX),
    _token("planetscale-token", "pscale_tkn_", 43),
    _token("supabase-key", "sbp_", 40, HEX),
    _token("pulumi-token", "pul-", 40, HEX),
    _token("tailscale-key", "tskey-auth-", 40),
    _token("openshift-token", "sha256~", 43),
    _token("grafana-token", "glsa_", 41),
    _token("sentry-token", "sntryu_", 64, HEX),
    _token("newrelic-key", "NRAK-", 27, UPPER),
    _token("dynatrace-token", "dt0c01.", 88, UPPER),
    _token("terraform-token", "team.atlasv1.", 67),
    _plant("signed-url", "https://files.example.com/a.zip?sv=2024-01-01&sig=§&sp=r", 44),
    _token("github-token", "ghp_", 36),
    _token("github-fine-grained-token", "github_pat_", 82),
    _token("gitlab-token", "glpat-", 20),
    _token("bitbucket-token", "ATBB", 32),
    _token("circleci-token", "CCIPAT_", 60),
    _token("sonar-token", "squ_", 40, HEX),
    _token("sourcegraph-token", "sgp_", 40, HEX),
    _token("stripe-key", "sk_live_", 24),
    _token("webhook-secret", "whsec_", 32),
    _token("square-token", "sq0atp-", 22),
    _token("shopify-token", "shpat_", 32, HEX),
    _token("meta-token", "EAAG", 120),
    _token("slack-token", "xoxb-1234-5678-", 24),
    _token("slack-cookie", "xoxd-", 80),
    _token("telegram-token", "123456789:AA", 33),
    _token("sendgrid-key", f"SG.{noise('id', 22)}.", 43),
    _token("mailgun-key", "key-", 32, HEX),
    _token("brevo-key", "xkeysib-", 64, HEX),
    _token("twilio-key", "SK", 32, HEX),
    _token("atlassian-token", "ATATT3", 180),
    _token("linear-key", "lin_api_", 40),
    _token("notion-token", "ntn_", 46),
    _token("notion-legacy-token", "secret_", 43),
    _token("figma-token", "figd_", 40),
    _token("postman-key", "PMAK-", 59, HEX),
    _token("slack-webhook", "https://hooks.slack.com/services/T01/B02/", 24),
    _token("discord-webhook", "https://discord.com/api/webhooks/1234/", 68),
    _token("teams-webhook", "https://shop.webhook.office.com/webhookb2/", 64, HEX),
    _token("zapier-webhook", "https://hooks.zapier.com/hooks/catch/1234/", 8),
    _token("npm-token", "npm_", 36),
    _token("pypi-token", "pypi-Ag", 90),
    _token("rubygems-key", "rubygems_", 48, HEX),
    _token("docker-token", "dckr_pat_", 27),
    _token("nuget-key", "oy2", 43, LOWER),
    _token("artifactory-key", "AKCp", 69),
    _token("clojars-token", "CLOJARS_", 60, HEX),
    _token("vault-token", "hvs.", 90),
    _token("doppler-token", "dp.pt.", 43),
    _token("1password-token", "ops_eyJ", 250),
    _token("age-key", "AGE-SECRET-KEY-1", 58, UPPER),
    _token("jwt", ".".join(_base64(part).rstrip("=") for part in ('{"alg":"HS256"}', '{"sub":"42"}', "")), 43),
    _token("encoded-private-key", _base64(pem_lines("")[0] + "\nM"), 200),
    _plant("url-password", "connecting to postgres://shop:§@db.example.com:5432/shop"),
    _plant("url-token", "git clone https://§@git.example.com/shop.git", 40, HEX),
    _plant("authorization", 'curl -H "Authorization: Basic §" https://example.com', 24),
    _plant("bearer", "sent Bearer § to the gateway", 32),
    _plant("cookie", "Cookie: theme=dark; sid=§", 26),
    _plant("mysql", "mysql -u root -p§ shop"),
    _plant("curl", "curl -s \\\n  -u admin:§ https://example.com"),
    _plant("curl-key", "curl -u §: https://example.com", 32),
    _plant("sshpass", "sshpass -p '§' ssh build"),
    _plant("login", "docker login -u ci -p § registry.example.com"),
    _plant("mongo", "mongosh -u admin -p § shop"),
    _plant("redis", "redis-cli -h cache -a § ping"),
    _plant("sqlcmd", "sqlcmd -S db -U sa -P §"),
    _plant("ldap", "ldapsearch -x -D cn=admin -w §"),
    _plant("openssl", "openssl pkcs12 -in site.p12 -passin pass:§"),
    _plant("keytool", "keytool -list -storepass §"),
    _plant("gh-secret", "gh secret set DEPLOY --body §"),
    _plant("htpasswd", "htpasswd -bc users.txt admin §"),
    _plant("piped-password", "echo '§' | docker login -u ci --password-stdin"),
    _plant("here-string-password", "sudo -S make install <<< §"),
    _plant("chpasswd", "echo 'ci:§' | chpasswd"),
    _plant("oracle-command", "sqlplus -s shop/§@db.example.com:1521/orders"),
    _plant("oracle-connection", "jdbc:oracle:thin:shop/§@//db:1521/orders"),
    _plant("sql-password", "CREATE USER shop IDENTIFIED BY '§';"),
    _plant("netrc", "machine example.com login ci password §"),
    _plant("spoken-token", "my API key is § if you need it", 32),
    _plant("spoken-password", "the staging password is §, have a look"),
]

BY_NAME = [
    _plant("env", "DB_PASSWORD=§"),
    _plant("env-qualified", "DB_PASSWORD_TEST=§"),
    _plant("env-word-first", "TOKEN_GITHUB=§"),
    _plant("env-export", 'export STRIPE_SECRET="§"'),
    _plant("env-joined", "PGPASSWORD=§ psql shop"),
    _plant("env-any-key", "MAPS_KEY=§", 32, HEX),
    _plant("aws-secret", "aws_secret_access_key = §", 40, ALNUM + "/+"),
    _plant("aws-configure", "aws configure set aws_secret_access_key §", 40),
    _plant("json", '{"user": "ci", "password": "§"}'),
    _plant("json-camel-case", '{"clientSecret":"§"}'),
    _plant("json-escaped", r'"{\"api_key\": \"§\"}"'),
    _plant("yaml", "db:\n  password: §\n  port: 5432"),
    _plant("yaml-block", "client_secret: |\n  §\nport: 80"),
    _plant("yaml-pair", "- name: API_TOKEN\n  value: §"),
    _plant("toml", "auth_token = '§'"),
    _plant("npmrc", "//registry.example.com/:_authToken=§", 36, HEX),
    _plant("xml", "<password>§</password>"),
    _plant("xml-attribute", '<add key="ApiKey" value="§" />'),
    _plant("query-string", "https://example.com/v1/items?access_token=§&page=2", 24),
    _plant("connection-string", "Server=db;User Id=sa;Password=§;Encrypt=true"),
    _plant("azure-storage", "AccountName=shop;AccountKey=§==;EndpointSuffix=example.com", 86),
    _plant("api-key-header", "curl -H 'X-Api-Key: §' https://example.com", 32, HEX),
    _plant("flag", "deploy --password § --yes"),
    _plant("flag-equals", "deploy --token=§"),
    _plant("dockerfile", "ENV APP_SECRET §"),
    _plant("python", 'SECRET_KEY: str = "§"'),
    _plant("python-environ", 'os.environ["API_KEY"] = "§"'),
    _plant("python-default", 'os.getenv("DB_PASSWORD", "§")'),
    _plant("javascript", "const apiKey = `§`;"),
    _plant("go", 'token := "§"'),
    _plant("php", "'password' => '§',"),
]

PRIVATE_KEYS = [
    _key("key-whole", "\n".join),
    _key("key-openssh", "\n".join, "OPENSSH PRIVATE KEY"),
    _key("key-pgp", "\n".join, "PGP PRIVATE KEY BLOCK"),
    _key("key-without-end", lambda lines: "\n".join(lines[:4])),
    _key("key-without-start", lambda lines: "\n".join(lines[2:])),
    _key("key-in-diff", lambda lines: "\n".join("+" + line for line in lines)),
    _key("key-numbered", lambda lines: "\n".join(f"{n:6}→{line}" for n, line in enumerate(lines[:4], 1))),
    _key("key-in-json", lambda lines: '{"pem": "' + "\\n".join(lines) + '\\n"}', "PRIVATE KEY"),
]

_whole = noise("split", 36)
OTHERS = [
    Planted("split-by-colour", f"found \x1b[1;31mghp\x1b[0m_{_whole} in the file", _whole),
    Planted("split-in-json", rf"found \u001b[1;31mghp\u001b[0m\u200b_{_whole} in the file", _whole),
    Planted("split-by-zero-width", f"found gh\u200bp\u200d_{_whole} in the file", _whole),
    _plant("dsn", "shop:§@tcp(db:3306)/shop"),
    _plant("email", "write to §@example.com today", 10, LOWER),
]

SECRETS = [*BY_RULE, *BY_NAME, *PRIVATE_KEYS, *OTHERS]
