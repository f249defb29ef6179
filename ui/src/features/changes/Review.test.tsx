import { screen, waitFor, within } from "@testing-library/react";
import type { ReactNode } from "react";
import { expect, test } from "vitest";
import type { TaskDetail, Warning } from "../../api/generated";
import { route } from "../../app/route";
import { Toast } from "../../app/Toast";
import { anInboxItem, aRun, aTask, aTaskDetail, TIME } from "../../testing/builders";
import { aDiff, aFile, aHunk, answerChanges, COMPARISON, someChanges } from "../../testing/changes";
import { host, refusal } from "../../testing/host";
import { button, choose, restart, show } from "../../testing/render";
import { withVirtualLists } from "../../testing/scrolling";
import { ChangesTab } from "./ChangesTab";

withVirtualLists();

const AROUND = [" one", " two", " three"];
const SKIPPED: Warning = {
  code: "test_skipped",
  strong: true,
  file: "src/b.ts",
  line: 1,
  message: "It skips.",
};

function tab(fields?: Partial<TaskDetail>): ReactNode {
  return (
    <>
      <ChangesTab task={aTaskDetail(fields)} runs={[aRun()]} find={undefined} />
      <Toast />
    </>
  );
}

const filesAt = (...paths: string[]): ReturnType<typeof someChanges> =>
  someChanges(paths.map((path) => aFile(path)));
const file = (path: string): HTMLElement => screen.getByRole("region", { name: path });
const codeOf = (path: string): string[] =>
  [...file(path).querySelectorAll("code")].map((code) => code.textContent);
const tree = (): HTMLElement => screen.getByRole("navigation", { name: "Changed files" });
const treeRows = (): string[] =>
  within(tree())
    .queryAllByRole("button")
    .map((row) => row.textContent);

async function opened(path: string): Promise<void> {
  await waitFor(() => expect(codeOf(path)).not.toEqual([]));
}

async function focusReaches(path: string, name?: string): Promise<void> {
  await waitFor(() =>
    expect(name ? within(file(path)).getByRole("button", { name }) : file(path)).toHaveFocus(),
  );
}

test("the tree gives sizes and warnings, which a closed folder takes over, and is walked by arrow keys", async () => {
  answerChanges(someChanges([aFile("src/a.ts", { added: 4 }), aFile("src/b.ts"), aFile("z.md")]));
  const { user } = show(tab({ warnings: [SKIPPED] }));
  await opened("src/a.ts");
  expect(treeRows()).toEqual(["src", "a.ts+4−1", "b.ts+1−1", "z.md+1−1"]);
  expect(within(tree()).getByRole("button", { name: /b\.ts.*Has a warning: Test skipped/ })).toBeVisible();

  within(tree()).getByTitle("src/a.ts").focus();
  await user.keyboard("{ArrowLeft}{ArrowLeft}");
  expect(treeRows()).toEqual(["src+5−2", "z.md+1−1"]);
  expect(within(tree()).getByRole("button", { name: /src.*Has a warning/ })).toHaveFocus();
  await user.keyboard("{ArrowDown}{Enter}");
  await focusReaches("z.md");
});

test("the filter narrows the tree and the diff, and Esc gives every file back", async () => {
  answerChanges(filesAt("a.ts", "b.css", "c.css"));
  const { user } = show(tab());
  await opened("a.ts");
  await user.keyboard("/css{Enter}");
  await focusReaches("b.css");
  expect([treeRows().length, screen.queryByRole("region", { name: "a.ts" })]).toEqual([2, null]);
  await user.keyboard("/nothing");
  expect(screen.getByText("No file matches")).toBeVisible();
  await user.keyboard("{Escape}");
  await focusReaches("a.ts");
});

test("V marks a file, folds it and goes to the next unviewed one, and the marks outlive the window", async () => {
  answerChanges(someChanges([aFile("a", { version: "7" }), aFile("b", { viewed: true }), aFile("c")]));
  const { user } = show(tab());
  await focusReaches("a");
  await user.keyboard("v");
  await focusReaches("c");
  expect(screen.getByText("2 of 3 viewed")).toBeVisible();
  expect(codeOf("a")).toEqual([]);
  expect(host.sent("MarkViewed")).toEqual([
    { task: "T-1", files: [{ path: "a", version: "7" }], viewed: true },
  ]);

  restart(tab());
  await focusReaches("c");
  expect(within(file("a")).getByRole("checkbox", { name: "Viewed" })).toBeChecked();
});

test("a viewed file that changes is unviewed and unfolded again", async () => {
  answerChanges(filesAt("a"));
  const { user } = show(tab());
  await opened("a");
  await user.keyboard("v");
  await waitFor(() => expect(host.sent("MarkViewed")).toHaveLength(1));
  answerChanges(someChanges([aFile("a", { version: "2" })]));
  await host.announce({ kind: "task", task: "T-1" });
  await screen.findByText("0 of 1 viewed");
  await opened("a");
});

test("a mark that the engine refuses is taken back, with the reason", async () => {
  answerChanges(filesAt("a"));
  host.answer({ MarkViewed: refusal("The disk is full.") });
  const { user } = show(tab());
  await opened("a");
  await user.keyboard("v");
  await screen.findByText("The disk is full.");
  await screen.findByText("0 of 1 viewed");
});

test("a generated file starts folded and is not read, unless it has a warning", async () => {
  answerChanges(someChanges(["Cargo.lock", "src/b.ts"].map((path) => aFile(path, { generated: true }))));
  const { user } = show(tab({ warnings: [SKIPPED] }));
  await opened("src/b.ts");
  expect(host.sent("GetDiffs").flatMap(({ files }) => files.map(({ path }) => path))).toEqual(["src/b.ts"]);
  await user.keyboard("o");
  await opened("Cargo.lock");
});

test("the split view pairs lines, marks their changed words, keeps the keyboard's line and is remembered", async () => {
  answerChanges(filesAt("a"), { a: aDiff(aHunk([" same", "-price is one", "+price is two"])) });
  const { user } = show(tab());
  await opened("a");
  await user.keyboard("]u");
  await focusReaches("a", "Comment on removed line 2");
  await user.keyboard("{ArrowRight}");
  await focusReaches("a", "Comment on line 2");

  restart(tab());
  await opened("a");
  expect(codeOf("a")).toEqual(["same", "same", "price is one", "price is two"]);
  expect([...file("a").querySelectorAll("mark")].map((mark) => mark.textContent)).toEqual(["one", "two"]);
});

test("] and [ go from change to change across files, past the folded ones", async () => {
  const diffs = { a: aDiff(aHunk(["+first", " same", "-second"])), c: aDiff(aHunk([" same", "+third"])) };
  answerChanges(someChanges([aFile("a"), aFile("b", { viewed: true }), aFile("c")]), diffs);
  const { user } = show(tab());
  await opened("a");
  for (const [key, path, line] of [
    ["]", "a", "line 1"],
    ["]", "a", "removed line 2"],
    ["]", "c", "line 2"],
    ["]", "c", "line 2"],
    ["[[", "a", "removed line 2"],
  ] as const) {
    await user.keyboard(key);
    await focusReaches(path, `Comment on ${line}`);
  }
});

test("more lines are shown on demand, and the keyboard stays in the file when their button goes", async () => {
  answerChanges(filesAt("a"), { a: aDiff(aHunk([...AROUND, "+new", ...AROUND], 41)) });
  host.answer({
    GetFile: { kind: "text", text: Array.from({ length: 50 }, (_, n) => `n${n + 1}\n`).join("") },
  });
  const { user } = show(tab());
  await opened("a");
  expect(host.sent("GetFile")).toEqual([]);
  await user.click(button("Show 20 lines above"));
  await waitFor(() => expect(codeOf("a")[0]).toBe("n21"));
  await user.keyboard("a");
  await waitFor(() => expect([codeOf("a")[0], codeOf("a").at(-1)]).toEqual(["n11", "n50"]));
  await user.click(button("Show 10 unchanged lines"));
  await waitFor(() => expect(codeOf("a")).toHaveLength(50));
  expect(document.activeElement).toHaveAccessibleName(/Comment on line/);
});

test("an image is shown before and after, and another binary file by its sizes", async () => {
  const binary = { hunks: [], binary: true, cut: false };
  const renamed = aFile("new.png", { status: "renamed", old_path: "old.png", binary: true });
  answerChanges(someChanges([aFile("a.bin", { binary: true }), renamed]), {
    "a.bin": binary,
    "new.png": binary,
  });
  host.answer({
    GetFile: ({ path, side }) =>
      path === "a.bin"
        ? { kind: "binary", bytes: side === "old" ? 1000 : 2500 }
        : { kind: "image", media_type: "image/png", base64: btoa(`${side} ${path}`), bytes: 9 },
  });
  show(tab());
  expect(await screen.findByAltText("new.png, before")).toHaveAttribute(
    "src",
    `data:image/png;base64,${btoa("old old.png")}`,
  );
  expect(screen.getByAltText("new.png, after")).toHaveAttribute(
    "src",
    `data:image/png;base64,${btoa("new new.png")}`,
  );
  await screen.findByText(/A binary file, which is not shown. 1 kB → 2.5 kB/);
});

test("F records the review, and W then shows only what has changed since", async () => {
  answerChanges(filesAt("a", "b"));
  host.answer({ MarkReviewed: null });
  const { user } = show(tab());
  await opened("a");
  await user.keyboard("f");
  await waitFor(() => expect(host.sent("MarkReviewed")).toEqual([{ task: "T-1", comparison: COMPARISON }]));

  const last_review = { at: TIME, changed: true };
  const comparison = { ...COMPARISON, from: "work", to: "revised" };
  host.answer({
    GetChanges: ({ since_review }) =>
      since_review ? { ...filesAt("b"), comparison, last_review } : { ...filesAt("a", "b"), last_review },
  });
  await host.announce({ kind: "task", task: "T-1" });
  await screen.findByText(/The work has changed since your review/);
  await user.keyboard("w");
  await focusReaches("b");
  expect(treeRows()).toEqual(["b+1−1"]);
  await waitFor(() => expect(host.sent("GetDiffs").at(-1)?.comparison).toEqual(comparison));
});

test("an earlier run's diff offers no Viewed marks, and cannot end a review", async () => {
  answerChanges(filesAt("a"));
  host.answer({
    GetChanges: ({ run }) =>
      run ? { ...filesAt("early"), comparison: { ...COMPARISON, to: "early" } } : filesAt("a"),
  });
  const { user } = show(tab());
  await choose(user, "Changes of", /Run 1/);
  await opened("early");
  expect([screen.queryByRole("checkbox"), screen.queryByRole("button", { name: "Finish review" })]).toEqual([
    null,
    null,
  ]);
});

test("N goes to the next task that is ready for review, also once this one has left the list", async () => {
  const ready = (...ids: string[]): ReturnType<typeof anInboxItem>[] => [
    anInboxItem({ key: "error", kind: "error", task: aTask({ id: "T-9" }) }),
    ...ids.map((id) => anInboxItem({ key: id, task: aTask({ id }) })),
  ];
  answerChanges(filesAt("a"));
  host.answer({ GetInbox: ready("T-3", "T-1", "T-2") });
  const { user } = show(tab());
  await opened("a");
  await user.keyboard("p");
  expect(route.get()).toEqual({ view: "task", task: "T-3", changes: true });

  host.answer({ GetInbox: ready("T-3", "T-4") });
  await host.announce({ kind: "task", task: "T-1" });
  await screen.findByTitle(/Review T-4/);
  await user.keyboard("n");
  expect(route.get()).toEqual({ view: "task", task: "T-4", changes: true });
});

test("of 5,000 files only a screenful is drawn and read", async () => {
  answerChanges(
    filesAt(...Array.from({ length: 5000 }, (_, n) => `src/${1000 + Math.floor(n / 50)}/${1000 + n}.ts`)),
  );
  const { user } = show(tab());
  await opened("src/1000/1000.ts");
  await user.keyboard("/5999{Enter}");
  await opened("src/1099/5999.ts");
  await user.keyboard("/{Escape}");
  await focusReaches("src/1099/5999.ts");
  expect(document.querySelectorAll("*").length).toBeLessThan(1500);
  expect(host.sent("GetDiffs").length).toBeLessThan(40);
});

test("a search reads every diff, even if the engine's replies end early, and unfolds the file that it finds", async () => {
  answerChanges(someChanges([aFile("a"), aFile("b"), aFile("c", { viewed: true })]));
  host.answer({ GetDiffs: ({ files }) => [aDiff(aHunk([files[0]?.path === "c" ? "+needle" : "+hay"]))] });
  const find = { text: "NEEDLE", asked: 1, onText: () => {}, onClose: () => {} };
  show(<ChangesTab task={aTaskDetail()} runs={[]} find={find} />);
  await screen.findByText("1 of 1 file");
  await waitFor(() => expect(codeOf("c")).toEqual(["needle"]));
});

test("! goes to the line of each warning in turn", async () => {
  answerChanges(filesAt("src/a.ts", "src/b.ts", "src/c.ts"));
  const { user } = show(tab({ warnings: [SKIPPED, { ...SKIPPED, file: "src/c.ts" }] }));
  await opened("src/a.ts");
  for (const path of ["src/b.ts", "src/c.ts", "src/b.ts"]) {
    await user.keyboard("!");
    await focusReaches(path, "Comment on line 1");
  }
});
