import { expect, test } from "vitest";
import type { Automation } from "../../api/generated";
import { changes, draftOf, presetWorkspace } from "./draft";

const SAVED: Automation = {
  name: "Nightly",
  prompt: "Test",
  assignee: "claude",
  project: "shop",
  mode: "create_task",
  model: null,
  priority: "normal",
  settings: { max_tokens: "5000" },
  schedule: null,
  webhook: "http://127.0.0.1:4000/hooks/a",
  watch: "*.md",
  paused: null,
  next_at: null,
  listening: [],
  problem: null,
  last: null,
};
const DRAFT = draftOf(SAVED);

test("an edit sends only what changed, so the secret stays", () => {
  expect(changes(SAVED, { ...DRAFT, prompt: "Lint" })).toEqual({ automation: "Nightly", prompt: "Lint" });
});

test("a first schedule brings its zone, and a trigger that is turned off is cleared", () => {
  expect(changes(SAVED, { ...DRAFT, scheduled: true, webhook: false, watching: false })).toEqual({
    automation: "Nightly",
    cron: DRAFT.cron,
    zone: DRAFT.zone,
    webhook: false,
    watch: "",
  });
});

test("a new file trigger or Run only moves it in place, but other edits leave it where it works", () => {
  const watching: Automation = { ...SAVED, settings: { workspace: "worktree" } };
  const scheduled = { ...watching, watch: null };
  expect(presetWorkspace(DRAFT, watching)).toBe("worktree");
  expect(presetWorkspace(DRAFT, scheduled)).toBe("in_place");
  expect(presetWorkspace({ ...draftOf(scheduled), mode: "run_only" }, scheduled)).toBe("in_place");
  expect(presetWorkspace(draftOf())).toBeUndefined();
});

test("a trigger that is on cannot be blank", () => {
  expect(() => changes(SAVED, { ...DRAFT, watch: " " })).toThrow();
  expect(() => changes(SAVED, { ...DRAFT, scheduled: true, cron: "" })).toThrow();
});
