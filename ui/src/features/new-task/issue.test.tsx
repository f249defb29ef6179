import { screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import type { Issue } from "../../api/generated";
import { route } from "../../app/route";
import { anAgent, anIssue, aProject, aTask } from "../../testing/builders";
import { host, later, refusal } from "../../testing/host";
import { button, choose, Opener, show } from "../../testing/render";
import { taskDraft } from "./draft";
import { NewTaskDialog } from "./NewTaskDialog";

const WINDOW = <Opener>{(close) => <NewTaskDialog project="shop" onClose={close} />}</Opener>;
const ISSUE = anIssue();

beforeEach(() => {
  host.answer({
    ListProjects: [aProject(), aProject({ name: "blog" })],
    ListAgents: [anAgent()],
    ListTeams: [],
    ListSettings: [],
    SuggestCheck: null,
    ReadIssue: ISSUE,
    AddTask: aTask(),
  });
});

const text = (): HTMLElement => screen.getByRole("textbox", { name: "Task" });
const preview = (): Promise<HTMLElement> => screen.findByRole("region", { name: "Issue" });

/** Opens the dialog on a draft, which is read with no pause. */
async function openOn(draft: string, user: UserEvent = show(WINDOW).user): Promise<UserEvent> {
  taskDraft.set(draft);
  await user.click(button("Open"));
  await screen.findByRole("combobox", { name: "Where it works" });
  return user;
}

async function submit(user: UserEvent): Promise<void> {
  await user.type(text(), "{Enter}");
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
}

test("a pasted address is read once, and its task goes to the issue's project with the note", async () => {
  host.answer({ ReadIssue: anIssue({ project: "blog", title: "<b>Total</b>" }) });
  const user = await openOn("");
  await user.click(text());
  await user.paste(ISSUE.url);
  expect(await preview()).toHaveTextContent(/<b>Total<\/b>.*Issue #41 in blog/);
  await user.keyboard(" Be brief");
  await submit(user);
  expect(host.sent("ReadIssue")).toEqual([{ text: ISSUE.url, near: "shop" }]);
  expect(host.sent("AddTask")).toMatchObject([
    {
      issue: ISSUE.url,
      title: "<b>Total</b>",
      body: `${ISSUE.body}\n\nFrom the user:\nBe brief`,
      place: { project: "blog" },
    },
  ]);
});

test("ordinary text is not asked about, even if it mentions an issue", async () => {
  await submit(await openOn(`Do as in ${ISSUE.url}`));
  expect(host.sent("ReadIssue")).toEqual([]);
  expect(host.sent("AddTask")).toMatchObject([{ body: `Do as in ${ISSUE.url}` }]);
});

test.each([
  ["an issue", ISSUE, { issue: ISSUE.url, body: ISSUE.body }],
  ["no issue", null, { body: ISSUE.url }],
])("Enter waits for the reply, which is %s", async (_, reply, sent) => {
  const read = later<Issue | null>();
  host.answer({ ReadIssue: read.answer });
  const user = await openOn(ISSUE.url);
  await user.type(text(), "{Enter}{Enter}");
  expect(host.sent("AddTask")).toEqual([]);
  read.give(reply);
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
  expect(host.sent("AddTask")).toMatchObject([sent]);
});

test("an issue that cannot be read makes no task and loses no text, and Enter asks again", async () => {
  host.answer({ ReadIssue: refusal("gh is not signed in.", "github") });
  const user = await openOn(`${ISSUE.url} Be brief`);
  await screen.findByRole("alert");
  await user.type(text(), "{Enter}");
  expect(await screen.findByRole("alert")).toHaveTextContent("gh is not signed in.");
  expect([host.sent("ReadIssue").length, host.sent("AddTask").length]).toEqual([2, 0]);
  expect(text()).toHaveValue(`${ISSUE.url} Be brief`);

  host.answer({ ReadIssue: ISSUE });
  await submit(user);
  expect(host.sent("AddTask")).toMatchObject([{ issue: ISSUE.url }]);
});

test("an address can be used as plain text", async () => {
  const user = await openOn(`${ISSUE.url} is related`);
  await user.click(await screen.findByRole("button", { name: "Use as plain text" }));
  await submit(user);
  expect(host.sent("AddTask")).toMatchObject([{ body: `${ISSUE.url} is related` }]);
  expect(host.sent("AddTask")[0]?.issue).toBeUndefined();
});

test("an issue that has an open task leads to it, and the note is kept", async () => {
  host.answer({ ReadIssue: anIssue({ task: "T-7" }) });
  const user = await openOn(`${ISSUE.url} Be brief`);
  expect(await preview()).toHaveTextContent("T-7 is already open for this issue.");
  await user.click(button("Open T-7"));
  expect(route.get()).toEqual({ view: "task", task: "T-7" });
  expect([host.sent("AddTask"), taskDraft.get()]).toEqual([[], `${ISSUE.url} Be brief`]);
});

test("an issue's task works in place only if that is chosen for it", async () => {
  const user = await openOn("Fix it");
  await choose(user, "Where it works", /Worktree/);
  await choose(user, "Where it works", /In place/);
  await submit(user);
  await openOn(ISSUE.url, user);
  await preview();
  expect(screen.getByRole("combobox", { name: "Where it works" })).toHaveTextContent("Worktree");
  await submit(user);
  await openOn(ISSUE.url, user);
  await preview();
  await choose(user, "Where it works", /In place/);
  await submit(user);
  const places = host.sent("AddTask").map(({ settings }) => settings?.workspace);
  expect(places).toEqual(["in_place", "worktree", "in_place"]);
});
