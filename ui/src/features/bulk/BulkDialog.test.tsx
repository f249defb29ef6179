import { screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import type { MergeOutcome, Task, TaskAction, TaskId } from "../../api/generated";
import { Toast } from "../../app/Toast";
import { aTask } from "../../testing/builders";
import { someChanges } from "../../testing/changes";
import { host, problem } from "../../testing/host";
import { button, choose, show } from "../../testing/render";
import { serveTasks } from "../../testing/taskList";
import { typedMessage } from "../changes/typed";
import { select, selected } from "../tasks/selection";
import { SelectionBar } from "./SelectionBar";

const MERGED: MergeOutcome = { kind: "merged", commit: "abc1234", left_out: [] };

const allowing = (action: TaskAction, ...ids: TaskId[]): Task[] =>
  ids.map((id) => aTask({ id, actions: [action] }));
const line = (id: TaskId): HTMLElement => screen.getByRole("listitem", { name: id });

async function begin(tasks: Task[], verb: string): Promise<UserEvent> {
  serveTasks(tasks);
  select(tasks.map(({ id }) => id));
  const { user } = show(
    <>
      <SelectionBar archived={false} />
      <Toast />
    </>,
  );
  await user.click(button(`${verb}…`));
  await screen.findByRole("listitem", { name: tasks[0]?.id });
  return user;
}

/** Makes merges wait, and returns the way to let them through. */
function holdMerges(outcome: MergeOutcome): () => void {
  let release = (): void => {};
  const held = new Promise<MergeOutcome>((resolve) => {
    release = () => resolve(outcome);
  });
  host.answer({ GetChanges: someChanges([]), MergeTask: () => held });
  return release;
}

test("stopping says which tasks were skipped or refused and why, and leaves those selected", async () => {
  host.answer({
    StopTask: ({ task }) => (task === "T-1" ? Promise.reject(problem("The disk is full.")) : aTask()),
  });
  const user = await begin([...allowing("stop", "T-1", "T-2"), aTask({ id: "T-3" })], "Stop");
  await user.click(button("Stop 2 tasks"));
  await screen.findByRole("dialog", { name: "Stopped 1 of 3 tasks" });
  expect(line("T-1")).toHaveTextContent("RefusedThe disk is full. Try something else.");
  expect(line("T-2")).toHaveTextContent("Stopped");
  expect(line("T-3")).toHaveTextContent("SkippedIt has nothing to stop.");
  expect(screen.getAllByRole("listitem")).toEqual(["T-1", "T-3", "T-2"].map(line));
  expect(selected.get()).toEqual(new Set(["T-1", "T-3"]));
});

test("assigning needs a choice, and closes once every task has taken it", async () => {
  const user = await begin([aTask(), aTask({ id: "T-2" })], "Assign");
  await user.click(button("Assign 2 tasks"));
  expect(host.sent("EditTask")).toEqual([]);
  await choose(user, "Assign to", "codex");
  await user.click(button("Assign 2 tasks"));
  await screen.findByText("Assigned 2 tasks.");
  expect(screen.queryByRole("dialog")).toBeNull();
  expect(host.sent("EditTask")).toEqual(
    ["T-1", "T-2"].map((task) => ({ task, assignee: { kind: "agent", name: "codex" } })),
  );
});

test("merging goes oldest first, lands only what was listed, and keeps the message of one that fails", async () => {
  const outcomes: Record<TaskId, MergeOutcome> = {
    "T-9": { kind: "conflict", paths: ["src/cart.ts"] },
    "T-10": { kind: "check_failed", command: "make test", output: "3 tests failed" },
  };
  const changes = someChanges([]);
  host.answer({ GetChanges: changes, MergeTask: ({ task }) => outcomes[task] ?? MERGED });
  typedMessage("T-9").set("Round to cents");
  const user = await begin(allowing("merge", "T-11", "T-10", "T-9"), "Merge");
  await user.click(button("Merge 3 tasks"));
  await screen.findByRole("dialog", { name: "Merged 1 of 3 tasks" });
  const reviewed = changes.comparison;
  expect(host.sent("MergeTask")).toEqual([
    { task: "T-9", reviewed, message: "Round to cents" },
    { task: "T-10", reviewed },
    { task: "T-11", reviewed },
  ]);
  expect(line("T-9")).toHaveTextContent("src/cart.ts");
  expect(line("T-10")).toHaveTextContent("3 tests failed");
  expect(typedMessage("T-9").get()).toBe("Round to cents");
});

test("Skip the rest lets the present merge finish, and starts no other", async () => {
  const release = holdMerges(MERGED);
  const user = await begin(allowing("merge", "T-1", "T-2"), "Merge");
  await user.click(button("Merge 2 tasks"));
  await user.click(button("Skip the rest"));
  release();
  await screen.findByRole("dialog", { name: "Merged 1 of 2 tasks" });
  expect(host.sent("MergeTask")).toMatchObject([{ task: "T-1" }]);
});

test("work goes on after its dialog is closed, and a refusal is still told", async () => {
  const release = holdMerges({ kind: "conflict", paths: ["a.ts"] });
  const user = await begin(allowing("merge", "T-1", "T-2"), "Merge");
  await user.click(button("Merge 2 tasks"));
  await user.keyboard("{Escape}");
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
  release();
  expect(await screen.findByRole("alert")).toHaveTextContent(
    /Merged 0 of 2 tasks.*T-1: It conflicts.*T-2: It conflicts/,
  );
});
