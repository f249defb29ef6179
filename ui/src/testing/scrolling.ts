// happy-dom lays nothing out, so a virtual list would draw no rows.

import { afterEach, beforeEach, vi } from "vitest";

const SCREEN_PX = 600;
const ROW_PX = 100;

/** In this file's tests, a virtual list is 600 px high, each measured row is 100 px, and scrolling takes effect. */
export function withVirtualLists(): void {
  beforeEach(() => {
    vi.spyOn(HTMLElement.prototype, "offsetHeight", "get").mockImplementation(function (this: HTMLElement) {
      return this.hasAttribute("data-index") ? ROW_PX : SCREEN_PX;
    });
    vi.spyOn(HTMLElement.prototype, "clientHeight", "get").mockReturnValue(SCREEN_PX);
    vi.spyOn(Element.prototype, "scrollHeight", "get").mockImplementation(function (this: Element) {
      return Number.parseFloat((this.firstElementChild as HTMLElement | null)?.style.height ?? "") || 0;
    });
    vi.spyOn(Element.prototype, "scrollTo").mockImplementation(function (this: Element, ...to: unknown[]) {
      this.scrollTop = Number(to[1] ?? (to[0] as ScrollToOptions).top);
      setTimeout(() => this.dispatchEvent(new Event("scroll")));
    });
  });
  afterEach(() => void vi.restoreAllMocks());
}
