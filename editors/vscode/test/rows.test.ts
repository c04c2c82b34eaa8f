import assert from "node:assert/strict";
import { test } from "node:test";
import { projectRows, type Row, taskGroups } from "../src/rows";
import type { Task } from "../src/shapes";

function task(fields: Partial<Task> = {}): Task {
  return { id: "1", subject: "Add a test", description: "", status: "pending", blockedBy: [], ...fields };
}

function leaves(...tasks: Task[]): Row[] {
  return taskGroups({ tasks, checklists: [] })[0]?.children ?? [];
}

function outline(rows: Row[]): [string, string[] | undefined][] {
  return rows.map((row) => [row.label, row.children?.map((child) => child.label)]);
}

test("projects and sessions are ordered by their last activity, whatever the offset", () => {
  const rows = projectRows([
    { id: "a", headline: "Oldest", project: "blog", end: "2026-10-01T09:00:00+02:00" },
    { id: "b", headline: "Before the clocks went back", project: "shop", end: "2026-10-25T02:50:00+02:00" },
    { id: "c", headline: "After", project: "shop", end: "2026-10-25T02:10:00+01:00" },
  ]);
  assert.deepEqual(outline(rows), [
    ["shop", ["After", "Before the clocks went back"]],
    ["blog", ["Oldest"]],
  ]);
});

test("a session is dated in daybook's time zone", () => {
  const [project] = projectRows([{ id: "a", headline: "Late", project: "shop", end: "2026-05-17T23:30:00-07:00" }]);
  assert.equal(project?.children?.[0]?.description, "2026-05-17");
});

test("a task shows its status in words and as an icon", () => {
  const rows = leaves(...["pending", "in_progress", "completed", "constructor"].map((status) => task({ status })));
  assert.deepEqual(
    rows.map((row) => [row.description, row.icon]),
    [
      ["pending", "circle-outline"],
      ["in_progress", "sync~spin"],
      ["completed", "check"],
      ["constructor", "question"],
    ],
  );
});

test("the hover has the description and the blockers, where there are any", () => {
  const rows = leaves(task(), task({ id: "3", description: "Cover **both** paths", blockedBy: ["1", "2"] }));
  assert.deepEqual(
    rows.map((row) => row.tooltip),
    ["#1 Add a test", "#3 Add a test\nCover **both** paths\nBlocked by #1, #2"],
  );
});

test("a session without tasks has no group", () => {
  const rows = taskGroups({ tasks: [], checklists: [] });
  assert.deepEqual(
    rows.map((row) => [row.description, row.children]),
    [["No tasks", undefined]],
  );
});

test("a checklist that stands in for the task list is shown once", () => {
  const rows = taskGroups({ tasks: [task()], checklists: [{ agent: null, tasks: [task()] }] });
  assert.deepEqual(outline(rows), [["Tasks", ["Add a test"]]]);
});

test("other checklists get groups of their own", () => {
  const checklists = [
    { agent: null, tasks: [task({ subject: "Read" })] },
    { agent: "a1", tasks: [task()] },
  ];
  assert.deepEqual(outline(taskGroups({ tasks: [task()], checklists })), [
    ["Tasks", ["Add a test"]],
    ["Checklist", ["Read"]],
    ["Checklist of agent a1", ["Add a test"]],
  ]);
});
