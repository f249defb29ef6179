/** The names that complete an `@` at the end of `text`, each with the text as it would then be. */
export function completions(text: string, names: string[]): { name: string; text: string }[] {
  const typed = /(?:^|\s)@([^\s@]*)$/u.exec(text.slice(-200))?.[1];
  if (typed === undefined) return [];
  const start = text.slice(0, text.length - typed.length);
  return names
    .filter((name) => name.toLowerCase().startsWith(typed.toLowerCase()))
    .map((name) => ({ name, text: `${start}${name} ` }));
}
