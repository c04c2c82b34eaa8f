"""Lists the secrets that are known by their shape or by the words around them.

A rule's pattern is tried only at the positions where one of its triggers begins, in any case. It hides its group
`secret`, or else all that it matched. A repeat that can be followed by a failure is bounded or stops at the next
trigger, so every rule runs in linear time. Lengths are lower than the real ones, because tokens get cut short.
"""

import re
from typing import NamedTuple

from daybook.privacy.escapes import AFTER_ESCAPE
from daybook.privacy.named import is_mask, is_placeholder
from daybook.privacy.scan import Span, compiled


class Rule(NamedTuple):
    """Describes one shape of secret. `name` is unique, and `kind` goes into the marker."""

    name: str
    kind: str
    triggers: tuple[str, ...]
    pattern: str
    starts_word: bool = False

    def find(self, text: str, at: int) -> Span | None:
        """Return the secret that belongs to the trigger at this position, if there is one."""
        if self.starts_word and not _START.match(text, at):
            return None
        match = compiled(self.pattern, re.ASCII).match(text, at)
        if not match:
            return None
        if "secret" not in match.re.groupindex:
            return None if is_mask(match[0]) else Span(*match.span(), self.kind)
        start, end = match.span("secret")
        if text[start] in "\"'" and text[end - 1] == text[start]:
            start, end = start + 1, end - 1
        return None if is_placeholder(text[start:end]) else Span(start, end, self.kind)


# This matches the start of a word, which may follow an escape such as \n.
_START = re.compile(rf"(?<![A-Za-z0-9])|{AFTER_ESCAPE}", re.ASCII)
# A word may end in the underscores of Markdown's emphasis.
_END = r"(?!_*+[A-Za-z0-9])"
# This tells a token from an identifier with the same prefix: a digit among letters, or case that keeps changing.
_RANDOM = r"(?=[\w+/=-]{0,48}?(?:\d[A-Za-z]|[A-Za-z]\d\d|[a-z][A-Z]{2}|\d{6}|[A-Za-z]{24}))"
_ALNUM, _HEX, _URLSAFE, _BASE64 = "[A-Za-z0-9]", "[0-9a-fA-F]", r"[\w-]", "[A-Za-z0-9+/=]"
_ARGUMENT = r"""(?P<secret>"[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s"'`\\;|&<>~-][^\s"'`\\;|]{0,500})"""
_HEADER_COLON = r"""(?:\\*+["']\]?[ \t]{0,8}[:=,]|[ \t]{0,8}[:=])[ \t]{0,8}(?:[fb]?\\*+["'`])?"""
_READS_A_SECRET = (
    r"(?:--(?:password|passwd|pass|token)-stdin|--with-token|--passphrase-fd[ =]0|passwd --stdin"
    r"|sudo (?:-[A-Za-z]{1,4} (?:\w{1,32} )?){0,3}(?:-[A-Za-z]{0,3}S[A-Za-z]{0,3}|--stdin))(?![\w-])"
)
_ORACLE_TOOLS = ("sqlplus", "sqlldr", "sqlcl", "expdp", "impdp", "rman")
_ORACLE_LOGIN = r"""[A-Za-z][\w$#]{0,60}+/(?P<secret>\\?"[^"\n]{1,100}"|[^\s"'`@/;]{1,100}+)"""


def _token(kind: str, prefixes: str, body: str, name: str = "") -> Rule:
    """Make the rule for a token that is one of these space-separated prefixes and then the body."""
    literals = prefixes.split()
    pattern = f"(?:{'|'.join(map(re.escape, literals))}){body}"
    return Rule(name or kind, kind, tuple(literals), pattern, starts_word=True)


def _webhook(name: str, host: str, path: str) -> Rule:
    return Rule(name, "webhook", (host,), rf"{re.escape(host)}{path}(?P<secret>[\w/@%-]{{16,}})")


def _command(name: str, programs: str, option: str) -> Rule:
    """Make the rule for a password that follows `option` in the same command as one of these programs."""
    program = f"(?:{'|'.join(programs.split())})"
    arguments = rf"(?:\\\n|(?![ \t]{program}|&&| \| )[^\n;]){{0,600}}?"
    pattern = rf"{program}[\w.-]{{0,12}}+(?=[ \t]){arguments}[ \t]{option}{_ARGUMENT}"
    return Rule(name, "password", tuple(programs.split()), pattern, starts_word=True)


RULES: tuple[Rule, ...] = (
    # AI providers
    _token("anthropic-key", "sk-ant-", f"{_URLSAFE}{{10,}}"),
    _token("openai-key", "sk-proj- sk-svcacct- sk-admin-", f"{_RANDOM}{_URLSAFE}{{8,}}"),
    _token("openrouter-key", "sk-or-v1-", f"{_ALNUM}{{8,}}"),
    _token("api-key", "sk- sk_", f"(?!ecdsa-|ssh-|live_|test_){_RANDOM}{_URLSAFE}{{14,}}", "sk-key"),
    _token("huggingface-token", "hf_ api_org_", f"{_RANDOM}{_ALNUM}{{16,}}"),
    _token("groq-key", "gsk_", f"{_RANDOM}{_ALNUM}{{16,}}"),
    _token("xai-key", "xai-", f"{_RANDOM}{_ALNUM}{{20,}}"),
    _token("perplexity-key", "pplx-", f"{_ALNUM}{{20,}}"),
    _token("replicate-token", "r8_", f"{_RANDOM}{_ALNUM}{{20,}}"),
    _token("langsmith-key", "lsv2_", r"(?:pt|sk)_\w{16,}"),
    _token("pinecone-key", "pcsk_", r"\w{20,}"),
    # Cloud and data platforms
    _token("aws-key", "AKIA ASIA ABIA ACCA", r"(?:[A-Z0-9]{16,}|(?=[A-Z]{0,15}\d)[A-Z0-9]{8,})(?![a-z])"),
    _token("aws-key", "ABSK bedrock-api-key-", f"{_BASE64}{{30,}}", "aws-bedrock-key"),
    _token("aws-key", "IQoJb3JpZ2lu FwoGZXIvYXdz", "[A-Za-z0-9+/=%]{20,}", "aws-session-token"),
    _token("google-key", "AIza", f"{_URLSAFE}{{16,}}"),
    _token("google-token", "ya29.", r"[\w.-]{16,}"),
    _token("google-secret", "GOCSPX-", f"{_URLSAFE}{{10,}}"),
    _token("alibaba-key", "LTAI", f"{_ALNUM}{{12,}}"),
    _token("digitalocean-token", "dop_v1_ doo_v1_ dor_v1_", f"{_ALNUM}{{10,}}"),
    _token("heroku-key", "HRKU-", f"{_URLSAFE}{{16,}}"),
    _token("fly-token", "fo1_ fm1a_ fm1r_ fm2_", r"[\w+/=-]{30,}"),
    _token("netlify-token", "nfp_", f"{_ALNUM}{{20,}}"),
    _token("databricks-token", "dapi", rf"{_HEX}{{16,}}(?:-\d)?"),
    _token("planetscale-token", "pscale_", r"(?:tkn|pw|oauth)_[\w.=-]{12,}"),
    _token("supabase-key", "sbp_ sb_secret_", f"{_RANDOM}{_URLSAFE}{{16,}}"),
    _token("pulumi-token", "pul-", f"{_HEX}{{20,}}"),
    _token("tailscale-key", "tskey-", f"{_RANDOM}{_URLSAFE}{{16,}}"),
    _token("openshift-token", "sha256~", f"{_URLSAFE}{{30,}}"),
    _token("grafana-token", "glc_ glsa_ eyJrIjoi", rf"{_RANDOM}[\w+/=]{{20,}}"),
    _token("sentry-token", "sntrys_ sntryu_", r"[\w+/=]{20,}"),
    _token("newrelic-key", "NRAK- NRII- NRJS-", f"{_URLSAFE}{{16,}}"),
    _token("dynatrace-token", "dt0c01.", r"[\w.]{20,}"),
    Rule("terraform-token", "terraform-token", (".atlasv1.",), r"\.atlasv1\.(?P<secret>[\w=-]{20,})"),
    Rule(
        "signed-url", "signature", ("sig ", "signature "), r"(?i)(?<=[?&;-])sig(?:nature)?=(?P<secret>[\w%+/=-]{20,})"
    ),
    # Code hosts and CI
    _token("github-token", "ghp_ gho_ ghu_ ghs_ ghr_", rf"{_ALNUM}{{8}}\w*"),
    _token("github-token", "github_pat_", rf"{_RANDOM}\w{{12,}}", "github-fine-grained-token"),
    _token(
        "gitlab-token",
        "glpat- gldt- glrt- glptt- glcbt- glft- glffct- glimt- glagent- gloas- glsoat- GR1348941",
        r"[\w-]{10,}(?:\.[\w-]+)*",
    ),
    _token("bitbucket-token", "ATBB ATCTT", r"[\w=-]{20,}"),
    _token("circleci-token", "CCIPAT_ CCIPRJ_", r"\w{20,}"),
    _token("sonar-token", "squ_ sqp_ sqa_", f"{_HEX}{{20,}}"),
    _token("sourcegraph-token", "sgp_", rf"{_RANDOM}\w{{20,}}"),
    # Payments and shops
    _token("stripe-key", "sk_live_ sk_test_ sk_prod_ rk_live_ rk_test_ rk_prod_", f"{_ALNUM}{{8,}}"),
    _token("webhook-secret", "whsec_", f"{_BASE64}{{12,}}"),
    _token("square-token", "sq0atp- sq0csp-", f"{_URLSAFE}{{12,}}"),
    _token("shopify-token", "shpat_ shpca_ shppa_ shpss_", f"{_ALNUM}{{12,}}"),
    _token("meta-token", "EAAA EAAB EAAC EAAG EAAM", f"(?<![+/]....){_RANDOM}{_URLSAFE}{{56,}}"),
    # Chat, mail and issue trackers
    _token("slack-token", "xox xapp-", r"(?:(?:e\.xox)?[abceprs]-|(?<=-))[\w-]{8,}"),
    _token("slack-token", "xoxd-", r"[\w%+/=-]{20,}", "slack-cookie"),
    Rule("telegram-token", "telegram-token", (":aa",), r"(?<=\d{6}):(?P<secret>AA[\w-]{28,})"),
    _token("sendgrid-key", "SG.", r"(?:[\w-]{16,64}\.[\w-]{8,}|[\w-]{22,})"),
    _token("mailgun-key", "key-", rf"(?<!-key-)(?:(?<![^\W_]_key-)|(?<=_x00.._key-)){_HEX}{{32}}{_END}"),
    _token("brevo-key", "xkeysib- xsmtpsib-", f"{_URLSAFE}{{20,}}"),
    _token("twilio-key", " ".join(f"SK{digit:x}" for digit in range(16)), rf"{_HEX}{{31}}{_END}"),
    _token("atlassian-token", "ATATT", r"[\w=-]{16,}"),
    _token("linear-key", "lin_api_ lin_oauth_", f"{_ALNUM}{{12,}}"),
    _token("notion-token", "ntn_", f"{_RANDOM}{_ALNUM}{{20,}}"),
    _token("notion-token", "secret_", f"{_RANDOM}{_ALNUM}{{40,}}", "notion-legacy-token"),
    _token("figma-token", "figd_", f"{_URLSAFE}{{20,}}"),
    _token("postman-key", "PMAK-", f"{_URLSAFE}{{20,}}"),
    _webhook("slack-webhook", "hooks.slack.com", "/(?:services|workflows|triggers)/"),
    _webhook("discord-webhook", "discord", r"(?:app)?\.com/api/(?:v\d\d?/)?webhooks/"),
    _webhook("teams-webhook", ".office.com", "/webhook(?:b2)?/"),
    _webhook("zapier-webhook", "hooks.zapier.com", "/hooks/"),
    # Package registries
    _token("npm-token", "npm_", f"{_RANDOM}{_ALNUM}{{16,}}"),
    _token("pypi-token", "pypi-Ag", f"{_URLSAFE}{{12,}}"),
    _token("rubygems-key", "rubygems_", f"{_HEX}{{16,}}"),
    _token("docker-token", "dckr_pat_ dckr_oat_", f"{_URLSAFE}{{10,}}"),
    _token("nuget-key", "oy2", f"[a-z0-9]{{43}}{_END}"),
    _token("artifactory-key", "AKCp cmVmdGtu", f"{_ALNUM}{{30,}}"),
    _token("clojars-token", "CLOJARS_", "[a-f0-9]{30,}"),
    # Vaults
    _token("vault-token", "hvs. hvb. hvr.", f"{_RANDOM}{_URLSAFE}{{16,}}"),
    _token("doppler-token", "dp.pt. dp.st. dp.sa. dp.ct.", r"[\w.-]{20,}"),
    _token("1password-token", "ops_eyJ", r"[\w+/=-]{20,}"),
    _token("age-key", "AGE-SECRET-KEY-1", "[A-Z0-9]{16,}"),
    # Formats
    _token("jwt", "eyJ", r"(?:[\w-]{6,500}+={0,2}\.(?:[\w=-]{2,}|(?=\.))(?:\.{1,2}[\w=-]+)*|(?:hbGci|0eXAi)[\w-]{6,})"),
    # "-----BEGIN " and a private key's label, themselves in base64, as in a kubeconfig.
    _token(
        "private-key",
        "LS0tLS1CRUdJTi",
        f"B(?:SU0EgUFJJVkFU|QUklWQVRF|FQyBQUklWQVRF|PUEVOU1NIIFBSSVZBVE){_BASE64}+",
        "encoded-private-key",
    ),
    Rule(
        "url-password",
        "password",
        ("://",),
        r"""://[^\s:/?#"'`\[\]]{0,128}+:(?!\d{1,5}[/?#,])(?P<secret>(?:(?!://)[^\s/"`]){1,500}"""
        r"""|(?:(?!://)[^\s@"'`]){1,99}(?<!/))@(?=[\w\[${<])""",
    ),
    Rule("url-token", "token", ("://",), rf"://{_RANDOM}(?P<secret>[\w-]{{20,500}}+)(?::(?:x-oauth-basic)?)?@\w"),
    # Headers
    Rule(
        "authorization",
        "authorization",
        ("authorization",),
        rf"(?i:authorization){_HEADER_COLON}(?i:basic|bearer|token|bot|api-?key|key|negotiate|ntlm|ssws|oauth) {{1,4}}"
        r"(?!(?:auth|header|scheme|credential)[a-z]*\b)(?P<secret>[\w.~+/=:|!@#%*-]+)",
    ),
    Rule("bearer", "authorization", ("bearer",), rf"(?i:bearer) {_RANDOM}(?P<secret>[\w.~+/=|-]{{12,}})"),
    Rule(
        "cookie",
        "cookie",
        ("cookie",),
        rf"""(?i:cookie)(?:{_HEADER_COLON}| ["'])"""
        r"""(?P<secret>[\w.-]{1,80}+=[^\s"'`\\;=>][^\s"'`\\;]*+(?:; ?[\w.-]{1,80}+=[^\s"'`\\;]*+)*)""",
    ),
    # Command lines. Long options such as --password are secret names: see named.py.
    _command("mysql", "mysql mariadb", "-p"),
    _command("curl", "curl", r"""(?:-[a-zA-Z]{0,4}[uU] ?|--(?:proxy-)?user[ =])["']?[^\s:"']{0,128}+:"""),
    _command("curl-key", "curl", r"""(?:-u ?|--user[ =])["']?(?=[\w-]{16,200}+:["'\s])"""),
    _command("sshpass", "sshpass", "(?<=sshpass )-p ?"),
    _command("login", "login", r"(?<!mkdir )-p[ =](?!\d+:\d)"),
    _command("mongo", "mongo", r"-p (?!\d+:\d)"),
    _command("redis", "redis-cli", "-a "),
    _command("sqlcmd", "sqlcmd", "-P ?"),
    _command("ldap", "ldapsearch ldapadd ldapmodify", "-w "),
    _command("openssl", "openssl", "-pass(?:in|out|word)? pass:"),
    _command("keytool", "keytool jarsigner", "-(?:src|dest)?storepass "),
    _command("gh-secret", "secret", "(?:--body|-b)[ =]"),
    _command("htpasswd", "htpasswd", r"-(?:(?=\w{0,4}n)\w{0,4}b\w{0,4}|\w{0,4}b\w{0,4} \S{1,200}+) \S{1,99}+ "),
    Rule(
        "piped-password",
        "password",
        ("echo ", "printf "),
        rf"""(?:echo(?: -[ne]{{1,2}})?|printf(?: ["']?%s(?:\\{{1,2}}n)?["']?)?) {{1,4}}(?:\\(?="))?{_ARGUMENT}"""
        rf"""(?:\\")?(?:\s|\\\n){{0,20}}+\|(?!\|)(?:\\\n|(?!&&)[^\n;|]){{0,300}}?{_READS_A_SECRET}""",
    ),
    Rule(
        "here-string-password",
        "password",
        ("sudo ", "--pass", "--token-stdin", "--with-token"),
        rf"{_READS_A_SECRET}(?:(?!&&|sudo )[^\n;|<]){{0,300}}+<<< ?{_ARGUMENT}",
    ),
    Rule(
        "chpasswd",
        "password",
        ("echo ",),
        r"""echo ["']?[\w.-]{1,40}+:(?P<secret>[^\s"'|]{1,200}+)["']? ?\| ?(?:sudo )?chpasswd""",
    ),
    Rule(
        "oracle-command",
        "password",
        tuple(f"{tool} " for tool in _ORACLE_TOOLS),
        rf"""(?:{"|".join(_ORACLE_TOOLS)}) (?:(?:-\w{{1,10}}|target) ){{0,4}}"""
        rf"""(?:userid=)?["']?{_ORACLE_LOGIN}""",
        starts_word=True,
    ),
    Rule(
        "oracle-connection",
        "password",
        ("oracle", "conn", "dsn", "ora_"),
        r"""(?i:oracle:(?:thin|oci8?):|(?:oracle|conn|dsn|ora_)\w{0,30}+\\?["']?(?: ?[=:(] ?| )\\?["']?)"""
        rf"{_ORACLE_LOGIN}@(?!v?\d+(?:\.\d+){{0,2}}(?![\w.])|sha256:|latest\b)",
    ),
    # Passwords in files and code with a syntax of their own
    Rule(
        "sql-password",
        "password",
        ("identified", "password"),
        r"(?:(?i:identified (?:with \w{1,40} )?by)|PASSWORD|(?i:(?<=with )password)) (?P<secret>'[^'\n]{1,200}')",
    ),
    Rule(
        "netrc",
        "password",
        ("login",),
        r"login[ \t]{1,8}\S{1,128}+(?<!and)(?<!with)(?<!or)\s{1,16}password[ \t]{1,8}"
        r"""(?P<secret>[^\s"'`\\]{1,200}+)(?![ \t]\w)""",
    ),
    Rule(
        "spoken-token",
        "token",
        ("token ", "api ", "secret "),
        rf"""(?i:token|api key|secret) is:? ["'`]?{_RANDOM}(?P<secret>[\w+/=-]{{20,}})""",
    ),
    Rule(
        "spoken-password",
        "password",
        ("password",),
        r"""(?i:password) (?:is|was|to):? ["'`]?(?=[A-Za-z]{0,40}\d)(?P<secret>[^\s"'`]{5,200}[^\s"'`.,])""",
    ),
)
