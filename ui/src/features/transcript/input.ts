/** A tool's JSON input as `name: value` lines, so that a file or a script reads without escapes. */
export function readableInput(input: string): string {
  try {
    const fields: unknown = JSON.parse(input);
    if (typeof fields !== "object" || fields === null || Array.isArray(fields)) return input;
    return Object.entries(fields)
      .map(([name, value]) => {
        const text = typeof value === "string" ? value : JSON.stringify(value, null, 2);
        return `${name}:${text.includes("\n") ? "\n" : " "}${text}`;
      })
      .join("\n");
  } catch {
    return input;
  }
}
