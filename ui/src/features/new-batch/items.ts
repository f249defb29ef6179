// The items of a batch that is being edited. Links name ids here, so that they survive any reordering.

import type { BacklogItem } from "../../api/generated";

export type Item = {
  id: number;
  title: string;
  body: string;
  after: number[];
  issue?: string;
  number?: number;
};

/** Returns the numbers to show: those of the user's list while every item has one and they still rise, or else 1, 2, 3. */
export function numbers(items: Item[]): number[] {
  const own = items.flatMap(({ number }) => number ?? []);
  const rise = own.length === items.length && own.every((number, at) => number > (own[at - 1] ?? -1));
  return rise ? own : items.map((_, at) => at + 1);
}

export function nextId(items: Item[]): number {
  return items.reduce((most, { id }) => Math.max(most, id + 1), 0);
}

/** Adds the items of a list that the engine has read, whose links are places in that list. */
export function append(items: Item[], read: BacklogItem[]): Item[] {
  const first = nextId(items);
  const added = read.map((item, at) => ({
    ...item,
    id: first + at,
    after: item.after.map((before) => first + before),
  }));
  return [...items, ...added];
}

/** Moves an item to a place, counted from 0. A place past either end is that end. */
export function move(items: Item[], id: number, to: number): Item[] {
  const moved = items.filter((item) => item.id === id);
  return items.filter((item) => item.id !== id).toSpliced(Math.max(to, 0), 0, ...moved);
}

/** Removes an item, and the links to it. */
export function remove(items: Item[], id: number): Item[] {
  const unlink = (item: Item): Item =>
    item.after.includes(id) ? { ...item, after: item.after.filter((before) => before !== id) } : item;
  return items.filter((item) => item.id !== id).map(unlink);
}

/** Returns the items as the engine takes them, with links as places. */
export function toBacklog(items: Item[]): BacklogItem[] {
  const places = new Map(items.map(({ id }, at) => [id, at]));
  return items.map(({ title, body, after, issue }) => ({
    title,
    body,
    issue,
    after: after.flatMap((id) => places.get(id) ?? []).sort((a, b) => a - b),
  }));
}
