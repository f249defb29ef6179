import { screen, waitFor, within } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { expect, test } from "vitest";
import { anAgent, aProject } from "../../testing/builders";
import { host } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { NewBatchDialog } from "./NewBatchDialog";

const dialog = <NewBatchDialog project="shop" onClose={() => {}} />;

async function readList(): Promise<UserEvent> {
  host.answer({
    ListProjects: [aProject()],
    ListAgents: [anAgent()],
    ListTeams: [],
    ListSettings: [],
    ReadBacklog: {
      title: null,
      introduction: "",
      skipped: 0,
      items: ["One", "Two", "Three"].map((title) => ({ title, body: "", after: [] })),
    },
    PreviewBatch: {
      max_spend_usd: 10,
      max_item_spend_usd: 5,
      check_command: null,
      setup_command: null,
      found_check: null,
      found_setup: null,
    },
  });
  const { user } = show(dialog);
  await user.type(screen.getByLabelText("List"), "- One");
  await user.click(button("Read the list"));
  await screen.findByLabelText("Budget");
  return user;
}

test("edited items outlive a restart", async () => {
  const user = await readList();
  await user.type(screen.getByLabelText("Title of item 2"), " more");
  restart(dialog);
  expect(screen.getByLabelText("Title of item 2")).toHaveValue("Two more");
});

test("the keyboard follows an item that moves, and goes to the neighbour of one that is removed", async () => {
  const user = await readList();
  await user.type(screen.getByLabelText("Title of item 1"), "{Alt>}{ArrowDown}{/Alt}");
  expect(screen.getByDisplayValue("One")).toHaveFocus();
  await user.click(within(screen.getByRole("listitem", { name: "Item 2" })).getByLabelText("Remove"));
  await waitFor(() => expect(screen.getByDisplayValue("Three")).toHaveFocus());
});
