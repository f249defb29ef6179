import { screen, waitFor, within } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import type { Evidence, TaskDetail, Warning } from "../../api/generated";
import { reviewDialog, route } from "../../app/route";
import { aRun, aTask, aTaskDetail, someTotals, TIME } from "../../testing/builders";
import { aDiff, aFile, aHunk, COMPARISON, someChanges } from "../../testing/changes";
import { host } from "../../testing/host";
import { button, choose, Opener, show } from "../../testing/render";
import { withVirtualLists } from "../../testing/scrolling";
import { CompareDialog } from "./CompareDialog";

withVirtualLists();

const check = (passed: boolean): Evidence => ({
  kind: "check",
  passed,
  tree: null,
  outdated: false,
  at: TIME,
  run: "T-1.1",
  by: "make test",
  text: "",
});
const SKIPPED: Warning = {
  code: "test_skipped",
  strong: true,
  file: null,
  line: null,
  message: "It skips one.",
};

const FIRST = aTaskDetail({
  totals: someTotals({ cost_usd: 1.5, working_ms: 120_000, runs: 2 }),
  evidence: [check(false), check(true)],
  alternatives: [aTask({ id: "T-2", assignee: "gemini" }), aTask({ id: "T-3", assignee: "codex" })],
});
const TASKS: Record<string, TaskDetail> = {
  "T-1": FIRST,
  "T-2": aTaskDetail({ id: "T-2", assignee: "gemini" }),
  "T-3": aTaskDetail({
    id: "T-3",
    assignee: "codex",
    evidence: [check(false)],
    warnings: [SKIPPED, SKIPPED],
  }),
};

beforeEach(() => {
  host.answer({
    GetTask: ({ task }) => TASKS[task] ?? FIRST,
    ListRuns: ({ task }) => [aRun(task === "T-2" ? { state: "running", finished_at: null } : {})],
    GetChanges: ({ task }) =>
      someChanges([aFile("differs", { version: task }), aFile(`only ${task}`), aFile("same")], {
        comparison: { ...COMPARISON, to: task },
      }),
    GetDiffs: ({ comparison }) => [aDiff(aHunk([`+by ${comparison.to}`]))],
  });
});

async function open(): Promise<ReturnType<typeof show>> {
  const shown = show(<Opener>{(close) => <CompareDialog task={FIRST} onClose={close} />}</Opener>);
  await shown.user.click(button("Open"));
  await screen.findByText("4 files: 3 different, 1 the same");
  return shown;
}

function fact(name: RegExp): string[] {
  return within(screen.getByRole("row", { name }))
    .getAllByRole("cell")
    .map((cell) => cell.textContent.trim());
}

test("a task and its newest other try stand side by side, file by file", async () => {
  await open();
  expect(fact(/^Cost/)[0]).toBe("$1.50 · 2 min of work in 2 runs");
  expect(fact(/^Check/)).toEqual(["Check passed", "Check failed"]);
  expect(fact(/^Warnings/)).toEqual(["None", "Test skipped × 2"]);

  const codeOf = (name: string): string[] =>
    [...screen.getByRole("region", { name }).querySelectorAll("code")].map((code) => code.textContent);
  await waitFor(() => expect(codeOf("differs")).toEqual(["by T-1", "by T-3"]));
  expect(screen.getByRole("region", { name: "only T-3" })).toHaveTextContent(
    "T-1 leaves this file as it was.",
  );
  expect(codeOf("same")).toEqual([]);
});

test("merging a try opens its merge dialog over its own diff", async () => {
  const { user } = await open();
  await user.click(button("Merge T-3…"));
  expect(route.get()).toEqual({ view: "task", task: "T-3", changes: true });
  expect(reviewDialog.get()).toEqual({ task: "T-3", action: "merge" });
  expect(screen.queryByRole("dialog")).toBeNull();
});

test("another try can be chosen, and one that still works cannot be merged", async () => {
  const { user } = await open();
  await choose(user, "Compare with", /T-2/);
  expect(await screen.findByRole("button", { name: "Merge T-2…" })).toBeDisabled();
  await user.keyboard("{Escape}");
  await waitFor(() => expect(button("Open")).toHaveFocus());
});
