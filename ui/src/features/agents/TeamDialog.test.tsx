import { screen, waitFor } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import { host } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { TeamDialog } from "./TeamDialog";

const TEAM = { name: "pair", members: ["claude", "codex"].map((agent) => ({ agent, role: "" })) };
const DIALOG = <TeamDialog team={TEAM} onClose={() => {}} />;

const role = (agent: string): HTMLElement => screen.getByRole("textbox", { name: `Role of ${agent}` });

beforeEach(() => host.answer({ ListAgents: [] }));

test("the focus stays with a member who becomes the leader, and passes to the next when one is removed", async () => {
  const { user } = show(DIALOG);
  await user.click(button("Make codex the leader"));
  await waitFor(() => expect(role("codex")).toHaveFocus());
  await user.click(button("Remove codex"));
  await waitFor(() => expect(role("claude")).toHaveFocus());
});

test("a typed role survives a restart, and does not turn up in a new team", async () => {
  await show(DIALOG).user.type(role("codex"), "Writes the tests");
  restart(<TeamDialog onClose={() => {}} />);
  expect(screen.queryByDisplayValue("Writes the tests")).toBeNull();
  restart(DIALOG);
  expect(role("codex")).toHaveValue("Writes the tests");
});
