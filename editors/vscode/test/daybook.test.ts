import assert from "node:assert/strict";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { after, test } from "node:test";
import { Daybook, NotFoundError } from "../src/daybook";

const home = mkdtempSync(join(tmpdir(), "daybook test "));
Object.assign(process.env, { HOME: home, CLAUDE_CONFIG_DIR: join(home, ".claude"), CODEX_HOME: join(home, ".codex") });
after(() => rmSync(home, { recursive: true }));

/** A program that runs `script`, with its arguments in `args`. */
function standIn(script: string): Daybook {
  const file = join(home, "stand-in");
  writeFileSync(file, `#!/usr/bin/env node\nconst args = process.argv.slice(2);\n${script}`, { mode: 0o755 });
  return new Daybook(file);
}

test("an id reaches daybook as one argument, and not as an option", async () => {
  const daybook = standIn(`
    const task = { id: "1", subject: "", description: "", status: "pending", blockedBy: args };
    console.log(JSON.stringify({ tasks: [task], checklists: [] }));`);
  const { tasks } = await daybook.tasks("--move $(echo a); b");
  assert.deepEqual(tasks[0]?.blockedBy, ["tasks", "--json", "--", "--move $(echo a); b"]);
});

test("a file and its line reach daybook as one argument", async () => {
  const daybook = standIn(`
    console.log(JSON.stringify([{ id: "a", headline: args.join("|"), date: "d", reason: "r", turn: null }]));`);
  const [author] = await daybook.why("/my shop/-a.py", 12);
  assert.equal(author?.headline, "why|--json|--|/my shop/-a.py:12");
});

test("a list of several megabytes is read, and warnings are no failure", async () => {
  const daybook = standIn(`
    console.error("warning: a file was skipped");
    console.log(JSON.stringify(Array(20000).fill({ id: "a", headline: "h".repeat(99), project: "p", end: "e" })));`);
  assert.equal((await daybook.sessions()).length, 20000);
});

test("a command may start with ~", async () => {
  standIn('console.log("[]")');
  assert.deepEqual(await new Daybook("~/stand-in").sessions(), []);
});

test("a missing command is told apart from one that fails", async () => {
  await assert.rejects(new Daybook(join(home, "absent")).sessions(), NotFoundError);
  const failing = standIn('console.error("warning: first\\ndaybook: the config is not TOML"); process.exit(1)');
  await assert.rejects(failing.sessions(), new Error("daybook: the config is not TOML"));
});

test("a silent failure gives its exit code", async () => {
  await assert.rejects(standIn("process.exit(3)").sessions(), /failed \(3\)/);
});

for (const output of ["hello", "null", "[null]", '[{"id": "a"}]', '{"tasks": [{}], "checklists": []}']) {
  test(`the output ${output} is refused with advice`, async () => {
    const daybook = standIn(`console.log(${JSON.stringify(output)})`);
    await assert.rejects(daybook.sessions(), /Try upgrading daybook/);
    await assert.rejects(daybook.tasks("a"), /Try upgrading daybook/);
    await assert.rejects(daybook.why("a", 1), /Try upgrading daybook/);
  });
}

test("a page leaves no file behind", async () => {
  const daybook = standIn(`
    const file = args.at(-1).replace("--output=", "");
    require("node:fs").writeFileSync(file, file);`);
  const file = await daybook.page("a");
  assert.match(file, /session\.html$/);
  assert.equal(existsSync(dirname(file)), false);
});
