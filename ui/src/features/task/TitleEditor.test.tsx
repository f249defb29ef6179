import { screen, waitFor } from "@testing-library/react";
import type { ReactNode } from "react";
import { beforeEach, expect, test } from "vitest";
import { useRead } from "../../api/read";
import { aTask, aTaskDetail } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { restart, show } from "../../testing/render";
import { Properties } from "./Properties";

function Page(): ReactNode {
  const task = useRead("GetTask", { task: "T-1" }).data;
  return task && <Properties task={task} />;
}

const title = (): Promise<HTMLElement> => screen.findByRole("textbox", { name: "Title" });

beforeEach(() => {
  host.answer({ GetTask: aTaskDetail({ title: "Login" }), ListAgents: [], ListTeams: [] });
});

test("renaming sends only the title, and the field then shows what was stored", async () => {
  host.answer({
    EditTask: ({ title = "" }) => {
      host.answer({ GetTask: aTaskDetail({ title: title.trim() }) });
      return aTask();
    },
  });
  const { user } = show(<Page />);
  await user.type(await title(), " *page*  {Enter}");
  await waitFor(async () => expect(await title()).toHaveValue("Login *page*"));
  expect(host.sent("EditTask")).toEqual([{ task: "T-1", title: "Login *page*  " }]);
});

test("Esc asks before it drops an edit, and saves nothing", async () => {
  const { user } = show(<Page />);
  const field = await title();
  await user.type(field, " page{Escape}");
  await user.click(await screen.findByRole("button", { name: "Keep editing" }));
  await waitFor(() => expect(field).toHaveFocus());
  expect(field).toHaveValue("Login page");
  await user.keyboard("{Escape}");
  await user.click(await screen.findByRole("button", { name: "Discard" }));
  expect(field).toHaveValue("Login");
  expect(host.sent("EditTask")).toEqual([]);
});

test("a title that is refused is still there after a restart", async () => {
  host.answer({ EditTask: refusal("The engine is not running.") });
  const { user } = show(<Page />);
  await user.type(await title(), " page{Enter}");
  expect(await screen.findByRole("alert")).toHaveTextContent("The engine is not running.");
  restart(<Page />);
  expect(await title()).toHaveValue("Login page");
});
