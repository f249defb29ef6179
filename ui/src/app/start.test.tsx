import { screen } from "@testing-library/react";
import { beforeEach, expect, test } from "vitest";
import { anAgent, anInboxItem, aProject, aStatus, aTask } from "../testing/builders";
import { host, refusal } from "../testing/host";
import { show } from "../testing/render";
import { withVirtualLists } from "../testing/scrolling";
import { App } from "./App";
import { route } from "./route";
import { start } from "./start";

withVirtualLists();

const READS = {
  GetInbox: [],
  GetStatus: aStatus(),
  ListSettings: [],
  ListProjects: [aProject()],
  ListAgents: [anAgent()],
  ListTeams: [],
  CountTasks: { todo: 1 },
  ListTasks: [aTask({ title: "Fix the cart" })],
};

beforeEach(() => {
  host.answer(READS);
  host.provide({ subscribe: async () => {}, describeView: async () => {} });
});

test("the list of tasks is complete when it is first drawn, and each part was read once", async () => {
  await start();
  show(<App />);
  expect(screen.getByText("Fix the cart")).toBeVisible();
  const types = Object.keys(READS) as (keyof typeof READS)[];
  expect(types.filter((type) => host.sent(type).length !== 1)).toEqual([]);
});

test("the window opens on Needs you if anything does, unless another place was asked for", async () => {
  host.answer({ GetInbox: [anInboxItem()], GetNews: refusal("No news.") });
  await start();
  expect(route.get()).toEqual({ view: "inbox" });

  host.provide({ subscribe: async (_, onIntent) => onIntent({ kind: "menu", item: "usage" }) });
  await start();
  expect(route.get()).toEqual({ view: "usage" });
});
