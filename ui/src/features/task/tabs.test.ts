import { expect, test } from "vitest";
import type { TaskDetail } from "../../api/generated";
import { aRun, aTaskDetail } from "../../testing/builders";
import { type TabRequest, tabCommands, tabsOf } from "./tabs";

const PLAIN = aTaskDetail();
const PLANNED = aTaskDetail({ proposal: "Add a field." });
const BATCH = aTaskDetail({ batch: { items: 1, moving: 1, stuck: 0, landed: 0, unmerged: 0, dropped: 0 } });

/** Gives the open tab, and then what the palette offers. */
function shown(task: TaskDetail, request: Partial<TabRequest> = {}): string[] {
  const runs = task.batch ? [] : [aRun({ id: "T-1.1" })];
  const tabs = tabsOf(task.id, task, runs, { openRun: undefined, changes: false, thread: false, ...request });
  const labels = tabCommands(tabs).flatMap((command) => (command ? command.label : []));
  return [tabs.current, ...labels.map((label) => label.replace("Show the ", ""))];
}

test("a task opens on its report, its plan or its thread, and the palette leads to the other tabs", () => {
  expect(shown(BATCH)).toEqual(["report", "thread", "changes"]);
  expect(shown(PLANNED)).toEqual(["plan", "thread", "changes", "transcript"]);
  expect(shown(PLAIN)).toEqual(["thread", "changes", "transcript"]);
});

test("the route chooses another tab, unless it names a run that the task does not have", () => {
  expect(shown(BATCH, { thread: true })).toEqual(["thread", "report", "changes"]);
  expect(shown(PLANNED, { changes: true })).toEqual(["changes", "plan", "thread", "transcript"]);
  expect(shown(PLAIN, { openRun: "T-1.1" })).toEqual(["transcript", "thread", "changes"]);
  expect(shown(PLANNED, { openRun: "T-9.1" })[0]).toBe("plan");
});
