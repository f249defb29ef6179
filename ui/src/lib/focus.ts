// Keeps the keyboard's place when the focused element leaves the page.
//
// One place is remembered for the page, and one for each dialog or menu above it. When the top one's element is
// removed and nothing else has taken the focus, the focus goes to the first of these that exists:
// 1. the place below, if a dialog or a menu has closed;
// 2. the same row, if it has a `data-row` id and was drawn again elsewhere;
// 3. the row that took its place, or the one before;
// 4. the nearest container that is left, from which Tab goes on.
// A row takes the focus itself, unless a part of it has `data-row-focus`. Its first button would not do, since a
// second Enter would then act on something else.

const LAYER = "[role=dialog], [role=alertdialog], [role=menu], .popup";
const ROW = "[data-row], li, tr";
const FOCUSABLE = "button, a[href], input, textarea, [tabindex]";

/** An element or one of its ancestors, with the siblings that it had when it took the focus. */
type Step = { node: Element; next: Element | null; previous: Element | null; index: number };
type Place = { element: HTMLElement; layer: Element | null; steps: Step[] };

function placeOf(element: HTMLElement): Place {
  const steps: Step[] = [];
  for (let node: Element = element; node.parentElement; node = node.parentElement) {
    const index = [...node.parentElement.children].indexOf(node);
    steps.push({ node, next: node.nextElementSibling, previous: node.previousElementSibling, index });
  }
  return { element, layer: element.closest(LAYER), steps };
}

function sameRow({ steps }: Place): Element | undefined {
  const id = steps.map(({ node }) => node.getAttribute("data-row")).find(Boolean);
  if (!id) return undefined;
  return [...document.querySelectorAll("[data-row]")].find((row) => row.getAttribute("data-row") === id);
}

function neighbour({ steps }: Place): Element | undefined {
  const left = steps.findIndex(({ node }) => node.isConnected);
  const container = steps[left]?.node;
  const gone = steps[left - 1];
  if (!container || !gone || !steps.slice(0, left).some(({ node }) => node.matches(ROW))) return container;
  const rowsIn = (node: Element | null | undefined): Element[] => {
    if (!node?.isConnected) return [];
    return node.matches(ROW) ? [node] : [...node.querySelectorAll(ROW)];
  };
  return (
    rowsIn(gone.next)[0] ??
    rowsIn(container.children[gone.index])[0] ??
    rowsIn(gone.previous).at(-1) ??
    container
  );
}

function focus(found: Element | undefined): void {
  const target = (found?.matches(ROW) && found.querySelector("[data-row-focus]")) || found;
  if (!(target instanceof HTMLElement) || target === document.body) return;
  // A dialog that has just opened is about to take the focus itself.
  const dialog = [...document.querySelectorAll(".modal")].at(-1);
  if (dialog && !dialog.contains(target)) return;
  if (!target.matches(FOCUSABLE)) {
    target.tabIndex = -1;
    if (!target.matches(ROW)) target.dataset.resting = "";
  }
  target.focus({ preventScroll: true });
}

/** Starts keeping the place, and returns the way to stop. */
export function keepFocus(): () => void {
  let places: Place[] = [];
  /** The focus has left one element and not yet reached the next. */
  let moving = false;

  const dropClosedLayers = (): void => {
    places = places.filter(({ layer }) => layer?.isConnected ?? true);
  };

  const onFocusIn = ({ target }: FocusEvent): void => {
    moving = false;
    if (!(target instanceof HTMLElement) || target.hasAttribute("data-base-ui-focus-guard")) return;
    dropClosedLayers();
    const place = placeOf(target);
    const level = place.layer ? places.findIndex(({ layer }) => layer === place.layer) : 0;
    places = [...(level < 0 ? places : places.slice(0, level)), place];
  };

  const onFocusOut = ({ target, relatedTarget }: FocusEvent): void => {
    moving = relatedTarget !== null;
    if (moving) return;
    // A click on the background gives up the place on the page. A removal can send the same event.
    queueMicrotask(() => {
      const top = places.at(-1);
      const left = top?.element === target && top.element.isConnected && document.activeElement !== target;
      if (left && !top.layer) places = [];
    });
  };

  const observer = new MutationObserver(() => {
    if (moving || (places.at(-1)?.element.isConnected ?? true)) return;
    if (document.activeElement && document.activeElement !== document.body) return;
    dropClosedLayers();
    const place = places.at(-1);
    if (place) focus(place.element.isConnected ? place.element : (sameRow(place) ?? neighbour(place)));
  });

  document.addEventListener("focusin", onFocusIn, true);
  document.addEventListener("focusout", onFocusOut, true);
  observer.observe(document.body, { childList: true, subtree: true });
  return () => {
    document.removeEventListener("focusin", onFocusIn, true);
    document.removeEventListener("focusout", onFocusOut, true);
    observer.disconnect();
  };
}
