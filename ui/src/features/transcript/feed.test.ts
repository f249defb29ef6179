import { expect, test, vi } from "vitest";
import { createFeed } from "./feed";
import { firstSeq, JOINED_CHARS_MAX, lastSeq, PIECES_MAX } from "./window";

vi.useFakeTimers();

const line = (seq) => ({ seq, kind: "raw", text: `line ${seq}` });

/** Opens a feed on a run of `length` events. `cut` is how many fit in a page by size. */
async function open(length, { event = line, cut = Number.POSITIVE_INFINITY } = {}) {
  const run = { length, served: 0 };
  const feed = createFeed(async ({ after, before, limit }) => {
    const size = Math.min(limit, cut);
    const last = Math.min(run.length, after === undefined ? before - 1 : after + size);
    const first = after === undefined ? Math.max(1, last - size + 1) : after + 1;
    const page = Array.from({ length: Math.max(0, last - first + 1) }, (_, index) => event(first + index));
    run.served += page.length;
    return page;
  }, 250);
  const settled = async (act) => {
    act();
    await vi.runAllTimersAsync();
    const { pieces } = feed.state.get();
    expect(pieces.length).toBeLessThanOrEqual(PIECES_MAX);
    expect(pieces.slice(1).every((piece, index) => piece.seq === pieces[index].last + 1)).toBe(true);
    return [firstSeq(pieces), lastSeq(pieces)];
  };
  const grow = (by) => {
    run.length += by;
    return settled(feed.grew);
  };
  await grow(0);
  return { run, feed, grow, move: (to) => settled(() => feed.move(to)) };
}

test("a long run opens at its end, and a flood is skipped rather than read through", async () => {
  const { run, grow } = await open(200_000);
  expect(await grow(3)).toEqual([199_751, 200_003]);
  expect(await grow(100_000)).toEqual([299_754, 300_003]);
  expect(run.served).toBeLessThan(1000);
});

test("scrolling back and forth moves a bounded window with no gaps", async () => {
  const { feed, move } = await open(200_000);
  feed.follow(false);
  for (let page = 0; page < 8; page++) await move("older");
  expect(await move("newer")).toEqual([198_001, 199_000]);
  expect(feed.state.get().behind).toBe(true);
  expect(await move("start")).toEqual([1, 250]);
  expect(await move("end")).toEqual([199_751, 200_000]);
});

test("what the user scrolled to stays put while the run grows", async () => {
  const { feed, grow } = await open(10);
  feed.follow(false);
  expect(await grow(5000)).toEqual([1, 10]);
  expect(feed.state.get().behind).toBe(true);
});

test("a page cut short by size is not taken for the end", async () => {
  const { grow } = await open(2, { cut: 3 });
  expect(await grow(10)).toEqual([1, 12]);
});

test("fragments are joined, in pieces of a bounded size", async () => {
  const event = (seq) => ({ seq, kind: "text", text: "x".repeat(100), continues: seq > 1 });
  const { feed, grow } = await open(100, { event });
  await grow(100);
  const sizes = feed.state.get().pieces.map((piece) => piece.text.length);
  expect(sizes).toEqual([JOINED_CHARS_MAX, 20_000 - JOINED_CHARS_MAX]);
});

test("a jump holds its event, even where pages are cut by size", async () => {
  const { feed, move } = await open(200_000, { cut: 3 });
  feed.follow(false);
  expect(await move(70_000)).toEqual([69_997, 70_002]);
  expect(await move(1)).toEqual([1, 3]);
});
