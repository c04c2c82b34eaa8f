"""Finds values that are secret because of their name: in env files, JSON, YAML, TOML, XML, URLs, flags and code."""

import re
from functools import lru_cache
from typing import NamedTuple

from daybook.privacy.scan import Span, compiled

_KEYWORDS = ("pass", "pwd", "_pw", "secret", "token", "key", "auth", "credential", "salt", "cookie")
TRIGGERS = (*_KEYWORDS, "_pat ", "_pat_", "_pat:", "_pat\\")  # not _path


class Meaning(NamedTuple):
    """Says what kind of secret a name implies. Unless `sure`, only a random-looking value under it is hidden."""

    kind: str
    sure: bool
    is_qualified: bool = False  # unknown words follow the keyword, so the value must look the part


# These are matched against a name's words, in lower case and joined by "_". The first match wins.
_NAMES: tuple[tuple[str, Meaning | None], ...] = (
    (r"^(?:is|has|use|show|hide|require|max|min|num)_", None),
    (r"(?:^|_)(?:page|next|continuation|cancel|cancellation|pad|eos|bos|unk|sep|cls|mask|start|end)_token$", None),
    (r"(?:^|_)(?:public|pub|publishable|primary|foreign|cache|sort|partition|idempotency|object|host)_key$", None),
    (r"(?:password|passwd|pass_?phrase|passcode)s?$|(?:^|_)pwd$|_pw$", Meaning("password", True)),
    (
        r"(?:db|database|mysql|pg|postgres|redis|smtp|mail|ftp|ssh|admin|root|user|auth|proxy|key|require)_?pass$",
        Meaning("password", True),
    ),
    (r"secret$|secret_?(?:access_?)?key(?:_base)?$", Meaning("secret", True)),
    (r"token$", Meaning("token", True)),
    (r"(?:api|access|subscription|license|account|app|application|service|admin)_?key$", Meaning("api-key", True)),
    (r"(?:private|signing|encryption|master|auth|client|shared|hmac|jwt)_?key(?:_data)?$", Meaning("secret", True)),
    (r"(?:^|_)authorization$", Meaning("authorization", True)),
    (r"(?:^|_)(?:pass|auth|credentials?|salt|secrets|api_keys)$|._key$|_pat$", Meaning("secret", False)),
    (r"(?:^|_)cookie$", Meaning("cookie", False)),
    (r"^key$", Meaning("key", False)),
)
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
# After the keyword, these say which secret it is...
_QUALIFIERS = re.compile(
    r"(?:_(?:value|base|b|hex|raw|plain|prod|production|dev|development|staging|stage|live|old|new|v|test|testing|qa"
    r"|uat|ci|local|sandbox|backup|primary|secondary|previous|admin|root|readonly|ro|rw|confirm|confirmation))+$"
)
# ...and these, that the value is only about one.
_ABOUT = re.compile(
    r"(?:file(?:name)?|path|dir|ur[li]|uuid|endpoint|host|port|name|id|arn|ref|type|kind|format|prefix|suffix|header"
    r"|field|param|env|var|len|length|size|count|min|max|limit|budget|usage|ttl|timeout|expir[a-z]+|lifetime|age|at"
    r"|time|date|day|second|m|hash|hasher|sha|digest|fingerprint|alg|algo|algorithm|encoding|cipher|method|mode|policy"
    r"|pattern|regex|re|char|label|text|title|hint|prompt|placeholder|message|msg|error|help|enabled|required|reset"
    r"|version|provider|backend|store|manager|helper|command|cmd|scope|issuer|audience|region|bucket|user|username"
    r"|email|address|domain|class|selector|input|stdin|index|model|source|location|authentication|encryption)s?"
)
_MOST_QUALIFIERS = 3
_MIXED = re.compile(r"(?=.*[A-Za-z])(?=.*[\d!@#%^])[^\s()\[\]{}<>\\]{6,}|(?=.*[a-z][A-Z]{2})[A-Za-z]{16,}")
_TEST_NAME = re.compile(r"(?i:test|benchmark|example|fuzz)")

_NAME_BACKWARDS = re.compile(r"[A-Za-z0-9_.-]*")
_AFTER_NAME = re.compile(
    r"""
    (?!tokens|tokeniz|passed|keyword|keyboard|authent|author\b)                       # frequent, and never a secret
    (?P<tail>[\w-]{0,40}+)
    (?: (?:\\{0,8}["'`]\]?|\*\*)? (?P<sign>[ \t]{0,40}+(?::=|=>|\?=|=(?!=)|:(?!:)(?:\*\*(?=\ ))?)[ \t]{0,40}+)
        (?:(?:&?str|[sS]tring|SecretStr|Optional\[str\]|str\ \|\ None)\ ?=\ ?)?       # a typed variable
      | (?P<pair>\\{0,8}["']?,?(?:\s|\\n){0,40}+\\{0,8}["']?value\\{0,8}["']?\ ?[:=]\ ?)     # name: X, value: Y
      | (?P<argument>\\{0,8}["'],\ ?)(?=\\{0,8}["'])
      | (?P<tag>>)
      | (?P<space>[ \t]{1,4}+)
    )
    """,
    re.VERBOSE | re.ASCII,
)
# A string that was cut off ends with its line.
_QUOTED = re.compile(
    r"""[bru]?(?:
        (?P<escaped>\\{1,8}["'])(?P<a>(?:(?!(?P=escaped))[^\n])*+)
      | (?P<quote>\"\"\"|["'`])(?P<b>(?:\\.|(?!(?P=quote))[^\n])*+)
    )""",
    re.VERBOSE,
)
_BLOCK = re.compile(r"[|>][+-]?(?P<indent>(?:\n|\\n)[ ]{1,80}+)(?P<value>(?:(?P=indent)|(?!\\n)[^\n])+)")
_PHRASE = re.compile(r"[a-z0-9]{1,20}(?: [a-z0-9]{1,20}){1,11}(?![^\n])")
_PROSE = re.compile(r"\b(?:an?|the|of|for|to|i[fns]|or|and|not?|with|used?|str|string|optional|pass\w*)\b")
_BARE = re.compile(r"""(?:(?!\\[nr"]|[&;,][\w ]{1,40}=|,\w{1,40}:|\)[,;{]|</)[^\s"'`])*+""")
_BARE_IN_ENV = re.compile(r"""(?:(?!\\[nr"]|[&;,][\w ]{1,40}=|</)[^\s"'`])*+""")  # no minified code to stop at
_LONGEST_JUDGED = 200
_SPACED_SYNTAX = re.compile(r"(?:\b|\\n)(?:ENV|ARG|configure set|config set|setx|setenv|set -g?x) $")
_SETTER = re.compile(r"""(?:(?i:set|put|add)\w*|getenv|environ\.get|define)\(\\*["']$""")
_EXPRESSION = re.compile(r"[(\[{<]|[!&*$@]?[A-Za-z_][\w.?:>-]*(?:!?\(|\[|<)|\\")
_IDENTIFIER = re.compile(r"[!&*$@:]?[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*[!?]?", re.ASCII)
_TYPE = re.compile(r"(?i)&?(?:str|bytes|u?int\d*|[uif]\d+|bool|boolean|number|float|any|text|object|await|new|self)")
# Parsers and themes have tokens too: a few characters, a colour, a label, a regular expression.
_NOT_A_TOKEN = re.compile(r".{0,3}|#[0-9A-Fa-f]{3,8}|[A-Za-z]+(?: [A-Za-z.,']+)+|(?:\[|\(\?).*")
_NAMES_A_SECRET = re.compile(r"(?i)passw|secret|token|key|auth|cred")

_PLACEHOLDER = r"""(?xi)
      [\W_]{0,8} | [*•.…x_-]+ | \[redacted:[\w-]+\] | \[?(?:redacted|filtered|hidden|masked)\]?
    | (?:(?:bearer|basic|token)\ )?
      (?: \$\{.* | \$\(.* | \{\{.* | \#?\{[\w.\[\]'"()]*\}? | <[^<>]*>(?::<[^<>]*>)? | %\w+% | %(?:\(\w+\))?[sv](?::%s)?
        | \$env:\w+ | (?-i:\$(?:[A-Z_][A-Z0-9_]*|[a-z_][A-Za-z_]*|\d))
        | (?:your|insert|enter)[-_ ][a-z_ -]+ )
    | true|false|null|nil|none|undefined|yes|no|on|off|required|optional|string\??|include|omit|same-origin|inherit
    | bearer\ ?|basic\ ?|token|(?:api[-_ ]?)?key|value|(?:op|vault)://.*|arn:aws:.*
    """
_MASK = re.compile(r"[A-Za-z_-]{1,12}[_-][xX]{8,}")
# A path or a URL only says where a secret is kept.
_LOCATION = re.compile(r"(?:~|\.{1,2}|/\.?[a-z]{3,}|/Users|/Volumes)/.*|/[a-z]+|~|[A-Za-z]:[\\/].*|https?://[^@]*")
_TOKEN = re.compile(r"[\w+/=.~:|%$!@#^&*-]{16,}", re.ASCII)
_CHANGE = re.compile(r"[A-Za-z]\d|\d[A-Za-z]|[a-z][A-Z]{2}")
_ID = re.compile(r"(?:toolu|srvtoolu|msg|req|wf)_\w+|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")


@lru_cache(maxsize=4096)
def meaning_of(name: str) -> Meaning | None:
    """Return what kind of secret a value under this name would be, or None for an ordinary name."""
    words = "_".join(_WORD.findall(name[-80:])).lower()
    if not any(keyword in words for keyword in _KEYWORDS) and "_pat_" not in f"{words}_":
        return None
    for spelling in (words, _QUALIFIERS.sub("", words)):
        for pattern, meaning in _NAMES:
            if re.search(pattern, spelling):
                # In the environment, ANYTHING_PASS is a password.
                is_password = meaning and name.isupper() and spelling.endswith("_pass")
                return Meaning("password", True) if is_password else meaning
    return _meaning_within(words, is_env=name.isupper())


def _meaning_within(words: str, *, is_env: bool) -> Meaning | None:
    """Return the kind of secret implied by a name whose keyword is not its last word, such as TOKEN_GITHUB."""
    for _ in range(_MOST_QUALIFIERS):
        words, _, last = words.rpartition("_")
        if _ABOUT.fullmatch(last):
            return None
        for pattern, meaning in _NAMES:
            if re.search(pattern, words):
                # Constants such as TOKEN_COMMA and PASSWORD_CHANGED open with the word; DB_PASSWORD_EU does not.
                is_plain = is_env and "_" in words and meaning and meaning.kind != "token"
                return meaning and meaning._replace(is_qualified=not is_plain)
    return None


def is_secret(meaning: Meaning, value: str) -> bool:
    """Return whether a literal value should be hidden, given what its name implies."""
    if is_placeholder(value) or _LOCATION.fullmatch(value):
        return False
    if meaning.kind == "cookie":
        return looks_random(value) or re.match(r"[\w.-]+=\w", value) is not None
    if meaning.kind == "key":
        # Maps are often keyed by hashes.
        return looks_random(value) and not re.fullmatch(r"[0-9a-f]+|.*[.:/].*", value)
    if meaning.sure and meaning.is_qualified:
        return _MIXED.fullmatch(value[:_LONGEST_JUDGED]) is not None
    return meaning.sure or looks_random(value)


def find_named(text: str, at: int) -> Span | None:
    """Return the secret value that is assigned to the name at this position, if there is one."""
    after = _AFTER_NAME.match(text, at)
    if not after:
        return None
    before = _NAME_BACKWARDS.match(text[max(0, at - 60) : at][::-1])
    start = at - (before.end() if before else 0)
    if text[start - 1 : start] == "\\" and start < at:
        start += 1  # the n of \n
    name = text[start : after.end("tail")]
    meaning = meaning_of(name)
    if not meaning:
        return None
    lead = text[max(0, start - 24) : start]
    is_flag = name.startswith("--")
    if after["space"] and not (is_flag or name.endswith("requirepass") or _SPACED_SYNTAX.search(lead)):
        return None
    if after["argument"] and not (is_flag or _SETTER.search(lead)):
        return None
    if after["tag"] and not lead.endswith(("<", ":")):
        return None
    if lead.endswith("${") or (lead.endswith("/") and after["sign"] == ": "):
        return None  # a shell expansion, or a path at the head of a message
    if name == "PASS" and after["sign"] == ": " and (lead.endswith("--- ") or _TEST_NAME.match(text, after.end())):
        return None  # a test runner's verdict
    if quoted := _QUOTED.match(text, after.end()):
        return _quoted_value(quoted, meaning, lead)
    if meaning.is_qualified:
        return _bare_value(text, after, name, meaning, lead)
    if meaning.sure and (block := _BLOCK.match(text, after.end())):
        return Span(*block.span("value"), meaning.kind)
    if meaning.kind == "password" and after["sign"] == ": " and not lead.rpartition("\n")[2].strip():
        phrase = _PHRASE.match(text, after.end())
        if phrase and not _PROSE.search(phrase[0]):
            return Span(*phrase.span(), meaning.kind)
    return _bare_value(text, after, name, meaning, lead)


def _quoted_value(quoted: re.Match[str], meaning: Meaning, lead: str) -> Span | None:
    group = "a" if quoted["escaped"] else "b"
    value = quoted[group]
    # In input("Password: ") the quote closes a string, and what follows it is code.
    if re.match(r"[\s,;)\]}]|\.\w+\(|\+ ?\w+ ?[+);]", value) or not is_secret(meaning, value):
        return None
    if lead.endswith("`") and quoted["quote"] == "`" and " " in value:
        return None
    if meaning.kind in ("token", "api-key") and _NOT_A_TOKEN.fullmatch(value):
        return None
    return Span(*quoted.span(group), meaning.kind)


def _bare_value(text: str, after: re.Match[str], name: str, meaning: Meaning, lead: str) -> Span | None:
    start = after.end()
    pattern = _BARE_IN_ENV if name.isupper() else _BARE
    bare = pattern.match(text, start, start + _LONGEST_JUDGED)
    whole = bare[0] if bare else ""
    value = whole.rstrip(",;)]}.:\\")
    if len(value) < 3 or value[0] in "-=" or not is_secret(meaning, value) or _TYPE.fullmatch(value):
        return None
    following = text[start + len(value) : start + len(value) + 2]
    is_setting = bool(after["tag"] or after["pair"]) or (after["sign"] == "=" and not following.startswith((",", ")")))
    if after["tag"] and not text.startswith("</", start + len(whole)) and len(whole) < _LONGEST_JUDGED:
        return None  # <password> as a placeholder
    in_code = name.startswith(("self.", "this.")) or lead.endswith("    ")
    if in_code and after["sign"] == " = " and value.isalpha() and value.islower():
        return None  # one variable assigned to another
    if _IDENTIFIER.fullmatch(value) and value.replace("_", "").isalpha() and after["sign"] and not is_setting:
        is_secret_word = _is_whole_entry(lead, following) and _is_secret_word(value, name, meaning, after["sign"])
        if not (is_secret_word or looks_random(value)):
            return None
    elif _is_code_or_prose(value, name, meaning, is_setting, following):
        return None
    if len(whole) == _LONGEST_JUDGED and (rest := pattern.match(text, start)):
        value = rest[0]
    return Span(start, start + len(value), meaning.kind)


def _is_code_or_prose(value: str, name: str, meaning: Meaning, is_setting: bool, following: str) -> bool:
    """Return whether an unquoted value is code or prose rather than a secret.

    `password: x` may be YAML, a type, an argument or a sentence, and only the value can tell.
    """
    is_env = is_setting and name.isupper()
    if _EXPRESSION.match(value) and not (is_env and value[0].isalnum() and not following.startswith((")", "]"))):
        return True
    if value.replace(",", "").replace(".", "").isdigit():
        return meaning.kind != "password" and len(value) < 8
    if not _IDENTIFIER.fullmatch(value):
        return not (is_setting or re.search(r"[\d!@#$%^&]", value) or _ends_line(following))
    if is_env or looks_random(value):
        return False
    if re.search(r"[.:>]|^[^\w!]", value):
        return True
    if re.search(r"\d", value):
        return bool(re.fullmatch(r"(?i)(?:\w*_)?(?:token|key|secret|password)_?\d", value))
    if name.startswith("--"):
        return value.isupper() or bool(
            re.fullmatch(r"is|to|and|or|for|the|with|flags?|options?|arguments?|instead", value)
        )
    if _NAMES_A_SECRET.search(value) and not value.isalpha():
        return True
    if is_setting:
        return value.lower() in name.lower().replace("_", "")
    return following.startswith((",", ")"))


def _is_secret_word(value: str, name: str, meaning: Meaning, sign: str) -> bool:
    """Return whether a plain word is a secret, as in `password: swordfish`, and not a type or another variable."""
    if value.lower() in name.lower() or value.endswith(("Str", "String", "Bytes", "Type", "Field")):
        return False
    if meaning.kind == "token":
        return len(value) >= 16 and value.isalpha() and value.islower()
    is_yaml = ":" in sign and "=" not in sign
    return (value.isalpha() and value.islower()) or (is_yaml and (meaning.kind == "password" or name.isupper()))


def _is_whole_entry(lead: str, following: str) -> bool:
    """Return whether a name and its value have a line or a string to themselves, unlike the end of a sentence."""
    return not re.search(r"[A-Za-z,] $", lead) and _ends_line(following)


def _ends_line(following: str) -> bool:
    return following in ("", " #", "\\n") or following[0] in "\n\"'"


def is_placeholder(value: str) -> bool:
    """Return whether a value only stands for a secret: a variable, template, mask, or word for a type or scope."""
    return compiled(_PLACEHOLDER).fullmatch(value) is not None or is_mask(value)


def is_mask(value: str) -> bool:
    """Return whether a value is a token as documentation shows one: its prefix, and then only x."""
    return _MASK.fullmatch(value) is not None


def looks_random(value: str) -> bool:
    """Return whether a value is one long word that keeps changing between letters and digits, and is not an id."""
    return bool(_TOKEN.fullmatch(value)) and len(_CHANGE.findall(value)) >= 3 and not _ID.fullmatch(value)
