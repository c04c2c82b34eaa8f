"""Finds the id that a person has typed the start of."""

from collections.abc import Sequence

from daybook.model.errors import DaybookError


def unique_match(prefix: str, ids: Sequence[str], what: str = "session") -> str:
    wanted = prefix.strip()
    found = [wanted] if wanted in ids else sorted({i for i in ids if wanted and i.lower().startswith(wanted.lower())})
    if len(found) > 1:
        shown = ", ".join(found[:5]) + (", …" if len(found) > 5 else "")
        raise DaybookError(f"'{prefix}' is ambiguous: it starts {len(found)} ids ({shown})")
    if not found:
        raise DaybookError(f"no {what} has an id that starts with '{prefix}'")
    return found[0]
