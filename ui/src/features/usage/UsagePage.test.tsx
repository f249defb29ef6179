import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import { someTotals } from "../../testing/builders";
import { host } from "../../testing/host";
import { restart, show } from "../../testing/render";
import { UsagePage } from "./UsagePage";

function answerWith(runsInAll: number): void {
  const rows = [
    { key: "large", ...someTotals({ runs: 2, cost_usd: 1.5 }) },
    { key: "small", ...someTotals({ runs: 1, cost_usd: 0.09 }) },
  ];
  host.answer({
    GetUsage: ({ by }) => ({
      by,
      rows,
      total: someTotals({ runs: runsInAll, cost_usd: 1.59 }),
      failures: [],
    }),
    GetUsageOverTime: { period: "day", points: [] },
  });
}

test.each([
  [3, false],
  [2, true],
])("the table ends in its total of %i runs, and says if the rows count one twice", async (runs, says) => {
  answerWith(runs);
  show(<UsagePage />);
  expect(await screen.findByRole("row", { name: /^Total/ })).toHaveTextContent(
    new RegExp(`^Total${runs}.*\\$1.59$`),
  );
  expect(screen.queryByText(/counts under each/) !== null).toBe(says);
});

test("the grouping is kept over a restart", async () => {
  answerWith(3);
  await show(<UsagePage />).user.click(await screen.findByText("Model"));
  restart(<UsagePage />);
  expect(await screen.findByRole("table", { name: "By model" })).toBeVisible();
});
