import { act, screen, waitFor } from "@testing-library/react";
import type { ReactNode } from "react";
import { beforeEach, expect, test } from "vitest";
import type { Attachment } from "../../api/generated";
import { anAgent, anAttachment, anAutomation, aProject } from "../../testing/builders";
import { host } from "../../testing/host";
import { button, choose, Opener, restart, show } from "../../testing/render";
import { type Editing, Editor } from "./Editor";

const page = (editing: Editing = {}): ReactNode => (
  <Opener>{(close) => <Editor {...editing} onSaved={() => {}} onClose={close} />}</Opener>
);

beforeEach(() =>
  host.answer({
    ListProjects: [aProject()],
    ListAgents: [anAgent()],
    ListTeams: [],
    ListSettings: [],
    SuggestCheck: null,
    PreviewSchedule: ({ cron, zone }) => ({ cron, zone, words: "On weekdays", coming: [] }),
    EditAutomation: { ...anAutomation(), secret: null },
  }),
);

test("an edit outlives a restart, and saving sends only what it changed", async () => {
  const { user } = show(page({ saved: anAutomation() }));
  await user.click(button("Open"));
  await user.type(screen.getByLabelText("Prompt"), " twice");
  await choose(user, "Where it works", /Worktree/);
  restart(page({ saved: anAutomation({ priority: "high" }) }));
  await user.click(button("Open"));
  await screen.findByText("Worktree");
  await user.click(button("Save"));
  await waitFor(() => expect(button("Open")).toHaveFocus());
  expect(host.sent("EditAutomation")).toEqual([
    { automation: "Nightly", prompt: "Run the tests twice", settings: { workspace: "worktree" } },
  ]);
});

test("a discarded draft leaves no attachment, not even one that was still being stored", async () => {
  let finish: (file: Attachment) => void = () => {};
  const slow = new Promise<Attachment>((resolve) => {
    finish = resolve;
  });
  host.provide({ attach: async (path) => (path === "/slow" ? slow : anAttachment()) });
  const { user } = show(page());
  await user.click(button("Open"));
  act(() => host.drop("/quick", "/slow"));
  await screen.findByText("notes.txt");
  await user.click(button("Cancel"));
  await user.click(button("Discard"));
  await act(async () => finish(anAttachment({ name: "slow.txt", path: "/data/slow.txt" })));
  await user.click(button("Open"));
  expect(screen.getByLabelText("Prompt")).toBeVisible();
  expect(screen.queryByRole("list", { name: "Attachments" })).toBeNull();
});

test("the draft of a new automation does not turn up in a preset", async () => {
  const { user } = show(page());
  await user.click(button("Open"));
  await user.type(screen.getByLabelText("Prompt"), "Mine");
  restart(page({ preset: { name: "Audit", prompt: "Audit it" } }));
  await user.click(button("Open"));
  expect(screen.getByLabelText("Prompt")).toHaveValue("Audit it");
});

test("an effort is chosen from those that the CLI lists", async () => {
  host.answer({
    ListModels: [{ id: "big", name: "Big", description: "", is_default: true, efforts: ["high"] }],
  });
  const { user } = show(page({ saved: anAutomation() }));
  await user.click(button("Open"));
  await choose(user, "Reasoning effort", "high");
  await user.click(button("Save"));
  await waitFor(() =>
    expect(host.sent("EditAutomation")).toEqual([{ automation: "Nightly", effort: "high" }]),
  );
});

test("a label trigger needs its label, and is cleared when it is turned off", async () => {
  const trigger = (): HTMLElement => screen.getByRole("switch", { name: "When a GitHub issue gets a label" });
  const { user } = show(page({ saved: anAutomation() }));
  await user.click(button("Open"));
  await user.click(trigger());
  await user.click(button("Save"));
  expect(await screen.findByRole("alert")).toHaveTextContent("No label is named.");
  await user.type(screen.getByRole("textbox", { name: "Label" }), "agent {Enter}");
  await waitFor(() => expect(button("Open")).toHaveFocus());

  restart(page({ saved: anAutomation({ label: "agent" }) }));
  await user.click(button("Open"));
  await user.click(trigger());
  await user.click(button("Save"));
  expect(host.sent("EditAutomation")).toEqual([
    { automation: "Nightly", label: "agent" },
    { automation: "Nightly", label: "" },
  ]);
});
