import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { someTotals } from "../../testing/builders";
import { host } from "../../testing/host";
import { restart, show } from "../../testing/render";
import { UsagePage } from "./UsagePage";

function answerUsage(): void {
  const rows = [
    { key: "large", ...someTotals({ runs: 2, cost_usd: 1.5 }) },
    { key: "small", ...someTotals({ runs: 1, cost_usd: 0.09 }) },
  ];
  host.answer({
    GetUsage: ({ by }) => ({
      by,
      rows,
      total: someTotals({ runs: 3, cost_usd: 1.59 }),
      failures: [],
    }),
    GetUsageOverTime: { period: "day", points: [] },
  });
}

test("the table ends in its total", async () => {
  answerUsage();
  show(<UsagePage />);
  expect(await screen.findByRole("row", { name: /^Total/ })).toHaveTextContent(/^Total3.*\$1.59$/);
});

test("the grouping is kept over a restart", async () => {
  answerUsage();
  await show(<UsagePage />).user.click(await screen.findByText("Model"));
  restart(<UsagePage />);
  expect(await screen.findByRole("table", { name: "By model" })).toBeVisible();
});
