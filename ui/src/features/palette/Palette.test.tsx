import { screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { beforeEach, expect, test } from "vitest";
import type { Hit, SearchResults } from "../../api/generated";
import { route } from "../../app/route";
import { aHit, aProject } from "../../testing/builders";
import { host, refusal } from "../../testing/host";
import { show } from "../../testing/render";
import { soughtPlace } from "../thread/place";
import { Palette } from "./Palette";

const found = (...hits: Hit[]): SearchResults => ({ hits, more: false, indexing: false });

async function type(text: string): Promise<UserEvent> {
  const { user } = show(<Palette initial="" onClose={() => {}} />);
  await user.type(screen.getByRole("combobox"), text);
  return user;
}

beforeEach(() => {
  host.answer({ ListProjects: [aProject({ name: "t-4 docs" })], ListAutomations: [] });
});

test("an id opens exactly its task, even if Enter comes before the answer and a command matches too", async () => {
  let answer = (_: SearchResults): void => {};
  const late = new Promise<SearchResults>((resolve) => {
    answer = resolve;
  });
  host.answer({ Search: ({ text }) => (text === "T-4" ? late : found(aHit({ task: "T-40" }))) });
  await type("T-4{Enter}");
  answer(
    found(
      aHit({ task: "T-4", status: "done", archived: true, place: { kind: "id" } }),
      aHit({ task: "T-40" }),
    ),
  );
  await waitFor(() => expect(route.get()).toEqual({ view: "task", task: "T-4" }));
});

test("a hit names its task, shows its excerpt as plain text and opens at its post", async () => {
  const excerpt = { before: "Keep *the* <b>", found: "Café", after: "</b> open" };
  host.answer({ Search: found(aHit({ place: { kind: "post", post: 7 }, excerpt })) });
  const user = await type("cafe");
  const hit = await screen.findByRole("option", { name: /T-1.*Fix the login/, selected: true });
  expect(hit).toHaveTextContent("ThreadKeep *the* <b>Café</b> open");
  expect(hit.querySelector("mark")).toHaveTextContent("Café");
  await user.keyboard("{Enter}");
  await waitFor(() => expect(soughtPlace.get()).toEqual({ task: "T-1", post: 7, words: "cafe" }));
});

test("a hit in a transcript opens its run", async () => {
  host.answer({ Search: found(aHit({ place: { kind: "transcript", run: "T-1.2", seq: 90 } })) });
  await type("enoent{Enter}");
  await waitFor(() => expect(route.get()).toMatchObject({ view: "task", task: "T-1", run: "T-1.2" }));
});

test("more results can be asked for, and an unfinished index is owned up to", async () => {
  host.answer({
    Search: ({ limit }) =>
      limit === 30 ? { hits: [aHit()], more: true, indexing: true } : found(aHit(), aHit({ task: "T-2" })),
  });
  const user = await type("login");
  await screen.findByText(/still being indexed/);
  await user.keyboard("{ArrowDown}{Enter}");
  const added = await screen.findByRole("option", { name: /T-2/ });
  await user.keyboard("{ArrowDown}");
  expect(added).toHaveAttribute("aria-selected", "true");
});

test("a search that fails says so, and commands still work", async () => {
  host.answer({ Search: refusal("The database is busy.") });
  const user = await type("usage");
  expect(await screen.findByRole("alert")).toHaveTextContent("The database is busy.");
  await user.keyboard("{Enter}");
  await waitFor(() => expect(route.get()).toEqual({ view: "usage" }));
});
