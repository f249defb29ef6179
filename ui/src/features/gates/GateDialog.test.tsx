import { screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { aGate } from "../../testing/builders";
import { host } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { messageDraft } from "../thread/message";
import { GateDialog } from "./GateDialog";
import { GateRules } from "./GateRules";
import { noteDraft } from "./note";

async function typeNote(note: string): Promise<UserEvent> {
  host.answer({ GetGate: aGate({ always: ["git push"] }), ApproveGate: aGate(), DenyGate: aGate() });
  const { user } = show(<GateDialog gate="G-1" />);
  await user.type(await screen.findByLabelText("Note"), note);
  await waitFor(() => expect(button(/^Deny/)).toHaveAttribute("aria-disabled", "false"));
  return user;
}

test.each([
  ["Approve once with this note", "ApproveGate"],
  ["Always allow here", "ApproveGate"],
  ["Deny with this note", "DenyGate"],
] as const)("%s sends the note", async (label, type) => {
  const user = await typeNote("Only main");
  await user.click(button(label));
  await waitFor(() => expect(host.sent(type)).toMatchObject([{ gate: "G-1", note: "Only main" }]));
  await waitFor(() => expect(noteDraft("G-1").get()).toBe(""));
  expect(messageDraft("T-1").get()).toBe("");
});

test("Enter in the note denies nothing unless the user chose Deny", async () => {
  const user = await typeNote("Yes");
  await user.keyboard("{Enter}but slowly");
  expect(screen.getByLabelText("Note")).toHaveValue("Yes\nbut slowly");
  expect(host.sent("DenyGate")).toEqual([]);
});

test("the note of a gate that is settled elsewhere moves to the message box", async () => {
  await typeNote("Only main");
  host.answer({ GetGate: aGate({ state: "withdrawn" }) });
  await host.announce({ kind: "task", task: "T-1" });
  await waitFor(() => expect(messageDraft("T-1").get()).toBe("Only main"));
});

test("a half-typed rule is kept, for its own project only", async () => {
  host.answer({ ListGateRules: [] });
  const { user, rerender } = show(<GateRules project="shop" />);
  await user.type(screen.getByLabelText("Rule"), "make deploy");
  rerender(<GateRules project={undefined} />);
  expect(screen.getByLabelText("Rule")).toHaveValue("");
  restart(<GateRules project="shop" />);
  expect(screen.getByLabelText("Rule")).toHaveValue("make deploy");
});
