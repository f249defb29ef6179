import { screen, waitFor, within } from "@testing-library/react";
import { expect, test } from "vitest";
import type { ItemReport, Prospect } from "../../api/generated";
import { aTask, aTaskDetail, TIME } from "../../testing/builders";
import { answerChanges, someChanges } from "../../testing/changes";
import { host } from "../../testing/host";
import { button, show } from "../../testing/render";
import { ReportTab } from "./ReportTab";

const BATCH = aTaskDetail({ batch: { items: 2, moving: 0, stuck: 0, landed: 2, unmerged: 2, dropped: 0 } });

function item(id: string, title: string, prospect: Prospect = "on_batch_branch"): ItemReport {
  const task = aTask({ id, title, prospect, parent: BATCH.id, is_item: true });
  return { task, summary: null, commits: [], evidence: [], hand_backs: 0, dependants: [], spans: [] };
}

function answerReport(landed: ItemReport[], not_landed: ItemReport[]): void {
  const batch = { needs_you: [], landed, not_landed, from: TIME, to: TIME };
  host.answer({ GetReport: { task: BATCH, runs: [], history: [], result: null, batch } });
}

test("the keyboard follows a dropped item to its new section, where its title is as it was typed", async () => {
  const title = "Rename *args to __all__";
  answerChanges(someChanges([]));
  answerReport([item("T-2", "First"), item("T-3", title)], []);
  host.answer({
    GetTask: aTaskDetail({ id: "T-3" }),
    FindTask: BATCH,
    DiscardTask: () => {
      answerReport([item("T-2", "First")], [item("T-3", title, "dropped")]);
      return { outcome: { kind: "removed" }, undo: null };
    },
  });
  const { user } = show(<ReportTab task={BATCH} />);
  await screen.findByText("First");
  await user.keyboard("jjx");
  await waitFor(() => expect(button("Drop")).toHaveAttribute("aria-disabled", "false"));
  await user.click(button("Drop"));
  const section = await screen.findByRole("region", { name: "Not landed" });
  await waitFor(() => expect(within(section).getByRole("button", { name: title })).toHaveFocus());
});
