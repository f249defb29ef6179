import type { Event, GetTranscript } from "../../api/generated";
import { coalesce } from "../../lib/coalesce";
import { createStore, type Store } from "../../lib/store";
import { firstSeq, lastSeq, type Piece, withNewer, withOlder } from "./window";

const CLIP_BYTES = 8192;
const READ_GAP_MS = 30;
const PAST_THE_END = 2 ** 32 - 1;

export type FeedState = {
  pieces: Piece[];
  loaded: boolean;
  /** There may be events after the ones held. */
  behind: boolean;
  problem: unknown;
};

type Read = (page: Omit<GetTranscript, "run">) => Promise<Event[]>;
/** A number is the `seq` of an event to have in the middle. */
type Move = "start" | "older" | "newer" | "end" | number;

export type Feed = {
  state: Store<FeedState>;
  /** Moves the window. One read runs at a time, and of the moves asked for meanwhile the last wins. */
  move: (to: Move) => void;
  /** The run has new events. They are read at once only while following. */
  grew: () => void;
  follow: (following: boolean) => void;
};

export function createFeed(read: Read, pageSize: number): Feed {
  const state = createStore<FeedState>({ pieces: [], loaded: false, behind: false, problem: null });
  const page: Read = (range) => read({ ...range, limit: pageSize, clip: CLIP_BYTES });
  let following = true;
  let wanted: Move | null = null;
  let growths = 0;

  const step = async (to: Move, { pieces, behind }: FeedState): Promise<[Piece[], behind: boolean]> => {
    if (to === "start") return [withNewer([], await page({ after: 0 })), true];
    if (typeof to === "number") {
      const older = await page({ before: to });
      return [withOlder(withNewer([], await page({ after: to - 1 })), older), true];
    }
    if (to === "older") {
      const moved = withOlder(pieces, await page({ before: firstSeq(pieces) }));
      return [moved, behind || lastSeq(moved) < lastSeq(pieces)];
    }
    const next = pieces.length > 0 ? await page({ after: lastSeq(pieces) }) : null;
    // A short page may have been cut by size, so only an empty one shows that nothing is left.
    if (next && (to === "newer" || next.length < pageSize)) return [withNewer(pieces, next), next.length > 0];
    // A flood is skipped rather than read through: scrolling back fetches what was passed over.
    return [withNewer(pieces, await page({ before: PAST_THE_END })), false];
  };

  const work = coalesce(async () => {
    const to = wanted;
    const seen = growths;
    wanted = null;
    if (!to) return;
    try {
      const [pieces, behind] = await step(to, state.get());
      state.set({ pieces, loaded: true, behind: behind || growths > seen, problem: null });
      if (following && state.get().behind && !wanted) move("end");
    } catch (problem) {
      state.set({ ...state.get(), problem });
    }
  }, READ_GAP_MS);

  const move = (to: Move): void => {
    wanted = to;
    work();
  };

  return {
    state,
    move,
    grew: () => {
      growths += 1;
      if (following) move("end");
      else if (!state.get().behind) state.set({ ...state.get(), behind: true });
    },
    follow: (now) => {
      following = now;
      if (!following && wanted === "end") wanted = null;
      if (following) move("end");
    },
  };
}
