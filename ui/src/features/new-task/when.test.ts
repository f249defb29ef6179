import { expect, test } from "vitest";
import { chooseZone } from "../../lib/zone";
import { parseWhen } from "./when";

const NOW = new Date("2027-01-15T14:00");

test.each([
  ["22:30", "2027-01-15T22:30"],
  [" 7 AM ", "2027-01-16T07:00"],
  ["12am", "2027-01-16T00:00"],
  ["at 9.15pm", "2027-01-15T21:15"],
  ["14:00", "2027-01-16T14:00"],
  ["Tomorrow 22:30", "2027-01-16T22:30"],
  ["in 45 min", "2027-01-15T14:45"],
  ["2h", "2027-01-15T16:00"],
  ["in 1 day", "2027-01-16T14:00"],
  ["2027-01-31 09:00", "2027-01-31T09:00"],
])("%j starts at %s", (text, time) => {
  expect(parseWhen(text, NOW)).toEqual(new Date(time));
});

test.each(["", "7", "25:00", "13pm", "9:75", "2027-02-30 09:00", "2027-01-01 09:00", "soon"])(
  "%j is not a time to come",
  (text) => expect(parseWhen(text, NOW)).toBeNull(),
);

test("a typed time is in the chosen zone", () => {
  chooseZone("Asia/Tokyo");
  const now = new Date("2027-01-15T14:00Z");
  const times = ["9am", "2027-01-31 09:00"].map((text) => parseWhen(text, now).toISOString());
  chooseZone(undefined);
  expect(times).toEqual(["2027-01-16T00:00:00.000Z", "2027-01-31T00:00:00.000Z"]);
});
