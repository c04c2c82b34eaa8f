/** The parts of daybook's JSON (docs/json.md) that the view uses, and the checks that a value has them. */

export interface Session {
  id: string;
  headline: string;
  project: string;
  end: string;
}

export interface Task {
  id: string;
  subject: string;
  description: string;
  status: string;
  blockedBy: string[];
}

export interface SessionTasks {
  tasks: Task[];
  checklists: { agent: string | null; tasks: Task[] }[];
}

/** A session behind a line, as `daybook why` gives it. */
export interface Author {
  id: string;
  headline: string;
  date: string;
  reason: string;
  turn: { prompt: string | null } | null;
}

function isString(value: unknown): value is string {
  return typeof value === "string";
}

function isListOf<T>(value: unknown, isItem: (item: unknown) => item is T): value is T[] {
  return Array.isArray(value) && value.every(isItem);
}

function fieldsOf(value: unknown): Record<string, unknown> {
  return Object(value);
}

function isSession(value: unknown): value is Session {
  const { id, headline, project, end } = fieldsOf(value);
  return [id, headline, project, end].every(isString);
}

export function isSessionList(value: unknown): value is Session[] {
  return isListOf(value, isSession);
}

function isAuthor(value: unknown): value is Author {
  const { id, headline, date, reason, turn } = fieldsOf(value);
  const { prompt } = fieldsOf(turn);
  return [id, headline, date, reason].every(isString) && (turn === null || prompt === null || isString(prompt));
}

export function isAuthorList(value: unknown): value is Author[] {
  return isListOf(value, isAuthor);
}

function isTask(value: unknown): value is Task {
  const { id, subject, description, status, blockedBy } = fieldsOf(value);
  return [id, subject, description, status].every(isString) && isListOf(blockedBy, isString);
}

function isChecklist(value: unknown): value is SessionTasks["checklists"][number] {
  const { agent, tasks } = fieldsOf(value);
  return (agent === null || isString(agent)) && isListOf(tasks, isTask);
}

export function isSessionTasks(value: unknown): value is SessionTasks {
  const { tasks, checklists } = fieldsOf(value);
  return isListOf(tasks, isTask) && isListOf(checklists, isChecklist);
}
