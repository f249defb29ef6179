import { screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import { aProject } from "../../testing/builders";
import { host } from "../../testing/host";
import { button, restart, show } from "../../testing/render";
import { ProjectNav } from "./ProjectNav";

const nav = <ProjectNav current={undefined} />;
const blog = aProject({ name: "blog", path: "/home/ada/blog" });

async function open(user: UserEvent, entry: string): Promise<void> {
  await user.click(await screen.findByRole("button", { name: "More for shop" }));
  await user.click(screen.getByRole("menuitem", { name: entry }));
  await waitFor(() =>
    expect(screen.getByRole("dialog")).toContainElement(document.activeElement as HTMLElement),
  );
}

beforeEach(() => host.answer({ ListProjects: [aProject(), blog] }));

test("a new name that was not saved outlives a restart", async () => {
  const { user } = show(nav);
  await open(user, "Rename…");
  await user.type(screen.getByLabelText("Name"), "ping");
  restart(nav);
  await open(user, "Rename…");
  expect(screen.getByLabelText("Name")).toHaveValue("shopping");
});

test("after a project is removed, the keyboard is on the next", async () => {
  host.answer({ RemoveProject: aProject() });
  const { user } = show(nav);
  await open(user, "Remove…");
  await user.click(button("Remove project"));
  await waitFor(() => expect(button("More for shop")).toHaveFocus());
  host.answer({ ListProjects: [blog] });
  await host.announce({ kind: "projects" });
  await waitFor(() => expect(button("blog")).toHaveFocus());
});
