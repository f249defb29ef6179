import { expect, test } from "vitest";
import { aFile } from "../../testing/changes";
import { filterFiles, treeRows } from "./tree";

const FILES = [
  "README.md",
  "src/app/a.ts",
  "src/app/deep/er/b.ts",
  "src/app/z.ts",
  "src/café.ts",
  "tests/e2e/c.rs",
].map((path) => aFile(path));

function drawn(...closed: string[]): string[] {
  return treeRows(FILES, new Set(closed)).map(({ depth, name }) => `${" ".repeat(depth)}${name}`);
}

test("the tree keeps the diff's order, and a folder that holds only one shares its row", () => {
  expect(drawn()).toEqual([
    "README.md",
    "src",
    " app",
    "  a.ts",
    "  deep/er",
    "   b.ts",
    "  z.ts",
    " café.ts",
    "tests/e2e",
    " c.rs",
  ]);
});

test("a closed folder hides all that is in it", () => {
  expect(drawn("src/app/", "tests/e2e/")).toEqual(["README.md", "src", " app", " café.ts", "tests/e2e"]);
});

test("a file that became a folder is listed beside it", () => {
  const rows = treeRows([aFile("a"), aFile("a/b")], new Set());
  expect(rows.map(({ path }) => path)).toEqual(["a", "a/", "a/b"]);
});

test("the filter wants every word, whatever its case and accents", () => {
  expect(filterFiles(FILES, " .TS cafe").map(({ path }) => path)).toEqual(["src/café.ts"]);
});
