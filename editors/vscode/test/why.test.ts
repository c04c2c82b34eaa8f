import assert from "node:assert/strict";
import { test } from "node:test";
import { choicesOf } from "../src/why";

const author = { id: "a", headline: "Add tax", date: "2026-05-17", reason: "Wrote this line.", turn: null };

test("a choice says what the session did, and when", () => {
  assert.deepEqual(choicesOf([author]), [
    { session: "a", title: "Add tax", label: "Add tax", description: "2026-05-17", detail: "Wrote this line." },
  ]);
});

test("a prompt is shown, and its text is not taken for an icon", () => {
  const [choice] = choicesOf([{ ...author, headline: "Use $(date)", turn: { prompt: "Print $(pwd)" } }]);
  assert.equal(choice?.label, "Use \\$(date)");
  assert.equal(choice?.title, "Use $(date)");
  assert.equal(choice?.detail, "Wrote this line. Prompt: Print \\$(pwd)");
});
