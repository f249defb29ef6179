import { expect, test } from "vitest";
import { completions } from "./mention";

const marked = ({ text, caret }) => `${text.slice(0, caret)}|${text.slice(caret)}`;
const complete = (text) =>
  completions(text.replace("|", ""), text.indexOf("|"), ["Claude", "codex", "gemini"]).map(marked);

test("only an @ that begins the word before the caret is completed", () => {
  expect(complete("Ask @c|")).toEqual(["Ask @Claude |", "Ask @codex |"]);
  expect(complete("@g| to look")).toEqual(["@gemini |to look"]);
  expect(complete("@|")).toHaveLength(3);
  expect(["me@c|", "@c then|", "@c|odex", "plain|"].flatMap(complete)).toEqual([]);
});
