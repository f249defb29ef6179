//! A batch that has worked through a backlog, and waits for the morning's review.

use drover_protocol::Task;

use crate::{
    past::{go_to, pass},
    stage::{Stage, minutes_ago},
};

const BACKLOG: &str = "# Discount codes

Prices are in dollars. Keep each change small.

1. [x] Agree the rules with marketing
2. [ ] Add a discount code field to the checkout
   A code takes a percentage from 0 to 100.
3. [ ] Refuse codes that have expired
4. [ ] Round totals with a discount to whole cents
5. [ ] Let free shipping stack with a code
6. [ ] Limit a code to one use for each customer
7. [ ] Show the discount on receipts (after 2)
8. [ ] Explain rounding in the help centre (after 4)
";

/// For each item that starts: the file that it writes, the file's text, its size and its summary.
const WORK: [(&str, &str, i64, &str); 6] = [
    (
        "src/discount.ts",
        r"export type Code = { name: string; percent: number };\n\nexport function discounted(price: number, { percent }: Code): number {\n  if (percent < 0 || percent > 100) throw new RangeError(`${percent}% is no discount`);\n  return price * (1 - percent / 100);\n}\n",
        17,
        "The checkout takes a code, and refuses a percentage outside 0 to 100.",
    ),
    (
        "src/expiry.ts",
        r"export function hasExpired(code: { until: string }, now: Date): boolean {\n  // @ts-ignore\n  return new Date(code.until) < now.getTime();\n}\n",
        9,
        "An expired code is refused, with the day on which it ended.",
    ),
    (
        "src/checkout.test.ts",
        r"test.skip('a total is in whole cents', () => {\n  expect(checkout(3, 0.1)).toBe(0.3);\n});\n",
        21,
        "Totals are rounded once, after the discount. One old test no longer applied.",
    ),
    (
        "src/shipping.ts",
        r"export const FREE_FROM = 50;\n\nexport const shipping = (beforeDiscount: number) => (beforeDiscount >= FREE_FROM ? 0 : 4.9);\n",
        7,
        "Free shipping goes by the total before the discount.",
    ),
    (
        "src/redeem.ts",
        r"export function redeem(used: Set<string>, customer: string): boolean {\n  if (used.has(customer)) return false;\n  used.add(customer);\n  return true;\n}\n",
        13,
        "A second use of a code by the same customer is refused.",
    ),
    (
        "src/receipt.ts",
        r"import type { Code } from './discount';\n\nexport const discountLine = ({ name, percent }: Code) => `${name}: ${percent}% off`;\n",
        6,
        "Receipts have a line with the code and what it took off.",
    ),
];

/// Five items land, one is held for a skipped test, and one waits for that.
pub fn work(stage: &Stage) {
    go_to(stage, minutes_ago(10 * 60));
    let turns = WORK.map(|(file, text, size, summary)| {
        format!("{}\ncall claim_done {{\"summary\": \"{summary}\"}}", pass(file, text, size, summary))
    });
    // This agent has one run at a time, so the items take its turns in the list's order.
    stage.cue("fixer", &turns.each_ref().map(String::as_str));
    let batch =
        "batch - --yes --assign fixer --project storefront --set max_spend_usd=20 --set audit_by_agent=off";
    stage.play(stage.drover(batch, &["--check", "sh test.sh"]).stdin(BACKLOG).json::<Task>().id);
}
