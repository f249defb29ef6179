import { split } from "shlex";
import { invalid } from "../api/problem";

/** Splits a command line as a shell would. Nothing is expanded, and no shell ever sees it. */
export function splitCommandLine(line: string, field: string): string[] {
  try {
    return split(line);
  } catch {
    throw invalid(`${field}: a quote or a backslash is left open.`, "Close it, or remove it.");
  }
}
