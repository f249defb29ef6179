// The only module that knows the window runs in Tauri.

import { Channel, invoke } from "@tauri-apps/api/core";
import { open } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";
import type { Change, Command, CommandReplies, Query, QueryReplies } from "./generated";

export type CommandType = keyof CommandReplies;
export type QueryType = keyof QueryReplies;
export type Args<T extends CommandType | QueryType> = Omit<Extract<Command | Query, { type: T }>, "type">;

export function command<T extends CommandType>(type: T, args: Args<T>): Promise<CommandReplies[T]> {
  return invoke("request", { request: { command: { type, ...args } } });
}

export function query<T extends QueryType>(type: T, args: Args<T>): Promise<QueryReplies[T]> {
  return invoke("request", { request: { query: { type, ...args } } });
}

export function subscribe(listener: (changes: Change[]) => void): Promise<void> {
  return invoke("subscribe", { channel: new Channel<Change[]>(listener) });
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
