"""Opens a rollout, plain or compressed, reads its header, and finds the session that it belongs to."""

from typing import NamedTuple

from daybook.readers.fields import Json, count, mapping, text, timestamp


class Header(NamedTuple):
    """Holds a rollout's first record, which says whose log it is."""

    id: str = ""
    time: int = 0
    cwd: str = ""
    branch: str = ""
    version: str = ""
    remote: str = ""
    is_bare: bool = False  # the oldest layout: items have no wrapper, and no time
    forked_from: str = ""
    copies_history: bool = False
    own_from: int = 0  # the ordinal at which a copied history ends, where the log says
    is_agent: bool = False
    parent: str = ""
    root: str = ""  # where the log names it
    role: str = ""
    nickname: str = ""


def header_of(record: Json) -> Header:
    """Return the header in a rollout's first record, or an empty one for any other record."""
    is_bare = "type" not in record and "id" in record
    if not is_bare and record.get("type") != "session_meta":
        return Header()
    meta = record if is_bare else mapping(record, "payload")
    git, source = mapping(meta, "git"), mapping(meta, "source")
    spawn, forked_from = mapping(mapping(source, "subagent"), "thread_spawn"), text(meta, "forked_from_id")
    return Header(
        text(meta, "id"),
        timestamp(record) or timestamp(meta),
        text(meta, "cwd"),
        text(git, "branch"),
        text(meta, "cli_version"),
        text(git, "repository_url"),
        is_bare,
        forked_from,
        copies_history=bool(forked_from) and not mapping(meta, "history_base"),
        own_from=count(meta, "subagent_history_start_ordinal"),
        is_agent="subagent" in source,
        parent=text(spawn, "parent_thread_id") or text(meta, "parent_thread_id"),
        root=text(meta, "session_id"),
        role=text(spawn, "agent_role") or text(source, "subagent"),
        nickname=text(spawn, "agent_nickname"),
    )
