// The keyboard's place in the diff. It is the focus, which rests on a file, a line's number or a gap's button.
// Each of these is a `data-stop`.

import type { KeyboardEvent } from "react";
import { HEADER_PX } from "./diff/FileBody";
import type { LinePlace } from "./diff/view";

const ROW = ".diff, .diff [data-row]";

export function fileElement(scroller: Element | null, path: string | undefined): HTMLElement | undefined {
  const files = scroller?.querySelectorAll<HTMLElement>(".diff") ?? [];
  return [...files].find((file) => file.getAttribute("aria-label") === path);
}

export function pathOf(element: Element | null | undefined): string | undefined {
  return element?.closest(".diff")?.getAttribute("aria-label") ?? undefined;
}

/** The line that an element is the number of. */
export function placeOf(element: Element | null | undefined): LinePlace | undefined {
  const path = pathOf(element);
  if (!(element instanceof HTMLElement) || path === undefined) return undefined;
  const { line, position } = element.dataset;
  return line ? { path, line, position: Number(position) } : undefined;
}

function stopsOf(row: HTMLElement): HTMLElement[] {
  return row.matches("[data-stop]") ? [row] : [...row.querySelectorAll<HTMLElement>("[data-stop]")];
}

function rowsIn(scroller: Element): HTMLElement[] {
  return [...scroller.querySelectorAll<HTMLElement>(ROW)].filter((row) => stopsOf(row).length > 0);
}

/** The stop that has the focus or, once the user has scrolled away from that, the first in view. */
export function stopInView(scroller: Element): HTMLElement | undefined {
  const view = scroller.getBoundingClientRect();
  const active = document.activeElement;
  if (active instanceof HTMLElement && scroller.contains(active) && active.matches("[data-stop]")) {
    const { top } = active.getBoundingClientRect();
    if (top >= view.top - 1 && top <= view.bottom) return active;
  }
  const first = rowsIn(scroller).find(
    (row) => row.getBoundingClientRect().top >= view.top - 1 + (row.matches(".diff") ? 0 : HEADER_PX),
  );
  return first && stopsOf(first).at(-1);
}

/** Moves from row to row with ↑ and ↓, and within a row with ← and →. */
export function moveByArrow(event: KeyboardEvent<HTMLElement>): void {
  const { key, target, currentTarget: scroller } = event;
  const isOnStop = target === scroller || (target instanceof Element && target.matches("[data-stop]"));
  if (!key.startsWith("Arrow") || !isOnStop || event.altKey || event.ctrlKey || event.metaKey) return;
  const from = stopInView(scroller);
  const row = from?.closest<HTMLElement>(ROW);
  if (!from || !row) return;
  event.preventDefault();

  let to: HTMLElement | undefined = from;
  if (from === target && (key === "ArrowLeft" || key === "ArrowRight")) {
    to = stopsOf(row)[stopsOf(row).indexOf(from) + (key === "ArrowLeft" ? -1 : 1)];
  } else if (from === target) {
    const rows = rowsIn(scroller);
    const next = rows[rows.indexOf(row) + (key === "ArrowUp" ? -1 : 1)];
    const stops = next ? stopsOf(next) : [];
    to = from.closest("[data-side=old]") || next?.matches(".diff-gap") ? stops[0] : stops.at(-1);
  }
  to?.focus({ preventScroll: true });
  // All of a file would not fit, and its header is where its focus shows.
  (to?.matches(".diff") ? to.firstElementChild : to)?.scrollIntoView({ block: "nearest" });
}
