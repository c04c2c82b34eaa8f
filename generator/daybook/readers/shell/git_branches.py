"""Follows the branch that a folder is on, so that a push or a pull request can be tied to the commits before it."""

from dataclasses import dataclass, field

from daybook.model.work import Commit
from daybook.readers.shell.git_commands import GitCall

_TRUNKS = ("main", "master", "origin/main", "origin/master")


@dataclass(slots=True, eq=False, repr=False)
class Branch:
    """Holds what a log shows of a folder's branch since its head last moved other than by a commit."""

    name: str = ""  # It is empty where no command named it.
    starts_at_trunk: bool = False
    commits: list[Commit] = field(default_factory=list)  # These were attempted, and need not be proved.
    pushed: int = 0  # This many of them came before the last push.

    def after(self, call: GitCall) -> "Branch":
        """Return the branch that the folder is on after a call that moves its head."""
        if call.new_branch:
            start = call.operands[0] if call.operands else self.name
            if not call.operands and self.commits:
                return Branch(call.new_branch, False, self.commits, self.pushed)
            return Branch(call.new_branch, start in _TRUNKS)
        if call.verb not in ("checkout", "switch"):
            return Branch(self.name)
        # What `git checkout` names may also be a file or a hash.
        name = call.operands[0] if len(call.operands) == 1 else ""
        return Branch(name if name in _TRUNKS[:2] or (call.verb == "switch" and not call.options) else "")
