// The only module that knows the window runs in Tauri.

import { Channel, invoke } from "@tauri-apps/api/core";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { open } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";
import type { Change, Command, CommandReplies, Query, QueryReplies, TaskId } from "./generated";

export type CommandType = keyof CommandReplies;
export type QueryType = keyof QueryReplies;
export type Args<T extends CommandType | QueryType> = Omit<Extract<Command | Query, { type: T }>, "type">;

export function command<T extends CommandType>(type: T, args: Args<T>): Promise<CommandReplies[T]> {
  return invoke("request", { request: { command: { type, ...args } } });
}

export function query<T extends QueryType>(type: T, args: Args<T>): Promise<QueryReplies[T]> {
  return invoke("request", { request: { query: { type, ...args } } });
}

/** What the user asked for in the tray, a notification or the menu bar. */
export type Intent =
  | { kind: "task"; task: TaskId; gate: string | null }
  | { kind: "automation"; name: string }
  | { kind: "menu"; item: string };

export function subscribe(
  onChanges: (changes: Change[]) => void,
  onIntent: (intent: Intent) => void,
): Promise<void> {
  return invoke("subscribe", { changes: new Channel(onChanges), intents: new Channel(onIntent) });
}

/** `task` is the one whose page is open, and `actions` are the items of the Run menu that apply. */
export function describeView(view: { title: string; task: TaskId | null; actions: string[] }): Promise<void> {
  return invoke("describe_view", view);
}

/** For the title bar and the menus. Null follows the system. */
export function setFrameTheme(theme: "light" | "dark" | null): Promise<void> {
  return getCurrentWindow().setTheme(theme);
}

export function startsAtLogin(): Promise<boolean> {
  return invoke("starts_at_login");
}

export function setStartAtLogin(on: boolean): Promise<void> {
  return invoke("set_start_at_login", { on });
}

export function pickFolder(): Promise<string | null> {
  return open({ directory: true });
}

export function openLink(url: string): Promise<void> {
  return openUrl(url);
}

export function openLogFolder(): Promise<void> {
  return invoke("open_log_folder");
}
