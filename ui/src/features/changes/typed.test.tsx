import { screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import type { ReactNode } from "react";
import { beforeEach, expect, test } from "vitest";
import type { ReviewAction, TaskDetail } from "../../api/generated";
import { aPost, aRun, aTaskDetail } from "../../testing/builders";
import { aDiff, aFile, aHunk, answerChanges, COMPARISON, someChanges } from "../../testing/changes";
import { host, refusal } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { withVirtualLists } from "../../testing/scrolling";
import { ChangesTab } from "./ChangesTab";
import { CommentsBar } from "./CommentsBar";

withVirtualLists();

const TYPED = "# Keep *this* _text_";
const MERGED = { kind: "merged" as const, commit: "abcdef012", left_out: [] };

function tab(fields?: Partial<TaskDetail>): ReactNode {
  const task = aTaskDetail(fields);
  return (
    <>
      <ChangesTab task={task} runs={[aRun()]} find={undefined} />
      <CommentsBar task={task} onSend={() => {}} />
    </>
  );
}

function offer(...actions: ReviewAction[]): void {
  answerChanges(someChanges([aFile("a.ts")], { actions }));
}

beforeEach(() => {
  offer("merge", "pr");
  host.answer({
    ListRuns: [],
    ListAgents: [],
    GetRecipients: [],
    DraftPullRequest: { title: "Fix", body: "Why" },
  });
});

async function openField(user: UserEvent, dialog: string, field: string): Promise<HTMLElement> {
  await user.click(await screen.findByRole("button", { name: dialog }));
  return screen.findByRole("textbox", { name: field });
}

async function retype(user: UserEvent, field: HTMLElement): Promise<void> {
  await waitFor(() => expect(field).not.toHaveValue(""));
  await user.clear(field);
  await user.type(field, TYPED);
}

async function startComment(user: UserEvent): Promise<void> {
  await user.click(await screen.findByRole("button", { name: "Comment on line 1" }));
  await user.keyboard(TYPED);
}

test.each([
  ["Merge…", "merge", "Commit message", false],
  ["Land…", "merge", "Commit message", true],
  ["Commit…", "commit", "Commit message", false],
  ["Pull request…", "pr", "Title", false],
  ["Pull request…", "pr", "Description", false],
] as const)("in %s (%s), the %s outlives Esc and a restart", async (dialog, action, field, is_item) => {
  offer(action);
  const { user } = show(tab({ is_item }));
  await retype(user, await openField(user, dialog, field));
  await user.keyboard("{Escape}");
  await waitFor(() => expect(button(dialog)).toHaveFocus());
  expect(await openField(restart(tab({ is_item })).user, dialog, field)).toHaveValue(TYPED);
});

test("a merge's message and branch outlive a conflict, and go once the work has landed", async () => {
  host.answer({ MergeTask: { kind: "conflict", paths: ["a.ts"] } });
  const { user } = show(tab());
  await retype(user, await openField(user, "Merge…", "Commit message"));
  await user.type(screen.getByRole("textbox", { name: "Into" }), "release{Enter}");
  await screen.findByText("T-1 conflicts with release");
  await user.click(button("Cancel"));

  host.answer({ MergeTask: MERGED });
  await openField(user, "Merge…", "Commit message");
  await user.click(button("Merge"));
  await screen.findByText("Merged into release as abcdef0.");
  expect(host.sent("MergeTask")[1]).toMatchObject({ message: TYPED, into: "release" });
  expect(await openField(user, "Merge…", "Commit message")).toHaveValue("Fix the login");
  expect(screen.getByRole("textbox", { name: "Into" })).toHaveValue("");
});

test("the suggested message comes back only when the user asks for it", async () => {
  const { user } = show(tab());
  await retype(user, await openField(user, "Merge…", "Commit message"));
  await user.click(button("Use the suggested text"));
  expect(await openField(restart(tab()).user, "Merge…", "Commit message")).toHaveValue("Fix the login");
});

test("a half-typed comment outlives Esc, a restart and a revision that takes its line away", async () => {
  const { user } = show(tab());
  await startComment(user);
  await user.keyboard("{Escape}");
  expect(button("Comment on line 1")).toHaveFocus();

  answerChanges(someChanges([aFile("a.ts", { version: "2" })]), { "a.ts": aDiff(aHunk(["+rewritten"])) });
  restart(tab());
  expect(await screen.findByRole("textbox", { name: "Your comment on line 1" })).toHaveValue(TYPED);
  expect(screen.getByText(/On line 1, which is not shown here/)).toHaveTextContent("new a.ts");
});

test("an unsent comment leads back to its box, even in a file that is folded", async () => {
  const { user } = show(tab());
  await startComment(user);
  await user.keyboard("{Enter}v");
  expect(screen.getByRole("list", { name: "Unsent comments" })).toHaveTextContent(TYPED);
  await user.click(button("a.ts:1"));
  await waitFor(() => expect(screen.getByRole("textbox", { name: "Your comment on line 1" })).toHaveFocus());
});

test("comments outlive a refusal, and sending them records the work on screen as reviewed", async () => {
  host.answer({ SendComments: refusal("It is archived.") });
  const { user } = show(tab());
  await startComment(user);
  await user.keyboard("{Control>}{Enter}{/Control}");
  await screen.findByText("It is archived.");

  host.answer({ SendComments: aPost() });
  await user.click(button("Send 1 comment"));
  await waitFor(() => expect(screen.queryByRole("list", { name: "Unsent comments" })).toBeNull());
  const comments = [{ path: "a.ts", line: 1, removed: false, quote: "new a.ts", text: TYPED }];
  expect(host.sent("SendComments")[1]).toEqual({ task: "T-1", comments, reviewed: COMPARISON });
});

test("the merge dialog names unsent comments, and gives the keyboard its file back", async () => {
  const { user } = show(tab());
  await startComment(user);
  await user.keyboard("{Enter}jm");
  await screen.findByText("You have not sent 1 comment on this work.");
  await user.keyboard("{Escape}");
  await waitFor(() => expect(screen.getByRole("region", { name: "a.ts" })).toHaveFocus());
});
