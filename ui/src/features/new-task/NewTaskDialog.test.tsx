import { screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import { aModel, anAgent, anAttachment, aProject, aSetting, aTask } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { button, choose, Opener, restart, show } from "../../testing/render";
import { NewTaskDialog } from "./NewTaskDialog";

const WINDOW = <Opener>{(close) => <NewTaskDialog project={undefined} onClose={close} />}</Opener>;
const AGENTS = [anAgent(), anAgent({ name: "codex", runtime: "codex", is_default: false })];

beforeEach(() => {
  host.answer({
    ListProjects: [aProject(), aProject({ name: "blog" })],
    ListAgents: AGENTS,
    ListTeams: [],
    ListSettings: [aSetting({ key: "sandbox", value: "on", choices: ["on", "off"] })],
    ListModels: [aModel({ id: "opus", name: "Opus", efforts: ["low", "high"] })],
    SuggestCheck: null,
    AddTask: aTask(),
  });
  host.provide({ attach: async () => anAttachment(), parseStartTime: async () => "2026-03-01T22:00:00Z" });
});

const text = (): HTMLElement => screen.getByRole("textbox", { name: "Task" });
const picker = (name: string): HTMLElement => screen.getByRole("combobox", { name });

async function open(user: UserEvent): Promise<void> {
  await user.click(button("Open"));
  await screen.findByRole("combobox", { name: "Where it works" });
}

async function closed(): Promise<void> {
  await waitFor(() => expect(screen.queryByRole("dialog")).toBeNull());
}

async function create(user: UserEvent): Promise<void> {
  await user.type(text(), "Fix it{Enter}");
  await closed();
}

async function writeDraft(user: UserEvent): Promise<void> {
  await open(user);
  await user.type(text(), "Half a thought");
  host.drop("/home/ada/notes.txt");
  await screen.findByText("notes.txt");
  await choose(user, "Where it works", /Worktree/);
}

test("a task is sent with its model, its effort and Plan first", async () => {
  const { user } = show(WINDOW);
  await open(user);
  expect(host.sent("ListModels")).toEqual([]);
  await choose(user, "Access", /Plan first/);
  await choose(user, "Model", /Opus/);
  await choose(user, "Reasoning effort", "high");
  await create(user);
  expect(host.sent("AddTask")).toMatchObject([
    { model: "opus", effort: "high", settings: { plan_first: "on", read_only: "off" } },
  ]);
});

test("the next task starts with the way of working, and not with what concerned one task", async () => {
  const { user } = show(WINDOW);
  await open(user);
  await choose(user, "Where it works", /Worktree/);
  await choose(user, "Assignee", "codex");
  await choose(user, "Priority", "Urgent");
  await choose(user, "Start", "Start later");
  await user.click(screen.getByRole("switch", { name: "Until done" }));
  await user.click(button("More"));
  await user.click(await screen.findByRole("menuitem", { name: "Sandbox" }));
  await choose(user, "Sandbox", "Off");
  await create(user);

  const next = restart(WINDOW).user;
  await open(next);
  await create(next);
  const [first, second] = host.sent("AddTask");
  expect(first).toMatchObject({ priority: "urgent", settings: { sandbox: "off" } });
  expect(second).toMatchObject({ assignee: { name: "codex" }, priority: "normal" });
  expect(second?.settings).toEqual({ workspace: "worktree", until_done: "on" });
  expect(second?.start_at).toBeUndefined();
});

test("remembered options belong to their project, and can be reset", async () => {
  const { user } = show(WINDOW);
  await open(user);
  await choose(user, "Where it works", /Worktree/);
  await create(user);
  await open(user);
  await choose(user, "Project", "blog");
  expect(picker("Where it works")).toHaveTextContent("In place");
  await choose(user, "Project", "shop");
  expect(picker("Where it works")).toHaveTextContent("Worktree");
  await user.click(button("Reset options"));
  expect(picker("Where it works")).toHaveTextContent("In place");
});

test("a remembered agent that has been archived gives way to the default", async () => {
  const { user } = show(WINDOW);
  await open(user);
  await choose(user, "Assignee", "codex");
  await create(user);
  host.answer({ ListAgents: [anAgent(), anAgent({ name: "codex", archived: true, is_default: false })] });
  await open(restart(WINDOW).user);
  await waitFor(() => expect(picker("Assignee")).toHaveTextContent("claude"));
});

test("a model does not follow the task to another agent", async () => {
  const { user } = show(WINDOW);
  await open(user);
  await choose(user, "Model", /Opus/);
  await choose(user, "Assignee", "codex");
  expect(picker("Model")).toHaveTextContent("Default model");
});

test("a discarded draft leaves no text, attachment or option to the next task", async () => {
  const { user } = show(WINDOW);
  await writeDraft(user);
  await user.click(button("Close"));
  await user.click(await screen.findByRole("button", { name: "Discard" }));
  await open(user);
  await create(user);
  expect(host.sent("AddTask")).toMatchObject([{ body: "Fix it", attachments: [] }]);
  expect(host.sent("AddTask")[0]?.settings).toEqual({});
});

test("a draft that is kept for later comes back whole, even after a restart", async () => {
  const { user } = show(WINDOW);
  await writeDraft(user);
  await user.click(button("Close"));
  await user.click(await screen.findByRole("button", { name: "Keep for later" }));
  await closed();
  await open(restart(WINDOW).user);
  expect(text()).toHaveValue("Half a thought");
  expect(screen.getByText("notes.txt")).toBeInTheDocument();
  expect(picker("Where it works")).toHaveTextContent("Worktree");
});

test("a refused task keeps its text", async () => {
  host.answer({ AddTask: refusal("The folder is gone.") });
  const { user } = show(WINDOW);
  await open(user);
  await user.type(text(), "Fix it{Enter}");
  expect(await screen.findByRole("alert")).toHaveTextContent("The folder is gone.");
  expect(text()).toHaveValue("Fix it");
});

test("After… reads one page of tasks, and searches for the rest", async () => {
  host.answer({ ListTasks: ({ search }) => [aTask(search ? { id: "T-900", title: "Old cart" } : {})] });
  const { user } = show(WINDOW);
  await open(user);
  await user.click(button("After…"));
  await user.type(await screen.findByPlaceholderText("Search tasks"), "cart");
  await user.click(await screen.findByRole("option", { name: /Old cart/ }));
  expect(button("After T-900")).toBeInTheDocument();
  expect(new Set(host.sent("ListTasks").map(({ limit }) => limit))).toEqual(new Set([30]));
});
