// The only module that knows the window runs in Tauri.

import { Channel, invoke } from "@tauri-apps/api/core";
import { getCurrentWebview } from "@tauri-apps/api/webview";
import { getCurrentWindow } from "@tauri-apps/api/window";
import { open } from "@tauri-apps/plugin-dialog";
import { openUrl } from "@tauri-apps/plugin-opener";
import type {
  Attachment,
  Change,
  Command,
  CommandReplies,
  GetUsage,
  Query,
  QueryReplies,
  RunId,
  TaskId,
} from "./generated";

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

/** `task` is the one whose page is open, and `actions` are the items of the menu bar that apply. */
export function describeView(view: { title: string; task: TaskId | null; actions: string[] }): Promise<void> {
  return invoke("describe_view", view);
}

/** `keys` are accelerators such as `CmdOrCtrl+shift+r`, by the names of the menu bar's items. */
export function setMenuKeys(keys: Record<string, string>): Promise<void> {
  return invoke("set_menu_keys", { keys });
}

/** For the title bar and the menus. Null follows the system. */
export function setFrameTheme(theme: "light" | "dark" | null): Promise<void> {
  return getCurrentWindow().setTheme(theme);
}

/** Reads a typed time as the `drover` command does. With no zone, it is on the system's clock. */
export function parseStartTime(text: string, zone: string | undefined): Promise<string> {
  return invoke("parse_start_time", { text, zone });
}

/** Reads a span such as `10 min`, and gives milliseconds. */
export function parseInterval(text: string): Promise<number> {
  return invoke("parse_interval", { text });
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

export async function pickFiles(): Promise<string[]> {
  return (await open({ multiple: true })) ?? [];
}

/** Reads a text file of at most 1 MiB. */
export function readListFile(path: string): Promise<string> {
  return invoke("read_list_file", { path });
}

/** Copies a file, or what was pasted, into the data folder. */
export async function attach(source: string | File): Promise<Attachment> {
  if (typeof source === "string") return invoke("attach_file", { path: source });
  return invoke("attach_bytes", await new Blob([source.name, "\0", source]).arrayBuffer());
}

export async function readAttachment({ path, image }: Pick<Attachment, "path" | "image">): Promise<Blob> {
  return new Blob([await invoke<ArrayBuffer>("read_attachment", { path })], { type: image ?? "" });
}

/** `onHover` hears whether files are being held over the window. */
export function watchDrops(onHover: (held: boolean) => void, onDrop: (paths: string[]) => void): void {
  void getCurrentWebview().onDragDropEvent(({ payload }) => {
    if (payload.type !== "over") onHover(payload.type === "enter" && payload.paths.length > 0);
    if (payload.type === "drop") onDrop(payload.paths);
  });
}

/** Opens the task's session in the user's terminal. */
export function takeOver(task: TaskId): Promise<void> {
  return invoke("take_over", { task });
}

export type Tool = "editor" | "terminal" | "file_manager";

/** Opens the task's folder, or the file at a path inside it, in one of the user's own programs. */
export function openTaskFolder(
  task: TaskId,
  tool: Tool,
  file?: { path: string; line?: number },
): Promise<void> {
  return invoke("open_task_folder", { task, tool, ...file });
}

/** Both ask where to save, and give the path, or null if the user cancels. */
export function exportUsage(usage: GetUsage): Promise<string | null> {
  return invoke("export_usage", { usage });
}

export function exportTranscript(run: RunId, name: string): Promise<string | null> {
  return invoke("export_transcript", { run, name });
}

export function transcriptText(run: RunId): Promise<string> {
  return invoke("transcript_text", { run });
}

export function openLink(url: string): Promise<void> {
  return openUrl(url);
}

export function openLogFolder(): Promise<void> {
  return invoke("open_log_folder");
}
