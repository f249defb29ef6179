import { splitWords } from "./words";

/** Lines that share less than this are unrelated, and marking their words would be noise. */
const LIKENESS_MIN = 0.45;
/** Past this many possible pairs, a line is compared only with the one at its own place. */
const PAIRS_MAX = 900;

type Line = { text: string };
type Words = { set: Set<string>; size: number };

function wordsOf({ text }: Line): Words {
  const set = new Set(splitWords(text).filter((word) => word.trim()));
  return { set, size: [...set].reduce((sum, word) => sum + word.length, 0) };
}

/** The share of their characters that is in words which both have, or 0 if it is too small to count. */
function likeness(old: Words | undefined, now: Words | undefined): number {
  if (!old || !now) return 0;
  let shared = 0;
  for (const word of old.set) if (now.set.has(word)) shared += word.length;
  const share = old.size + now.size === 0 ? 1 : (2 * shared) / (old.size + now.size);
  return share >= LIKENESS_MIN ? share : 0;
}

/** Finds which added line is the new form of each removed one. Pairs never cross. */
export function pairLines<T extends Line>(removed: T[], added: T[]): [T, T][] {
  if (removed.length === 0 || added.length === 0) return [];
  const [olds, news] = [removed.map(wordsOf), added.map(wordsOf)];
  const pairs: [T, T][] = [];
  const pair = (left: number, right: number): void => {
    const [old, now] = [removed[left], added[right]];
    if (old && now) pairs.push([old, now]);
  };
  if (removed.length * added.length > PAIRS_MAX) {
    for (const index of olds.keys()) if (likeness(olds[index], news[index]) > 0) pair(index, index);
    return pairs;
  }

  // `best(left, right)` is the greatest total likeness of the lines from there on.
  const width = added.length + 1;
  const totals = new Float64Array((removed.length + 1) * width);
  const best = (left: number, right: number): number => totals[left * width + right] ?? 0;
  for (let left = removed.length - 1; left >= 0; left--) {
    for (let right = added.length - 1; right >= 0; right--) {
      const paired = likeness(olds[left], news[right]) + best(left + 1, right + 1);
      totals[left * width + right] = Math.max(paired, best(left + 1, right), best(left, right + 1));
    }
  }
  for (let [left, right] = [0, 0]; left < removed.length && right < added.length; ) {
    const share = likeness(olds[left], news[right]);
    if (share > 0 && best(left, right) === share + best(left + 1, right + 1)) pair(left++, right++);
    else if (best(left, right) === best(left + 1, right)) left++;
    else right++;
  }
  return pairs;
}
