import { screen, within } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { type ReactNode, useEffect, useState } from "react";
import { expect, test } from "vitest";
import { followShortcuts } from "../../app/menuKeys";
import { Keys } from "../../kit/Keys";
import { ALL_SHORTCUTS, clashes, defaultKeys } from "../../lib/shortcutClashes";
import { chosenKeys, keysOf, pressOf, useShortcuts } from "../../lib/shortcuts";
import { host } from "../../testing/host";
import { restart, show } from "../../testing/render";
import { Shortcuts } from "./Shortcuts";

/** The settings, beside a screen that counts the uses of New batch and shows its hint. */
function Page(): ReactNode {
  const [uses, setUses] = useState(0);
  useShortcuts({ new_batch: () => setUses(uses + 1), select_all: () => setUses(uses + 1) });
  return (
    <>
      <p data-testid="uses">{uses}</p>
      <Keys of="new_batch" data-testid="hint" />
      <Shortcuts />
    </>
  );
}

const uses = (): number => Number(screen.getByTestId("uses").textContent);
const labelled = (label: string): HTMLElement => screen.getByLabelText(label);

async function record(user: UserEvent, label: string, keys: string): Promise<void> {
  await user.click(labelled(label));
  await user.keyboard(keys);
}

function WithMenus(): ReactNode {
  useEffect(followShortcuts, []);
  return <Page />;
}

test("no two defaults clash", () => {
  expect(ALL_SHORTCUTS.flatMap((shortcut) => clashes(shortcut, defaultKeys(shortcut)))).toEqual([]);
});

test.each([
  [{ key: "R", code: "KeyR", ctrlKey: true, shiftKey: true }, "mod+shift+r"],
  [{ key: "J", code: "KeyJ" }, "j"],
  [{ key: "?", code: "Slash", shiftKey: true }, "?"],
  [{ key: "+", code: "Equal", metaKey: true, shiftKey: true }, "mod+plus"],
  [{ key: "л", code: "KeyK", ctrlKey: true }, "mod+k"],
  [{ key: " ", code: "Space", shiftKey: true }, "shift+space"],
])("the press %o is named %s", (init, name) => {
  expect(pressOf(new KeyboardEvent("keydown", init))).toBe(name);
});

test("new keys replace the old, in hints too, and survive a restart", async () => {
  await record(show(<Page />).user, "New batch: Ctrl B", "{Control>}{Shift>}y{/Shift}{/Control}");
  expect(labelled("New batch: Ctrl Shift Y")).toHaveFocus();
  expect(screen.getByTestId("hint")).toHaveTextContent("Ctrl Shift Y");
  expect(uses()).toBe(0);

  const { user } = restart(<Page />);
  await user.keyboard("{Control>}b{/Control}");
  expect(uses()).toBe(0);
  await user.keyboard("{Control>}{Shift>}y{/Shift}{/Control}");
  expect(uses()).toBe(1);
});

test("Esc and Tab leave the keys as they were", async () => {
  const { user } = show(<Page />);
  await record(user, "New batch: Ctrl B", "{Escape}");
  await record(user, "New batch: Ctrl B", "{Tab}");
  expect(labelled("Clear the keys of New batch")).toHaveFocus();
  expect(chosenKeys.get()).toBe("");
});

test("a shortcut can be cleared and reset, and keeps the focus", async () => {
  const { user } = show(<Page />);
  await user.click(labelled("Clear the keys of New batch"));
  expect(labelled("New batch: None")).toHaveFocus();
  expect(screen.queryByTestId("hint")).toBeNull();
  await user.keyboard("{Control>}b{/Control}");
  expect(uses()).toBe(0);

  await user.click(labelled("Reset the keys of New batch"));
  expect(labelled("New batch: Ctrl B")).toHaveFocus();
  expect(chosenKeys.get()).toBe("");
});

test("a clash changes nothing until the user takes the keys, and a reset can clash too", async () => {
  const { user } = show(<Page />);
  await record(user, "Timeline: I", "{Control>}b{/Control}");
  expect(screen.getByRole("alert")).toHaveTextContent("Ctrl+B is already “New batch” (Anywhere).");
  expect([uses(), keysOf("timeline")]).toEqual([0, ["i"]]);

  await user.click(screen.getByText("Use here instead"));
  expect([keysOf("timeline"), keysOf("new_batch")]).toEqual([["mod+b"], []]);

  await user.click(labelled("Reset the keys of New batch"));
  expect(screen.getByRole("alert")).toHaveTextContent("Ctrl+B is already “Timeline”");
  await user.click(screen.getByText("Cancel"));
  expect(keysOf("new_batch")).toEqual([]);
});

test("shortcuts that are never on one screen may share keys", async () => {
  await record(show(<Page />).user, "Timeline: I", "b");
  expect([keysOf("timeline"), keysOf("list_or_board")]).toEqual([["b"], ["b"]]);
});

test("the keys of Edit, Close and Quit are refused, and it goes on listening", async () => {
  const { user } = show(<Page />);
  await user.click(labelled("Timeline: I"));
  for (const [key, use] of Object.entries({ c: "Copy", w: "Close window", q: "Quit" })) {
    await user.keyboard(`{Control>}${key}{/Control}`);
    expect(screen.getByRole("alert")).toHaveTextContent(`is kept for ${use}.`);
  }
  await user.keyboard("y");
  expect(keysOf("timeline")).toEqual(["y"]);
  expect(screen.queryByRole("alert")).toBeNull();
});

test("in a text box, bare keys and the keys of Edit are left to the text", async () => {
  const { user } = show(<Page />);
  await record(user, "New batch: Ctrl B", "y");
  await user.type(labelled("Find a shortcut"), "y{Control>}a{/Control}quit");
  expect([uses(), labelled("Find a shortcut")]).toMatchObject([0, { value: "quit" }]);
});

test("the menus follow, and get no bare keys", async () => {
  host.provide({ setMenuKeys: async () => {} });
  const { user } = show(<WithMenus />);
  const menus = (): Record<string, string> | undefined => host.called("setMenuKeys").at(-1)?.[0];
  expect(menus()).toMatchObject({ new_task: "CmdOrCtrl+n", stop: "CmdOrCtrl+." });

  await record(user, "Stop: Ctrl .", "{F8}");
  await record(user, "New batch: Ctrl B", "y");
  expect(menus()?.stop).toBe("f8");
  expect(menus()).not.toHaveProperty("new_batch");

  await user.click(screen.getByText("Reset all…"));
  await user.click(within(await screen.findByRole("dialog")).getByText("Reset all"));
  expect(menus()).toMatchObject({ new_batch: "CmdOrCtrl+b", stop: "CmdOrCtrl+." });
});

test.each(["{", "null", '{"palette":7}'])("saved keys of %s give the defaults", (text) => {
  chosenKeys.set(text);
  expect(keysOf("palette")).toEqual(["mod+k"]);
});
