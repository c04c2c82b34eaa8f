/** What the tree shows, as plain data. */

import { isDeepStrictEqual } from "node:util";
import type { Session, SessionTasks, Task } from "./shapes";

export interface Row {
  /** Keeps a row open or closed across a refresh. */
  id?: string;
  label: string;
  description?: string;
  tooltip?: string;
  /** The name of a codicon. */
  icon?: string;
  children?: Row[];
  /** A session's id. Its children are asked for when the row is opened. */
  session?: string;
}

const STATUS_ICONS = new Map([
  ["pending", "circle-outline"],
  ["in_progress", "sync~spin"],
  ["completed", "check"],
]);

/** Projects and their sessions, each with the most recently active first. */
export function projectRows(sessions: Session[]): Row[] {
  const projects = new Map<string, Row[]>();
  for (const session of [...sessions].sort((a, b) => Date.parse(b.end) - Date.parse(a.end))) {
    const rows = projects.get(session.project) ?? [];
    rows.push(sessionRow(session));
    projects.set(session.project, rows);
  }
  return [...projects].map(([name, children]) => ({ id: `project:${name}`, label: name, icon: "repo", children }));
}

function sessionRow({ id, headline, end }: Session): Row {
  // The day as daybook counts it, in its own time zone.
  const day = end.slice(0, "YYYY-MM-DD".length);
  return { id: `session:${id}`, label: headline, description: day, tooltip: `${headline}\n${id}`, session: id };
}

export function taskGroups({ tasks, checklists }: SessionTasks): Row[] {
  // With no task list, `tasks` repeats the session's own checklist.
  const others = checklists.filter((list) => list.agent !== null || !isDeepStrictEqual(list.tasks, tasks));
  const groups = [
    group("Tasks", tasks),
    ...others.map((list) => group(list.agent === null ? "Checklist" : `Checklist of agent ${list.agent}`, list.tasks)),
  ].filter((row) => row.children?.length);
  return groups.length ? groups : [{ label: "", description: "No tasks", tooltip: "This session has no tasks." }];
}

function group(label: string, tasks: Task[]): Row {
  const done = tasks.filter((task) => task.status === "completed").length;
  return { label, description: `${done} of ${tasks.length} done`, icon: "checklist", children: tasks.map(taskRow) };
}

function taskRow(task: Task): Row {
  const blockers = task.blockedBy.map((id) => `#${id}`).join(", ");
  const lines = [`#${task.id} ${task.subject}`, task.description, blockers && `Blocked by ${blockers}`];
  return {
    label: task.subject,
    description: task.status,
    tooltip: lines.filter(Boolean).join("\n"),
    icon: STATUS_ICONS.get(task.status) ?? "question",
  };
}

export function reasonOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function failureRow(error: unknown, advice: string): Row {
  return { label: reasonOf(error), tooltip: `${reasonOf(error)}\n${advice}`, icon: "error" };
}
