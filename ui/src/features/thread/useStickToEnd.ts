import { type RefCallback, useCallback } from "react";

const AT_END_PX = 40;

/** Keeps a scroller at its end as it or its content changes size, unless the user has scrolled up. */
export function useStickToEnd(): RefCallback<HTMLElement> {
  return useCallback((box: HTMLElement) => {
    let stuck = true;
    let lastTop = 0;
    const onScroll = (): void => {
      if (box.scrollHeight - box.clientHeight - box.scrollTop < AT_END_PX) stuck = true;
      else if (box.scrollTop < lastTop) stuck = false;
      lastTop = box.scrollTop;
    };
    const observer = new ResizeObserver(() => {
      if (stuck) box.scrollTop = box.scrollHeight;
    });
    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener("scroll", onScroll);
    return () => {
      observer.disconnect();
      box.removeEventListener("scroll", onScroll);
    };
  }, []);
}
