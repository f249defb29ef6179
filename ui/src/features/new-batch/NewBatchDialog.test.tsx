import { screen, waitFor, within } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import { anAgent, anIssue, aProject, aTaskDetail } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { NewBatchDialog } from "./NewBatchDialog";

const dialog = <NewBatchDialog project="shop" onClose={() => {}} />;

beforeEach(() => {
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
});

async function readList(): Promise<UserEvent> {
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

test("items from a label keep their issues through an edit, a move and a restart", async () => {
  const [first, second] = [
    anIssue(),
    anIssue({ url: "https://github.com/acme/shop/issues/43", title: "Slow" }),
  ];
  host.answer({ ListIssues: [first, second], AddBatch: aTaskDetail() });
  const { user } = show(dialog);
  await waitFor(() => expect(button("From a label…")).toBeEnabled());
  await user.click(button("From a label…"));
  await user.keyboard("bug {Enter}");
  await user.type(await screen.findByLabelText("Title of item 2"), " cart{Alt>}{ArrowUp}{/Alt}");
  restart(dialog);
  await screen.findByLabelText("Budget");
  expect(screen.getByRole("listitem", { name: "Item 1" })).toHaveTextContent("Issue #43");
  await user.click(button("Start 2 items"));
  expect(host.sent("ListIssues")).toEqual([{ project: "shop", label: "bug" }]);
  expect(host.sent("AddBatch")).toMatchObject([
    {
      batch: { title: "Issues labelled bug" },
      items: [
        { title: "Slow cart", issue: second.url },
        { title: first.title, body: first.body, issue: first.url },
      ],
    },
  ]);
});

test("a refused label loses no text, and issues go after the list that is typed", async () => {
  host.answer({ ListIssues: refusal("No issue has that label.") });
  const { user } = show(dialog);
  await user.type(screen.getByLabelText("List"), "- One");
  await user.click(button("From a label…"));
  await user.keyboard("bu{Enter}");
  expect(await screen.findByRole("alert")).toHaveTextContent("No issue has that label.");
  host.answer({ ListIssues: [anIssue()] });
  await user.keyboard("g{Enter}");
  expect(await screen.findByLabelText("Title of item 4")).toHaveValue("The total is missing");
  expect(host.sent("ListIssues")[1]?.label).toBe("bug");
});
