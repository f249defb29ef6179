// The batch that is being written. Every change is saved, so closing the dialog or the window loses nothing.

import type { TaskId } from "../../api/generated";
import { query } from "../../api/host";
import { savedValue } from "../../lib/draft";
import type { Store } from "../../lib/store";
import type { Chosen } from "../loops/LoopOptions";
import { append, type Item } from "./items";

export type Draft = {
  /** The list in Markdown, as it was given. */
  text: string;
  /** Set once the text has been read. */
  items?: Item[];
  title: string;
  introduction: string;
  skipped: number;
  /** Set while the user is asking an agent for the list, and `planner` is that agent's task. */
  goal?: string;
  planner?: TaskId;
  /** Set while the user is asking for the issues that have a label. */
  label?: string;
  project?: string;
  agent?: string | null;
  settings: Chosen;
};

export const NO_LIST = { items: undefined, title: "", introduction: "", skipped: 0 };
export const BLANK: Draft = { ...NO_LIST, text: "", settings: {} };

export const batchDraft: Store<Draft> = savedValue("draft:new-batch", BLANK);

export function edit(part: Partial<Draft>): void {
  batchDraft.set({ ...batchDraft.get(), ...part });
}

export function editItems(change: (items: Item[]) => Item[]): void {
  edit({ items: change(batchDraft.get().items ?? []) });
}

export function editItem(id: number, part: Partial<Item>): void {
  editItems((items) => items.map((item) => (item.id === id ? { ...item, ...part } : item)));
}

function paragraphs(...texts: string[]): string {
  return texts.filter((text) => text.trim()).join("\n\n");
}

/** Has the engine read a list, and adds its items. A refusal changes nothing. */
export async function readList(text: string): Promise<void> {
  const read = await query("ReadBacklog", { text });
  const { items = [], title, introduction, skipped } = batchDraft.get();
  edit({
    items: append(items, read.items),
    title: title || (read.title ?? ""),
    introduction: paragraphs(introduction, read.introduction),
    skipped: skipped + read.skipped,
  });
}

/** Takes a list from a file or an agent. It goes after what is there, and never in its place. */
export function takeList(text: string): Promise<void> {
  if (batchDraft.get().items) return readList(text);
  edit({ text: paragraphs(batchDraft.get().text, text) });
  return readList(batchDraft.get().text);
}

/** Adds the open issues that have a label, after the items of any text that is there. A refusal changes nothing. */
export async function takeIssues(project: string, label: string): Promise<void> {
  const issues = await query("ListIssues", { project, label });
  const { text, items: before } = batchDraft.get();
  if (!before && text.trim()) await readList(text);
  const { items = [], title } = batchDraft.get();
  const added = issues.map(({ url, title, body }) => ({ title, body, after: [], issue: url }));
  edit({ project, items: append(items, added), title: title || `Issues labelled ${label}` });
}
