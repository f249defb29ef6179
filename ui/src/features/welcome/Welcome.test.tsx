import { screen, waitFor } from "@testing-library/react";
import { expect, test } from "vitest";
import { anAgent, anIssue, aRuntime, aTaskDetail } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { button, choose, restart, show } from "../../testing/render";
import { Welcome } from "./Welcome";

test("the first task, its folder and its agent outlive a refusal and a restart, but not their use", async () => {
  host.answer({
    ListRuntimes: [],
    ListTeams: [],
    ListAgents: [anAgent(), anAgent({ name: "fixer", is_default: false })],
    AddTask: refusal("There is no such folder."),
  });
  const folder = (): HTMLElement => screen.getByRole("textbox", { name: "Folder" });
  const first = show(<Welcome />).user;
  await first.type(folder(), "/shop");
  await choose(first, "Assignee", /fixer/);
  await first.type(screen.getByLabelText("Task"), "Fix *it*{Enter}");
  await screen.findByRole("alert");

  host.answer({ AddTask: aTaskDetail() });
  await restart(<Welcome />).user.click(button("Create task"));
  await waitFor(() => expect(folder()).toHaveValue(""));
  const [refused, sent] = host.sent("AddTask");
  expect(sent).toEqual(refused);
  expect(sent).toMatchObject({ body: "Fix *it*", place: { folder: "/shop" }, assignee: { name: "fixer" } });
});

test("a known ACP agent is marked as untested, and becomes an agent when the user asks", async () => {
  const goose = aRuntime({ name: "goose", title: "goose", kind: "acp", proof: "untested" });
  host.answer({
    ListRuntimes: [goose],
    ListTeams: [],
    ListAgents: [],
    AddDefaultAgents: [],
    AddAgent: anAgent(),
  });
  const { user } = show(<Welcome />);
  await screen.findByText("Untested");
  await user.click(button("Add as an agent"));
  expect(host.sent("AddAgent")).toEqual([{ name: "goose", runtime: "goose" }]);
});

test("a first task can be an issue of the folder that is picked", async () => {
  const issue = anIssue({ project: "/shop" });
  host.answer({
    ListRuntimes: [],
    ListTeams: [],
    ListAgents: [anAgent()],
    ReadIssue: issue,
    AddTask: aTaskDetail(),
  });
  const { user } = show(<Welcome />);
  await user.type(screen.getByRole("textbox", { name: "Folder" }), "/shop");
  await user.click(screen.getByLabelText("Task"));
  await user.paste(issue.url);
  await user.click(button("Create task"));
  const place = { kind: "around", folder: "/shop" };
  await waitFor(() =>
    expect(host.sent("AddTask")).toMatchObject([{ issue: issue.url, body: issue.body, place }]),
  );
});
