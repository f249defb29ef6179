import { screen, waitFor } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import { anAgent, aProject, aTask } from "../../testing/builders";
import { host } from "../../testing/host";
import { choose, restart, show } from "../../testing/render";
import { NewChat } from "./NewChat";

beforeEach(() =>
  host.answer({
    ListProjects: [aProject(), aProject({ name: "blog" })],
    ListAgents: [anAgent()],
    ListTeams: [],
    ListSettings: [],
    Chat: aTask({ kind: "chat" }),
  }),
);

test("Ask only and the project are kept with the text", async () => {
  const { user } = show(<NewChat />);
  await user.type(screen.getByLabelText("First message"), "Why?");
  await choose(user, "Access", /Ask only/);
  await choose(user, "Project", /blog/);
  restart(<NewChat />);
  await screen.findByPlaceholderText("Ask claude anything…");
  await user.keyboard("{Enter}");
  await waitFor(() => expect(screen.getByLabelText("First message")).toHaveValue(""));
  expect(host.sent("Chat")).toMatchObject([{ text: "Why?", read_only: true, place: { project: "blog" } }]);
});

test("a kept project that has been removed gives way to the usual one", async () => {
  const { user } = show(<NewChat />);
  await choose(user, "Project", /blog/);
  host.answer({ ListProjects: [aProject()] });
  await host.announce({ kind: "projects" });
  await waitFor(() => expect(screen.getByRole("combobox", { name: "Project" })).toHaveTextContent("shop"));
});
