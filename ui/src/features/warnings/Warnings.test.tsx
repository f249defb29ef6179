import { screen } from "@testing-library/react";
import { expect, test } from "vitest";
import type { Warning } from "../../api/generated";
import { show } from "../../testing/render";
import { Warnings } from "./Warnings";

test("a missing check is said once, and an ignored file is named with no link to a diff", () => {
  const weak = { strong: false, line: null };
  const warnings: Warning[] = [
    { ...weak, code: "ignored_changed", file: ".env", message: "It is gone." },
    { ...weak, code: "no_check", file: null, message: "No check has run." },
  ];
  show(<Warnings of={warnings} task="T-1" />);
  const rows = screen.getAllByRole("listitem").map((row) => row.textContent.trim());
  expect(rows).toEqual(["Ignored file changed It is gone. .env", "No check has run."]);
  expect(screen.queryByRole("button")).toBeNull();
});
