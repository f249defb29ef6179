import { screen, waitFor, within } from "@testing-library/react";
import type { ReactNode } from "react";
import { expect, test } from "vitest";
import { useAction } from "../../api/action";
import type { PullRequestStatus, TaskDetail, Warning } from "../../api/generated";
import { anActivity, aPullRequestStatus, aRun, aTaskDetail } from "../../testing/builders";
import { aFile, answerChanges, someChanges } from "../../testing/changes";
import { host, problem, refusal } from "../../testing/host";
import { button, show } from "../../testing/render";
import { withVirtualLists } from "../../testing/scrolling";
import { ChangesTab } from "../changes/ChangesTab";
import { NextButton } from "../task/NextButton";
import { PullRequestMark } from "./PullRequestMark";
import { PullRequestPanel } from "./PullRequestPanel";

withVirtualLists();

const URL = "https://github.com/acme/shop/pull/42";
const CHECKS: PullRequestStatus["checks"] = [
  { name: "lint", state: "passed", url: "file:///etc/hosts" },
  { name: "build", state: "pending", url: null },
  { name: "<i>tests</i>", state: "failed", url: "https://ci.example/1" },
];

function withStatus(status: Partial<PullRequestStatus>, fields?: Partial<TaskDetail>): TaskDetail {
  return aTaskDetail({ pull_request: URL, pull_request_status: aPullRequestStatus(status), ...fields });
}

test("failed checks come first, names stay text, and only web addresses are links", async () => {
  host.provide({ openLink: async () => {} });
  const { user } = show(<PullRequestPanel task={withStatus({ checks: CHECKS })} />);
  expect(button("Checks: 1 failed, 1 running, 1 passed")).toHaveAttribute("aria-expanded", "true");
  const list = screen.getByRole("list", { name: "Checks" });
  expect(list).toHaveTextContent("<i>tests</i>FailedbuildRunninglintPassed");
  await user.click(within(list).getByRole("link"));
  expect(host.called("openLink")).toEqual([["https://ci.example/1"]]);
});

test("reviews, a conflict, the rounds and why GitHub cannot be asked are all said", () => {
  const task = withStatus({
    reviews: [{ author: "maintainer", state: "changes_requested" }],
    conflicts: true,
    rounds: 2,
    problem: problem("gh is not signed in.", "github"),
  });
  show(<PullRequestPanel task={task} />);
  for (const words of ["maintainer requested changes", "It conflicts with main", "2 of 3", "not signed in"])
    expect(screen.getByRole("region", { name: "Pull request" })).toHaveTextContent(words);
});

test("Refresh leaves Keep it green as it is, and a refusal of the switch is shown", async () => {
  const task = withStatus({});
  host.answer({ FollowPullRequest: task });
  const { user } = show(<PullRequestPanel task={task} />);
  await user.click(button("Refresh"));
  host.answer({ FollowPullRequest: refusal("It is not followed.") });
  await user.click(screen.getByRole("switch", { name: "Keep it green" }));
  expect(await screen.findByRole("alert")).toHaveTextContent("It is not followed.");
  expect(host.sent("FollowPullRequest")).toEqual([{ task: "T-1" }, { task: "T-1", keep_green: true }]);
});

test.each([true, false])(
  "one that is not followed offers Refresh only if the engine does: %s",
  (can_follow) => {
    show(<PullRequestPanel task={withStatus({ followed: false, can_follow, next_look_at: null })} />);
    expect([screen.queryByRole("switch"), screen.queryByText("Asking GitHub…")]).toEqual([null, null]);
    expect(!!screen.queryByRole("button", { name: "Refresh" })).toBe(can_follow);
  },
);

test.each<[Partial<PullRequestStatus>, string]>([
  [{ checks: CHECKS }, "Open. Checks: 1 failed, 1 running, 1 passed"],
  [{ draft: true, conflicts: true }, "Draft. It has conflicts"],
  [{ state: "merged", checks: CHECKS }, "Merged"],
])("a row's mark says how its pull request stands (%#)", (status, words) => {
  show(<PullRequestMark task={withStatus(status)} />);
  expect(screen.getByRole("img")).toHaveAccessibleName(`Pull request #42: ${words}`);
});

function Page({ task }: { task: TaskDetail }): ReactNode {
  return (
    <>
      <NextButton task={task} action={useAction()} />
      <ChangesTab task={task} runs={[aRun()]} find={undefined} />
    </>
  );
}

function showChanges(task: TaskDetail): ReturnType<typeof show> {
  answerChanges(someChanges([aFile("a.ts")]));
  host.answer({
    ListAgents: [],
    DraftPullRequest: { title: "Fix", body: "Why" },
    OpenPullRequest: { url: URL, branch: "fix", base: "main", commit: "abc", updated: !!task.pull_request },
  });
  return show(<Page task={task} />);
}

test.each([false, true])("a new pull request is kept green only if that is ticked: %s", async (isTicked) => {
  const { user } = showChanges(aTaskDetail());
  await user.click(await screen.findByRole("button", { name: "Pull request…" }));
  if (isTicked) await user.click(screen.getByRole("checkbox", { name: "Keep it green" }));
  await user.click(button("Push and open"));
  await screen.findByText(`Opened ${URL}`);
  expect(host.sent("OpenPullRequest")).toMatchObject([{ keep_green: isTicked }]);
});

test("Push shows the files and the strong warnings first, and leaves the pull request's terms", async () => {
  const warning: Warning = {
    code: "test_removed",
    strong: true,
    message: "It is gone.",
    file: null,
    line: null,
  };
  const activity = anActivity({ reason: "push_ready", action: { kind: "push" } });
  const { user } = showChanges(withStatus({ keep_green: true }, { activity, warnings: [warning] }));
  await user.click(button("Push…"));
  expect(await screen.findByRole("dialog", { name: "Push to pull request #42" })).toHaveTextContent(
    /Test removed.*a\.ts/,
  );
  expect(host.sent("OpenPullRequest")).toEqual([]);
  await user.click(button("Push"));
  await waitFor(() =>
    expect(host.sent("OpenPullRequest")).toEqual([{ task: "T-1", skip_hooks: false, keep_green: true }]),
  );
});
