"""Codex's sandbox and approval settings, as modes."""

from daybook.model.reports import YOLO
from daybook.readers.fields import Json, mapping, text


def modes_in(settings: Json) -> dict[str, str]:
    """Return the sandbox, approval and planning settings as modes, by track. Full access with no approvals is YOLO."""
    policy = mapping(settings, "sandbox_policy")
    sandbox, approval = text(policy, "type") or text(policy, "mode"), text(settings, "approval_policy")
    is_yolo = (sandbox, approval) == ("danger-full-access", "never")
    asking = {"": "", "never": "no approvals"}.get(approval, f"{approval} approvals")
    permission = YOLO if is_yolo else ", ".join(filter(None, (sandbox, asking)))
    is_planning = mapping(settings, "collaboration_mode").get("mode") == "plan"
    mode = "plan" if is_planning else "normal"
    return {"permission": permission, "mode": mode} if permission else {"mode": mode}
