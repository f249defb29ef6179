import { screen, waitFor } from "@testing-library/react";
import type { ReactNode } from "react";
import { expect, test } from "vitest";
import { useAction } from "../../api/action";
import type { TaskDetail } from "../../api/generated";
import { route } from "../../app/route";
import { aModel, anAgent, aTask, aTaskDetail } from "../../testing/builders";
import { host } from "../../testing/host";
import { button, choose, show } from "../../testing/render";
import { Controls } from "./Controls";
import { Tries } from "./Tries";

function Page({ task }: { task: TaskDetail }): ReactNode {
  return (
    <>
      <Controls task={task} runs={[]} action={useAction()} />
      <Tries task={task} />
    </>
  );
}

test("Duplicate opens the copy, and a try is offered only if the engine allows it", async () => {
  host.answer({ DuplicateTask: aTask({ id: "T-2" }) });
  const { user } = show(<Page task={aTaskDetail({ actions: ["duplicate"] })} />);
  await user.click(button("More actions"));
  const duplicate = await screen.findByRole("menuitem", { name: "Duplicate" });
  expect(screen.queryByRole("menuitem", { name: /Try with/ })).toBeNull();
  await user.click(duplicate);
  await waitFor(() => expect(route.get()).toEqual({ view: "task", task: "T-2" }));
});

test("another try goes to an agent that has not had one, with the chosen model", async () => {
  host.answer({
    ListAgents: ["claude", "codex", "gemini"].map((name) => anAgent({ name })),
    ListTeams: [],
    ListModels: [aModel({ id: "pro", name: "Pro" })],
    TryTask: aTask({ id: "T-3" }),
  });
  const alternatives = [aTask({ id: "T-2", assignee: "codex" })];
  const { user } = show(<Page task={aTaskDetail({ actions: ["try_another"], alternatives })} />);
  expect(screen.getByRole("region", { name: "Other tries" })).toHaveTextContent("T-2 codex");
  await user.click(button("More actions"));
  await user.click(await screen.findByRole("menuitem", { name: "Try with another agent…" }));
  await choose(user, "Model", /Pro/);
  await user.click(button("Start the try"));
  await waitFor(() => expect(route.get()).toEqual({ view: "task", task: "T-3" }));
  expect(host.sent("TryTask")).toEqual([
    { task: "T-1", assignee: { kind: "agent", name: "gemini" }, model: "pro" },
  ]);
});
