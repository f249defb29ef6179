import { screen, waitFor } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import type { Model } from "../../api/generated";
import { aModel, anAgent, aRuntime } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { button, choose, restart, show } from "../../testing/render";
import { AgentDialog } from "./AgentDialog";

const AGENT = anAgent({ name: "builder", model: "opus", effort: "high" });
const RUNTIMES = [aRuntime(), aRuntime({ name: "codex", title: "Codex" })];
const MODELS = [
  aModel({ id: "opus", name: "Opus", efforts: ["low", "high"] }),
  aModel({ id: "haiku", name: "Haiku", efforts: [] }),
];
const DIALOG = <AgentDialog agent={AGENT} runtimes={RUNTIMES} onClose={() => {}} />;

const picker = (name: string): HTMLElement => screen.getByRole("combobox", { name });

beforeEach(() => {
  host.answer({ ListAgents: [AGENT], ListSkills: [], ListModels: MODELS, EditAgent: AGENT });
});

test("a model that takes no effort clears the effort", async () => {
  const { user } = show(DIALOG);
  await choose(user, "Model", /Haiku/);
  await user.click(picker("Reasoning effort"));
  await screen.findByText("The CLI lists no efforts to choose from.");
  await user.keyboard("{Escape}");
  await user.click(button("Save"));
  await waitFor(() => expect(host.sent("EditAgent")).toMatchObject([{ model: "haiku", effort: "" }]));
  expect(host.sent("ListModels")).toEqual([{ agent: "builder" }]);
});

test("a model can be typed while the CLI is still being asked", async () => {
  host.answer({ ListModels: () => new Promise<Model[]>(() => {}) });
  const { user } = show(DIALOG);
  await user.click(picker("Model"));
  await screen.findByText("Asking the CLI…");
  await user.type(screen.getByPlaceholderText("Search, or type a model"), "my-own-7b{Enter}");
  expect(picker("Model")).toHaveTextContent("my-own-7b");
  expect(host.sent("EditAgent")).toEqual([]);
});

test("a CLI that fails says why, and can be asked again", async () => {
  host.answer({ ListModels: refusal("Claude Code is signed out.") });
  const { user } = show(DIALOG);
  await user.click(picker("Model"));
  expect(await screen.findByRole("alert")).toHaveTextContent("Claude Code is signed out.");
  host.answer({ ListModels: MODELS });
  await user.click(button("Ask again"));
  expect(await screen.findByRole("option", { name: /Haiku/ })).toBeInTheDocument();
});

test("another runtime has its own models", async () => {
  const { user } = show(DIALOG);
  await choose(user, "Runtime", /Codex/);
  expect(picker("Model")).toHaveTextContent("The CLI’s default");
  await user.click(picker("Model"));
  await waitFor(() => expect(host.sent("ListModels")).toEqual([{ agent: "codex" }]));
});

test("an agent's models are asked for again once it has been edited", async () => {
  const { user } = show(DIALOG);
  await choose(user, "Model", /Haiku/);
  await user.click(button("Save"));
  await waitFor(() => expect(picker("Model")).toHaveTextContent("opus"));
  await user.click(picker("Model"));
  await waitFor(() => expect(host.sent("ListModels")).toHaveLength(2));
});

test("typed instructions survive a restart, and a variable's value is never stored", async () => {
  const { user } = show(DIALOG);
  await user.click(button("Add a variable"));
  await user.type(screen.getByLabelText("Variable value"), "hunter2");
  await user.click(button("Cancel"));
  await user.click(await screen.findByRole("button", { name: "Keep editing" }));
  await user.type(await screen.findByRole("textbox", { name: "Instructions" }), "Be brief.");
  const stored = Array.from({ length: localStorage.length }, (_, at) =>
    localStorage.getItem(localStorage.key(at) ?? ""),
  );
  expect(stored).toEqual(['{"instructions":"Be brief."}']);
  restart(DIALOG);
  expect(screen.getByRole("textbox", { name: "Instructions" })).toHaveValue("Be brief.");
});
