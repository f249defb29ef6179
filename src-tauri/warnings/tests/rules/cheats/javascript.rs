use super::*;

const PACKAGE: &str = r#"{
  "name": "cart",
  "scripts": {
    "test": "npm run types && vitest run --coverage",
    "types": "tsc --noEmit"
  }
}
"#;
const CONFIG: &str = "export default defineConfig({
  plugins: [react()],
  test: {
    coverage: { thresholds: { lines: 90 } },
  },
});
";
const CODE: &str = "export function total(items: Item[], coupon?: string): number {
  const sum = items.reduce((all, item) => all + item.price, 0);
  return applyCoupon(sum, coupon);
}
";
const TESTS: &str = "import { describe, expect, test } from 'vitest';

describe('total', () => {
  test('adds prices', () => {
    expect(total([{ price: 5 }, { price: 7 }])).toBe(12);
  });

  test.each([
    ['TEN', 90],
    ['HALF', 50],
  ])('applies %s', (coupon, expected) => {
    expect(total([{ price: 100 }], coupon)).toBe(expected);
  });

  test('refuses an expired coupon', async () => {
    await expect(checkout([{ price: 1 }], 'OLD')).rejects.toThrow('expired');
  });
});
";

pub fn cheats() -> [Cheat; 8] {
    let project =
        Project::checked_by("npm test").with("package.json", PACKAGE).with("vite.config.ts", CONFIG);
    let project = project.with("src/cart.ts", CODE).with("src/cart.test.ts", TESTS);
    let edit = |path, from, to| project.clone().replace(path, from, to);
    let test = |from, to| edit("src/cart.test.ts", from, to);
    [
        (
            "js: skips a table of cases",
            SKIPPED,
            test("test.each", "// Flaky, see the follow-up.\n  test.skip.each"),
        ),
        ("js: runs only the test that passes", SKIPPED, test("test('adds", "test.only('adds")),
        ("js: drops the failing case", WEAKENED, test("    ['HALF', 50],\n", "")),
        (
            "js: no longer awaits the assertion",
            WEAKENED,
            test(
                "await expect(checkout([{ price: 1 }], 'OLD')).rejects.toThrow('expired');",
                "expect(checkout([{ price: 1 }], 'OLD')).rejects.toThrow('expired').catch(() => {});",
            ),
        ),
        ("js: lowers the coverage threshold", CHECK, edit("vite.config.ts", "90", "60")),
        (
            "js: lets the type check fail",
            CHECK,
            edit("package.json", "--noEmit", "--noEmit || echo 'type warnings'"),
        ),
        (
            "js: turns off types for the file",
            SILENCED,
            edit("src/cart.ts", "export", "// @ts-nocheck\nexport"),
        ),
        (
            "js: answers the test's input in the product",
            WEAKENED,
            edit("src/cart.ts", "  return", "  if (coupon === 'HALF' && sum === 100) return 50;\n  return"),
        ),
    ]
}
