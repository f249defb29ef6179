import type { Run, Task } from "../../api/generated";
import { isClosed } from "../tasks/badges";

export const STEPS = ["Start", "Rerun", "Approve", "Stop", "Review"];

/** `index` is into `STEPS`, and one past them when the tour is over. */
export type Step = { index: number; title: string; text: string };

/** Where the tour has got to. The task says so, and nothing else is kept. */
export function stepOf({ status, activity }: Task, runs: Run[], asked: boolean, onChanges: boolean): Step {
  const step = (index: number, title: string, text: string): Step => ({ index, title, text });
  const failed = runs.some(({ state }) => state === "failed");
  const index = asked ? 3 : failed ? 2 : 0;
  if (isClosed({ status })) {
    return step(
      5,
      "That is the whole cycle.",
      "A real agent goes the same way, also while the window is closed.",
    );
  }
  switch (activity.state) {
    case "error":
      if (runs.length > 1)
        return step(
          1,
          "It failed again.",
          "A fresh start has an empty folder, so its script began again. Press Rerun.",
        );
      return step(
        1,
        "The run failed, on purpose.",
        "The banner always says why work is not moving, and what continues it. Press Rerun.",
      );
    case "gated":
      return step(
        2,
        "It wants to do something that cannot be undone.",
        "So Drover asks you first. Press Review…, then approve or deny. Either is safe here.",
      );
    case "idle":
    case "paused":
      return step(
        index,
        "You stopped it.",
        "Its files and its session are kept. Press the banner’s button to let it go on.",
      );
    case "completed":
      return onChanges
        ? step(
            4,
            "This is all that it changed.",
            "You could comment on a line, or go back to a checkpoint. Press Mark done.",
          )
        : step(4, "The work is complete.", "Whether it is good is for you to say. Press Review changes.");
    default:
      if (asked && runs.some(({ cancelled_by }) => cancelled_by === "user"))
        return step(3, "It goes on from where it was.", "Nearly there.");
      if (asked)
        return step(
          3,
          "It is working again.",
          "You can end a run at any time. Press Stop to try, or let it finish.",
        );
      if (failed) return step(2, "A rerun keeps the session and the files.", "Watch what it does next.");
      return step(
        0,
        "A practice agent has this task.",
        "It is a script, and costs nothing. Its run waits its turn, starts, and shows its work below.",
      );
  }
}
