"""Works with git remotes, spelled `host/owner/name`, and the web addresses on them."""

import re
from collections import Counter

_PULL = re.compile(r"https?://([\w.-]+)(?::[0-9]+)?/([\w./-]+?)/(?:pull|(?:-/)?merge_requests)/[0-9]+")
_COMMIT_PATHS = {  # by host
    r"github(?:\.[\w-]+)*\.[a-z]+|codeberg\.org": "commit",
    r"gitlab(?:\.[\w-]+)*\.[a-z]+": "-/commit",
    r"bitbucket\.org": "commits",
}


def remote_of_pull(url: str) -> str:
    """Return the remote that a pull request's address names, or an empty string."""
    match = _PULL.match(url[:1000])
    return f"{match[1].lower()}/{match[2]}" if match else ""


def commit_url(remote: str, sha: str) -> str:
    """Return a commit's web address, or an empty string if the host's name does not say how it spells one."""
    host = remote.partition("/")[0]
    path = next((path for name, path in _COMMIT_PATHS.items() if re.fullmatch(name, host)), "")
    return f"https://{remote}/{path}/{sha}" if path and re.fullmatch("[0-9a-f]{7,64}", sha) else ""


def pull_url(remote: str, number: int) -> str:
    """Return a pull request's web address, or an empty string if the host's name does not say how it spells one."""
    path = {"github": "pull", "gitlab": "-/merge_requests"}.get(remote.partition(".")[0])
    return f"https://{remote}/{path}/{number}" if path else ""


def main_remote(counts: Counter[str]) -> str:
    """Return the remote that has more than half of the count, or an empty string.

    Of its spellings, choose the most used one that has a real host and not an SSH alias.
    """
    totals: Counter[str] = Counter()
    for remote, count in counts.items():
        totals[owner_and_name(remote)] += count
    spellings = [remote for remote in counts if totals[owner_and_name(remote)] * 2 > counts.total()]
    return min(spellings, key=lambda one: ("." not in one.partition("/")[0], -counts[one], one), default="")


def owner_and_name(remote: str) -> str:
    """Return a remote's `owner/name` in lower case, which is the same however its host is spelled."""
    return "/".join(remote.casefold().split("/")[-2:])
