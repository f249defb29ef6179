// Which keys a shortcut cannot be given, or only by taking them from another.

import { keysOf } from "./shortcuts";
import { EDIT_KEYS, PLACES, SHORTCUTS, type Shortcut } from "./shortcutTable";

const MENU_BAR = "the menu bar";

/** The keys that cannot be changed, and what each is for. */
const FIXED: Record<string, string> = {
  ...EDIT_KEYS,
  "mod+w": "Close window",
  "mod+q": "Quit",
  enter: "pressing a button",
  space: "pressing a button",
  f10: MENU_BAR,
  ...Object.fromEntries([..."fevrh"].map((letter) => [`alt+${letter}`, MENU_BAR])),
};

export const ALL_SHORTCUTS = Object.keys(SHORTCUTS) as Shortcut[];

export function defaultKeys(shortcut: Shortcut): string[] {
  return SHORTCUTS[shortcut].keys;
}

/** What the press is kept for, if `shortcut` may not have it. */
export function fixedUse(shortcut: Shortcut, press: string): string | undefined {
  return defaultKeys(shortcut).includes(press) ? undefined : FIXED[press];
}

function canMeet(one: Shortcut, other: Shortcut): boolean {
  const screensOf = (shortcut: Shortcut): string[] => PLACES[SHORTCUTS[shortcut].place].screens;
  return screensOf(one).some((screen) => screensOf(other).includes(screen));
}

export type Clash = { press: string; other: Shortcut };

/** The other shortcuts that have one of `keys`, and can be active on the same screen as `shortcut`. */
export function clashes(shortcut: Shortcut, keys: string[]): Clash[] {
  return ALL_SHORTCUTS.filter((other) => other !== shortcut && canMeet(shortcut, other)).flatMap((other) =>
    keys.filter((press) => keysOf(other).includes(press)).map((press) => ({ press, other })),
  );
}
