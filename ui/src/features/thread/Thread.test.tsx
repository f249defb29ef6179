import { act, screen, waitFor } from "@testing-library/react";
import type { ReactNode } from "react";
import { beforeEach, expect, test } from "vitest";
import { route } from "../../app/route";
import { anAgent, aPost, aRun, aTask, aTaskDetail } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { button, choose, restart, show } from "../../testing/render";
import { Composer } from "./Composer";
import { openThreadAt } from "./place";
import { Thread } from "./Thread";

const CODE = "# not a heading\n    __init__ = a*b*c <b>";

const thread = (body = "Do it"): ReactNode => (
  <Thread task={aTaskDetail({ body })} runs={[]} find={undefined} />
);
const composer = <Composer task={aTaskDetail({ steerable: true })} onSend={() => {}} />;

beforeEach(() =>
  host.answer({
    GetThread: [],
    GetHistory: [],
    GetInbox: [],
    ListRuns: [],
    ListAgents: [anAgent()],
    ListTeams: [],
    GetRecipients: ["claude"],
  }),
);

test("the user's text is shown as typed, and an agent's as Markdown", async () => {
  host.answer({ GetThread: [aPost({ text: CODE }), aPost({ id: 2, author: "agent", text: "# Result" })] });
  show(thread(CODE));
  expect(await screen.findByRole("heading")).toHaveTextContent("Result");
  expect(screen.getAllByText(CODE, { normalizer: (text) => text })).toHaveLength(2);
});

test("an edit of the description outlives Esc and a restart", async () => {
  host.answer({ EditTask: aTask() });
  const { user } = show(thread());
  await user.click(await screen.findByRole("button", { name: "Edit the description" }));
  await user.type(screen.getByLabelText("Description"), " well{Escape}");
  await user.click(button("Keep editing"));
  restart(thread());
  await user.click(await screen.findByRole("button", { name: "Continue your unsaved edit" }));
  await user.click(button("Save"));
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
  expect(host.sent("EditTask")).toEqual([{ task: "T-1", body: "Do it well" }]);
  expect(screen.queryByText("Continue your unsaved edit")).toBeNull();
});

test("a search hit opens at its post, however early, and only once", async () => {
  host.answer({ GetThread: Array.from({ length: 80 }, (_, id) => aPost({ id, text: `Post ${id}.` })) });
  openThreadAt({ task: "T-1", post: 3, words: "post" });
  expect(route.get()).toEqual({ view: "task", task: "T-1", thread: true });
  const { unmount } = show(thread());
  await waitFor(() => expect(screen.getByText("Post 3.").closest("article")).toHaveFocus());
  act(() => openThreadAt({ task: "T-1", words: "do" }));
  await waitFor(() => expect(screen.getByText("Do it").closest("article")).toHaveFocus());

  unmount();
  show(thread());
  await screen.findByText("Post 79.");
  expect(screen.queryByText("Post 3.")).toBeNull();
  expect(document.body).toHaveFocus();
});

test("a message and its timing outlive a refusal and a restart, and are gone once it is sent", async () => {
  host.answer({ ListRuns: [aRun({ state: "running" })], SendMessage: refusal("Not now.") });
  const { user } = show(composer);
  await choose(user, "When to send", "After this run");
  await user.type(screen.getByLabelText("Message"), "Then lint{Enter}");
  await screen.findByText("Not now.");

  host.answer({ SendMessage: aPost() });
  restart(composer);
  expect(await screen.findByRole("combobox")).toHaveTextContent("After this run");
  await user.click(button("Send"));
  await waitFor(() => expect(screen.getByLabelText("Message")).toHaveValue(""));
  expect(host.sent("SendMessage")[1]).toMatchObject({ text: "Then lint", timing: "after_run" });
  expect(screen.getByRole("combobox")).toHaveTextContent("During this run");
});
