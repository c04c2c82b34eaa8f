"""A task list as pages and the terminal show it."""

from daybook.model.agents import Agent
from daybook.model.facts import MAIN
from daybook.model.reports import Session
from daybook.model.tasks import Task, TaskList


def task_groups(tasks: TaskList) -> list[tuple[str, list[Task]]]:
    """By status, with what is in progress first."""
    groups = (
        (status, [t for t in tasks.tasks if t.status == status]) for status in ("in_progress", "pending", "completed")
    )
    return [group for group in groups if group[1]]


def list_name(session: Session, tasks: TaskList) -> str:
    if not tasks.thread:
        return "Tasks"
    if tasks.thread == MAIN:
        return "Checklist"
    owner = next((agent for agent in session.agents if agent.id == tasks.thread), Agent(tasks.thread))
    return f"Checklist of {owner.label}"


def task_statuses(tasks: TaskList) -> dict[str, str]:
    return {task.id: task.status for task in tasks.tasks}
