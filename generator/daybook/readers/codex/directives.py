"""Rewrites as Markdown the markup that a reply holds for Codex's app to draw: directives and proposed plans."""

import re

_VALUE = r'"(?:[^"\\]++|\\.)*+"'
_ATTRIBUTE = re.compile(rf"(?<![\w-])([\w-]++)=({_VALUE}|[^\s}}]++)")
_MARKUP = re.compile(
    r"^[ \t]*+(?P<fence>`{3,}+(?![^\n]*`)|~{3,}+)(?s:.*?)(?:^[ \t]*+(?P=fence)|\Z)"  # Code is left as it is.
    r"|^(?P<plan></?proposed_plan>)"
    rf'|^ {{0,3}}::(?P<name>[a-z][a-z-]*+)\{{(?P<attributes>(?:{_VALUE}|[^"{{}}\n]++)*+)\}}',
    re.MULTILINE,
)
_GIT = {
    "git-stage": "Staged changes",
    "git-commit": "Committed",
    "git-push": "Pushed",
    "git-create-branch": "Created branch",
    "git-create-pr": "Opened a pull request",
}


def as_markdown(reply: str) -> str:
    """Return a reply with its directives and its plan's tags put into words."""
    return _MARKUP.sub(_in_words, reply) if "::" in reply or "proposed_plan>" in reply else reply


def _in_words(found: re.Match[str]) -> str:
    if found["fence"]:
        return found[0]
    if found["plan"]:
        return "" if "/" in found["plan"] else "\n**Proposed plan**\n\n"
    name = found["name"]
    values = {key: _unquoted(value) for key, value in _ATTRIBUTE.findall(found["attributes"])}
    if name == "code-comment":
        lines = "-".join(dict.fromkeys(values[key] for key in ("start", "end") if key in values))
        place = ":".join(filter(None, (values.get("file"), lines)))
        heading = f"**{values.get('title') or 'Comment'}**" + (f" at `{place}`" if place else "")
        return f"\n{heading}\n{values.get('body', '')}\n"
    # A name stays beside its value, since the gate knows some secrets only by their names.
    details = [
        f"`{value}`" if key == "branch" else value if key == "url" else f"{key}: {value}"
        for key, value in values.items()
        if key != "cwd"
    ]
    return f"*{_GIT.get(name) or name.replace('-', ' ').capitalize()}* {', '.join(details)}".rstrip()


def _unquoted(value: str) -> str:
    if len(value) < 2 or not value[0] == value[-1] == '"':
        return value
    return re.sub(r'\\(["\\n])', lambda escape: "\n" if escape[1] == "n" else escape[1], value[1:-1])
