// The visible elements that a locator matches, best first. WebDriver runs it in the page.
// biome-ignore lint/correctness/noUnusedVariables: the driver appends the call.
function find({ kind, value, within }) {
  const tidy = (text) => (text ?? "").replace(/\s+/g, " ").trim();
  // biome-ignore lint: what matters is the text as it is shown.
  const textOf = (element) => tidy(element?.innerText);
  const all = (root, selector) => [...root.querySelectorAll(selector)];

  function nameOf(element) {
    const labellers = tidy(element.getAttribute("aria-labelledby")).split(" ");
    const labels = [...labellers.map((id) => document.getElementById(id)), ...(element.labels ?? [])];
    return (
      tidy(element.getAttribute("aria-label")) ||
      labels.map(textOf).find(Boolean) ||
      textOf(element) ||
      tidy(element.title || element.placeholder)
    );
  }

  function matches(root) {
    if (kind === "css") return all(root, value);
    if (kind === "text") {
      const holds = (element) => textOf(element).includes(value);
      return all(root, "*").filter((element) => holds(element) && ![...element.children].some(holds));
    }
    const controls = all(root, "a, button, input, select, summary, textarea, [role], [aria-label]");
    const exact = controls.filter((control) => nameOf(control) === value);
    // A button's text may go on with its shortcut or a count.
    const leading = controls.filter((control) => nameOf(control).startsWith(`${value} `));
    const found = [...exact, ...leading];
    // A dialog and its button often share a name.
    return found.filter((outer) => !found.some((inner) => inner !== outer && outer.contains(inner)));
  }

  const isShown = (element) =>
    element.getClientRects().length > 0 &&
    getComputedStyle(element).visibility !== "hidden" &&
    (kind !== "name" || !element.closest("[inert], [aria-hidden=true]"));

  return all(document, within).flatMap(matches).filter(isShown);
}
