import { act } from "@testing-library/react";
import { Profiler } from "react";
import { expect, test, vi } from "vitest";
import { HOUR, MINUTE, SECOND } from "../lib/format";
import { TIME } from "../testing/builders";
import { show } from "../testing/render";
import { Ago, Countdown } from "./figures";

function pass(ms: number): void {
  for (let left = ms; left > 0; left -= SECOND) act(() => vi.advanceTimersByTime(SECOND));
}

test("ages share one timer, and render only when their text changes", () => {
  vi.useFakeTimers({ now: Date.parse(TIME) + 2 * HOUR });
  const onRender = vi.fn();
  const { container } = show(
    <Profiler id="ages" onRender={onRender}>
      <Ago time={TIME} /> <Ago time={TIME} />
    </Profiler>,
  );
  expect(vi.getTimerCount()).toBe(1);
  pass(HOUR);
  expect(container).toHaveTextContent("3 h ago 3 h ago");
  expect(onRender).toHaveBeenCalledTimes(2);
});

test("a countdown goes by minutes, then by seconds", () => {
  vi.useFakeTimers({ now: Date.parse(TIME) - 20 * MINUTE });
  const { container } = show(<Countdown to={TIME} />);
  pass(10 * MINUTE);
  expect(container).toHaveTextContent("in 10 min");
  pass(5 * MINUTE + 7 * SECOND);
  expect(container).toHaveTextContent("in 4 min 53 s");
  pass(5 * MINUTE);
  expect(container).toHaveTextContent("now");
});
