import type { Problem } from "./generated";

/** The host rejects with a `Problem`. Anything else that was thrown is given the same shape. */
export function asProblem(error: unknown): Problem {
  if (typeof error === "object" && error !== null && "code" in error && "advice" in error) {
    return error as Problem;
  }
  return {
    code: "internal",
    message: error instanceof Error ? error.message : String(error),
    advice: "Try again. If it keeps happening, open the log folder from Settings.",
  };
}

export function invalid(message: string, advice: string): Problem {
  return { code: "invalid", message, advice };
}
