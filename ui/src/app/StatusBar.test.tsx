import { act, screen } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { MINUTE } from "../lib/format";
import { aStatus } from "../testing/builders";
import { host } from "../testing/host";
import { show } from "../testing/render";
import { StatusBar } from "./StatusBar";

test("an idle window asks nothing until midnight can have passed", async () => {
  vi.useFakeTimers({
    now: new Date("2026-03-01T23:46:00Z"),
    toFake: ["Date", "setInterval", "clearInterval"],
  });
  const spent = aStatus();
  host.answer({ GetStatus: { ...spent, spend_today: { ...spent.spend_today, cost_usd: 3 } } });
  show(<StatusBar />);
  await screen.findByText("$3.00");

  host.answer({ GetStatus: aStatus() });
  await act(() => vi.advanceTimersByTimeAsync(13 * MINUTE));
  expect(host.sent("GetStatus")).toHaveLength(1);
  await act(() => vi.advanceTimersByTimeAsync(2 * MINUTE));
  expect(await screen.findByText("$0.00")).toBeVisible();
});
