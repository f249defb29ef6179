import { useEffect, useState } from "react";
import { coalesce } from "../../lib/coalesce";
import { occurrences } from "./occurrences";

const GAP_MS = 100;

function rangesIn(block: Element, texts: string[]): Range[] {
  const nodes: Node[] = [];
  const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) nodes.push(walker.currentNode);
  const pieces = nodes.map((node) => node.nodeValue ?? "");
  const found = texts.flatMap((text) => occurrences(pieces, text));
  found.sort(([a], [b]) => a[0] - b[0] || a[1] - b[1]);
  return found.map(([from, to]) => {
    const range = new Range();
    range.setStart(nodes[from[0]] ?? block, from[1]);
    range.setEnd(nodes[to[0]] ?? block, to[1]);
    return range;
  });
}

function paint(name: string, ranges: Range[]): () => void {
  // Without it, as in older webviews, a match is still scrolled to.
  if (!CSS.highlights) return () => {};
  CSS.highlights.set(name, new Highlight(...ranges));
  return () => void CSS.highlights.delete(name);
}

/**
 * Marks `text` in the `blocks` under `root` as they come and go, and gives the places in order. In a block
 * that cannot be selected, WebKit would mark other text. With `eachWord`, its words are also marked apart.
 */
export function useHighlights(
  root: Element | null,
  blocks: string,
  text: string | undefined,
  eachWord = false,
): Range[] {
  const [ranges, setRanges] = useState<Range[]>([]);
  useEffect(() => {
    if (!root || !text) return;
    const texts = eachWord ? text.split(/[\s"]+/) : [text];
    let over = false;
    const badge = coalesce(async () => {
      if (!over) setRanges([...root.querySelectorAll(blocks)].flatMap((block) => rangesIn(block, texts)));
    }, GAP_MS);
    const observer = new MutationObserver(badge);
    observer.observe(root, { subtree: true, childList: true, characterData: true });
    badge();
    return () => {
      over = true;
      observer.disconnect();
      setRanges([]);
    };
  }, [root, blocks, text, eachWord]);
  useEffect(() => paint("found", ranges), [ranges]);
  return ranges;
}

/** Marks the match that the user is on, and scrolls to it once for each `visit`. */
export function useCurrentMatch(range: Range | undefined, visit: string): void {
  const [visited, setVisited] = useState<string>();
  useEffect(() => paint("found-current", range ? [range] : []), [range]);
  useEffect(() => {
    if (!range || visit === visited) return;
    setVisited(visit);
    for (let box = range.startContainer.parentElement; box; box = box.parentElement) {
      const [match, view] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
      const hidden = match.top < view.top || match.bottom > view.bottom;
      if (hidden && /auto|scroll/.test(getComputedStyle(box).overflowY))
        box.scrollTop += match.top - view.top - view.height / 3;
    }
  }, [range, visit, visited]);
}
