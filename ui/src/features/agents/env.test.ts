import { expect, test } from "vitest";
import { envChanges, envRows } from "./env";

const added = (name, value) => ({ name, value, stored: false });

test("a secret that was not retyped is left alone", () => {
  const stored = ["KEPT", "REPLACED", "REMOVED"];
  const [kept, replaced] = envRows(stored);
  const rows = [kept, { ...replaced, value: "new" }, added(" ADDED ", "1"), added("", "")];
  expect(envChanges(stored, rows)).toEqual({ REPLACED: "new", REMOVED: null, ADDED: "1" });
});

test("a row that would be lost is refused", () => {
  for (const rows of [[added("", "value")], [added("A", "1"), added("A", "2")]]) {
    expect(() => envChanges([], rows)).toThrow(expect.objectContaining({ code: "invalid" }));
  }
});
