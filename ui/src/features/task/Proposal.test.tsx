import { screen, waitFor } from "@testing-library/react";
import type { ReactNode } from "react";
import { beforeEach, expect, test } from "vitest";
import { aPost, aTask, aTaskDetail } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { PlanButton } from "./PlanButton";
import { Proposal } from "./Proposal";

const plan = (proposal = "Add a column."): ReactNode => (
  <Proposal task="T-1" proposal={proposal} onAnswered={() => {}} />
);
const editor = (): HTMLElement => screen.getByRole("textbox", { name: "Amended plan" });

beforeEach(() => {
  host.answer({
    AcceptPlan: aTask(),
    SendMessage: aPost(),
    GetTask: aTaskDetail({ proposal: "Add a column." }),
  });
});

test("a plan is accepted from a dialog away from its page, once there was time to see it", async () => {
  const { user } = show(<PlanButton task="T-1" variant="plain" />);
  await user.click(button("Review the plan…"));
  await screen.findByText("Add a column.");
  await waitFor(() => expect(button("Accept and build")).toHaveAttribute("aria-disabled", "false"));
  await user.click(button("Accept and build"));
  await waitFor(() => expect(button("Review the plan…")).toHaveFocus());
  expect(host.sent("AcceptPlan")).toEqual([{ task: "T-1" }]);
});

test("an amendment survives a refusal and a restart, and is what gets built", async () => {
  host.answer({ AcceptPlan: refusal("The engine is not running.") });
  const { user } = show(plan());
  await user.click(button("Amend"));
  await user.type(editor(), " Index it.");
  await user.click(button("Build the amended plan"));
  await screen.findByRole("alert");

  host.answer({ AcceptPlan: aTask() });
  await restart(plan()).user.click(button("Build the amended plan"));
  await screen.findByRole("button", { name: "Amend" });
  expect(host.sent("AcceptPlan").at(-1)).toEqual({ task: "T-1", plan: "Add a column. Index it." });
});

test("Esc asks before it drops an amendment", async () => {
  const { user } = show(plan());
  await user.click(button("Amend"));
  await user.type(editor(), " Index it.{Escape}");
  await user.click(await screen.findByRole("button", { name: "Keep editing" }));
  await waitFor(() => expect(editor()).toHaveValue("Add a column. Index it."));
});

test("a newer plan does not replace an amendment, and says that it is there", async () => {
  const { user, rerender } = show(plan());
  await user.click(button("Amend"));
  await user.type(editor(), " Index it.");
  rerender(plan("Add a table."));
  expect(editor()).toHaveValue("Add a column. Index it.");
  expect(screen.getByRole("status")).toHaveTextContent("a new plan");
});

test("asking for changes sends a message, and accepts nothing", async () => {
  const { user } = show(plan());
  await user.click(button("Ask for changes"));
  await user.keyboard("Keep the schema.{Enter}");
  await waitFor(() => expect(host.sent("SendMessage")).toEqual([{ task: "T-1", text: "Keep the schema." }]));
  expect(host.sent("AcceptPlan")).toEqual([]);
});
