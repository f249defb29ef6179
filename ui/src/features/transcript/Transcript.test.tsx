import { act, screen, waitFor } from "@testing-library/react";
import type { ReactNode } from "react";
import { expect, test } from "vitest";
import type { Event } from "../../api/generated";
import { route } from "../../app/route";
import { aRun, TIME } from "../../testing/builders";
import { host } from "../../testing/host";
import { show } from "../../testing/render";
import { withVirtualLists } from "../../testing/scrolling";
import { openTranscriptAt } from "./place";
import { Transcript } from "./Transcript";

withVirtualLists();

const transcript = (): ReactNode => <Transcript run={aRun()} number={1} find={undefined} onFind={() => {}} />;

function answerEvents(events: Event[]): void {
  host.answer({
    GetTranscript: ({ after, before = Number.POSITIVE_INFINITY, limit = 250 }) =>
      after === undefined
        ? events.filter(({ seq }) => seq < before).slice(-limit)
        : events.filter(({ seq }) => seq > after).slice(0, limit),
  });
}

test("a search hit opens the transcript at its event, unfolded, and only that once", async () => {
  const event = (seq: number): Event =>
    seq === 700
      ? {
          seq,
          at: TIME,
          clipped: false,
          kind: "tool_result",
          id: "a",
          output: "a needle\nin the hay",
          is_error: false,
        }
      : { seq, at: TIME, clipped: false, kind: "notice", text: `Notice ${seq}` };
  answerEvents(Array.from({ length: 3000 }, (_, index) => event(index + 1)));
  act(() => openTranscriptAt({ task: "T-1", run: "T-1.1", seq: 700, words: "hay needle" }));
  expect(route.get()).toEqual({ view: "task", task: "T-1", run: "T-1.1" });

  const { unmount } = show(transcript());
  await waitFor(() =>
    expect(document.querySelector("[data-sought=true] .long-text")).toHaveTextContent("in the hay"),
  );
  await waitFor(() => expect(screen.getByRole("log")).toHaveFocus());

  unmount();
  show(transcript());
  await screen.findAllByText(/Notice 2[7-9]\d\d/);
  expect(document.querySelector("[data-sought=true]")).toBeNull();
});

test("a prompt is shown as it was typed", async () => {
  const text = "# Not a heading\n  rename *args to __all__";
  answerEvents([{ seq: 1, at: TIME, clipped: false, kind: "prompt", text }]);
  const { user } = show(transcript());
  await user.click(await screen.findByRole("button", { name: /Prompt/ }));
  expect(document.querySelector(".fold-body")?.textContent).toBe(text);
});
