import { type RefCallback, useCallback, useRef } from "react";

const AT_END_PX = 40;

/** Keeps a scroller at its end as it or its content changes size, unless the user has scrolled up or it is released. */
export function useStickToEnd(): { ref: RefCallback<HTMLElement>; release: () => void } {
  const stuck = useRef(true);
  const ref = useCallback((box: HTMLElement) => {
    let [lastTop, lastRoom] = [0, 0];
    const onScroll = (): void => {
      const room = box.scrollHeight - box.clientHeight;
      if (room - box.scrollTop < AT_END_PX) stuck.current = true;
      // A change of size moves it too, and that is not the user.
      else if (box.scrollTop < lastTop && room === lastRoom) stuck.current = false;
      [lastTop, lastRoom] = [box.scrollTop, room];
      if (stuck.current && room - box.scrollTop >= AT_END_PX) box.scrollTop = box.scrollHeight;
    };
    const onWheel = ({ deltaY }: WheelEvent): void => {
      if (deltaY < 0 && box.scrollTop > 0) stuck.current = false;
    };
    const observer = new ResizeObserver(() => {
      if (stuck.current) box.scrollTop = box.scrollHeight;
      [lastTop, lastRoom] = [box.scrollTop, box.scrollHeight - box.clientHeight];
    });
    for (const element of [box, ...box.children]) observer.observe(element);
    box.addEventListener("scroll", onScroll);
    box.addEventListener("wheel", onWheel, { passive: true });
    return () => {
      box.removeEventListener("wheel", onWheel);
      observer.disconnect();
      box.removeEventListener("scroll", onScroll);
    };
  }, []);
  const release = (): void => {
    stuck.current = false;
  };
  return { ref, release };
}
