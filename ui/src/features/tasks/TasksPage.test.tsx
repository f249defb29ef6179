import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Task, TaskId } from "../../api/generated";
import { route } from "../../app/route";
import { savedText } from "../../lib/store";
import { aHit, aTask } from "../../testing/builders";
import { host } from "../../testing/host";
import { button, show } from "../../testing/render";
import { withVirtualLists } from "../../testing/scrolling";
import { findRow, serveTasks } from "../../testing/taskList";
import { selected } from "./selection";
import { TasksPage } from "./TasksPage";

withVirtualLists();

const PAGE = <TasksPage project={undefined} />;

const tasks = (length: number): Task[] =>
  Array.from({ length }, (_, index) => aTask({ id: `T-${index + 1}`, actions: ["archive"] }));

const focusIsOn = (id: TaskId): Promise<unknown> =>
  waitFor(() => expect(document.activeElement).toHaveAttribute("data-row", id));
const selectionIs = (...ids: TaskId[]): Promise<void> =>
  waitFor(() => expect(selected.get()).toEqual(new Set(ids)));

test("keys select a task, stretch and shrink a range, select all and clear", async () => {
  serveTasks(tasks(5));
  const { user } = show(PAGE);
  await findRow("T-1");
  await user.keyboard("jxjj{Shift>}JJK{/Shift}");
  await selectionIs("T-1", "T-3", "T-4");
  expect(screen.getByRole("region", { name: "Selection" })).toHaveTextContent("3 selected");
  await user.keyboard("{Control>}a{/Control}");
  await selectionIs("T-1", "T-2", "T-3", "T-4", "T-5");
  await user.keyboard("{Escape}");
  await selectionIs();
  await focusIsOn("T-4");
});

test.each(["list", "board"])(
  "in the %s, a box, Ctrl and Shift select without opening a task",
  async (layout) => {
    savedText("tasks-layout").set(layout);
    serveTasks(tasks(5));
    const { user } = show(PAGE);
    await user.click(await screen.findByRole("checkbox", { name: "Select T-1" }));
    await user.keyboard("{Control>}");
    await user.click(await findRow("T-3"));
    await user.keyboard("{/Control}{Shift>}");
    await user.click(await findRow("T-5"));
    await selectionIs("T-1", "T-3", "T-4", "T-5");
    expect(screen.getByRole("checkbox", { name: "Select T-4" })).toBeChecked();
    expect(route.get().view).toBe("tasks");
  },
);

test("the selection outlasts a visit to a task, but not another filter or project", async () => {
  serveTasks(tasks(2));
  const { user, rerender } = show(PAGE);
  await user.click(await screen.findByRole("checkbox", { name: "Select T-1" }));
  rerender(null);
  rerender(PAGE);
  expect(await screen.findByRole("checkbox", { name: "Select T-1" })).toBeChecked();
  rerender(<TasksPage key="blog" project="blog" />);
  await selectionIs();
  await user.click(await screen.findByRole("checkbox", { name: "Select T-1" }));
  await user.click(screen.getByText("Backlog"));
  await selectionIs();
});

test.each([
  ["jj", "T-3"],
  ["jjj", "T-2"],
])("after archiving the row at %s, the focus is on %s", async (keys, neighbour) => {
  serveTasks(tasks(3));
  const { user } = show(PAGE);
  await findRow("T-1");
  await user.keyboard(`${keys}e`);
  await user.click(await screen.findByRole("button", { name: "Archive 1 task" }));
  await focusIsOn(neighbour);
});

test("coming back from a task that was deleted finds its neighbour", async () => {
  const list = serveTasks(tasks(3));
  const { user, rerender } = show(PAGE);
  await user.click(await findRow("T-2"));
  rerender(null);
  list.remove("T-2");
  rerender(PAGE);
  await focusIsOn("T-3");
});

test("the focus follows a card to another column, and stays behind if that is folded", async () => {
  savedText("tasks-layout").set("board");
  const list = serveTasks(tasks(2));
  const { user } = show(PAGE);
  await findRow("T-1");
  await user.keyboard("j");
  for (const [status, column] of [
    ["in_review", "In review"],
    ["blocked", "Blocked"],
    ["todo", "To do"],
  ] as const) {
    list.edit("T-1", { status });
    await waitFor(() =>
      expect(
        within(screen.getByRole("list", { name: column })).getByRole("button", { name: /T-1/ }),
      ).toHaveFocus(),
    );
  }
  list.edit("T-1", { status: "cancelled" });
  await focusIsOn("T-2");
});

test("a card that moves does not take the focus from the search box", async () => {
  savedText("tasks-layout").set("board");
  const list = serveTasks(tasks(2));
  const { user } = show(PAGE);
  await findRow("T-1");
  await user.keyboard("j/");
  list.edit("T-1", { status: "blocked" });
  await within(await screen.findByRole("list", { name: "Blocked" })).findByText("T-1");
  expect(screen.getByRole("textbox", { name: "Search tasks" })).toHaveFocus();
});

test("an id in the search box opens that task, though it is closed and another is listed", async () => {
  serveTasks([aTask({ id: "T-40", title: "Follow up on T-4" })]);
  const hits = [aHit({ task: "T-4", status: "done", place: { kind: "id" } })];
  host.answer({ Search: { hits, more: false, indexing: false } });
  const { user } = show(PAGE);
  await user.type(screen.getByRole("textbox", { name: "Search tasks" }), "T-4");
  await waitFor(() => expect(button(/Open T-4/)).toHaveTextContent("Done"));
  await user.keyboard("{Enter}");
  await waitFor(() => expect(route.get()).toEqual({ view: "task", task: "T-4" }));
});
