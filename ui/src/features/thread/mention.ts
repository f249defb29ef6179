/** `text` is the whole as it would then be, and `caret` where the typing goes on. */
export type Completion = { name: string; text: string; caret: number };

/** The names that complete an `@` just before the caret. */
export function completions(text: string, caret: number, names: string[]): Completion[] {
  const typed = /(?:^|\s)@([^\s@]*)$/u.exec(text.slice(Math.max(caret - 200, 0), caret))?.[1];
  if (typed === undefined || /\S/.test(text.charAt(caret))) return [];
  const [start, end] = [text.slice(0, caret - typed.length), text.slice(caret).replace(/^ /, "")];
  return names
    .filter((name) => name.toLowerCase().startsWith(typed.toLowerCase()))
    .map((name) => ({ name, text: `${start}${name} ${end}`, caret: start.length + name.length + 1 }));
}
