import { screen, waitFor, within } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import type { InboxItem } from "../../api/generated";
import {
  aGate,
  anActivity,
  anInboxItem,
  aPost,
  aRun,
  aTask,
  aTaskDetail,
  TIME,
} from "../../testing/builders";
import { host } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { noteDraft } from "../gates/note";
import { messageDraft } from "../thread/message";
import { InboxPage } from "./InboxPage";

const review = (id: string, title: string): InboxItem =>
  anInboxItem({ key: id, task: aTask({ id, title, activity: anActivity({ action: { kind: "review" } }) }) });
const question = anInboxItem({
  key: "notice",
  kind: "notice",
  notice: { id: 7, task: "T-1", agent: "claude", kind: "notice", text: "Which port?", at: TIME },
});

async function list(...items: InboxItem[]): Promise<void> {
  host.answer({ GetInbox: items });
  await host.announce({ kind: "everything" });
}

beforeEach(() =>
  host.answer({
    GetNews: {
      since: null,
      batches: [],
      completed: 0,
      failed: 0,
      cost_usd: 0,
      cost_at_least: false,
      cost_guessed: false,
    },
    MarkSeen: null,
    ListAgents: [],
    ListTeams: [],
    ListRuns: [aRun({ files_changed: 1 })],
  }),
);

test("a plan that is ready is listed, and opens in place", async () => {
  const activity = anActivity({
    state: "awaiting_user",
    reason: "plan_ready",
    action: { kind: "accept_plan" },
  });
  const task = aTaskDetail({ activity, actions: ["accept_plan"], proposal: "Add a column" });
  host.answer({ GetTask: task });
  await list(anInboxItem({ kind: "plan", task, message: "The plan is ready." }));
  const { user } = show(<InboxPage />);
  const plans = await screen.findByRole("region", { name: "Plans to accept" });
  const open = within(plans).getByRole("button", { name: /Review the plan/ });
  await waitFor(() => expect(open).toHaveAttribute("aria-disabled", "false"));
  await user.click(open);
  expect(await screen.findByRole("dialog")).toHaveTextContent("Add a column");
});

test("when a row goes, the keyboard is on its neighbour, also across sections", async () => {
  const [first, second] = [review("T-2", "First"), review("T-3", "Second")];
  await list(question, first, second);
  const { user } = show(<InboxPage />);
  await user.click(await screen.findByLabelText("Your answer"));
  await list(first, second);
  await waitFor(() => expect(button("First")).toHaveFocus());
  await user.keyboard("j");
  expect(button("Second")).toHaveFocus();
  await list(first);
  await waitFor(() => expect(button("First")).toHaveFocus());
});

test("J follows the order on screen, where a section gathers several kinds", async () => {
  const item = (kind: InboxItem["kind"], title: string): InboxItem =>
    anInboxItem({ key: title, kind, task: aTask({ title }) });
  await list(item("question", "One"), item("landing", "Three"), item("notice", "Two"));
  const { user } = show(<InboxPage />);
  await screen.findByText("One");
  for (const title of ["One", "Two", "Three"]) {
    await user.keyboard("j");
    expect(button(title)).toHaveFocus();
  }
});

test("an answer outlives a restart, and Dismiss says that it would drop it", async () => {
  await list(question);
  const { user } = show(<InboxPage />);
  await user.type(await screen.findByLabelText("Your answer"), "8080");
  restart(<InboxPage />);
  expect(await screen.findByLabelText("Your answer")).toHaveValue("8080");
  expect(screen.queryByRole("button", { name: "Dismiss" })).toBeNull();
  expect(button("Discard and dismiss")).toBeVisible();
});

test("a row's Approve shows and sends the note that was typed in the dialog", async () => {
  noteDraft("G-1").set("Only *main*");
  host.answer({ ApproveGate: aGate() });
  await list(anInboxItem({ kind: "gate", gate: aGate() }));
  const { user } = show(<InboxPage />);
  await screen.findByText("Only *main*");
  await waitFor(() => expect(button("Approve")).toHaveAttribute("aria-disabled", "false"));
  await user.click(button("Approve"));
  expect(host.sent("ApproveGate")).toEqual([{ gate: "G-1", always: false, note: "Only *main*" }]);
});

test("on the way back from a task that is now done, the keyboard is on the row that took its place", async () => {
  const [first, second, third] = [review("T-2", "First"), review("T-3", "Second"), review("T-4", "Third")];
  await list(first, second, third);
  const { user, rerender } = show(<InboxPage />);
  await user.click(await screen.findByText("Second"));
  rerender(null);
  await list(first, third);
  rerender(<InboxPage />);
  await waitFor(() => expect(button("Third")).toHaveFocus());
});

test("an answer to a question that goes away moves to the message box, and one that was sent does not", async () => {
  host.answer({ AnswerNotice: aPost() });
  await list(question);
  const { user } = show(<InboxPage />);
  await user.type(await screen.findByLabelText("Your answer"), "8080{Enter}");
  await waitFor(() => expect(screen.getByLabelText("Your answer")).toHaveValue(""));
  await user.keyboard("Or 9090");
  await list();
  await waitFor(() => expect(messageDraft("T-1").get()).toBe("Or 9090"));
});

test("a failed notify command, which has no task, can be tested again from its row", async () => {
  host.answer({ TestNotifyCommand: null });
  await list(anInboxItem({ key: "notify", kind: "notify_command", task: null, message: "It has failed." }));
  const { user } = show(<InboxPage />);
  expect(await screen.findByRole("listitem", { name: "Notify command" })).toHaveTextContent("It has failed.");
  await waitFor(() => expect(button("Test again")).toHaveAttribute("aria-disabled", "false"));
  await user.click(button("Test again"));
  expect(host.sent("TestNotifyCommand")).toHaveLength(1);
});
