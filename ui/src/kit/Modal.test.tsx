import { screen, waitFor } from "@testing-library/react";
import { type ReactNode, useState } from "react";
import { expect, test } from "vitest";
import { command } from "../api/host";
import { useTextDraft } from "../lib/draft";
import { aTask } from "../testing/builders";
import { host, refusal } from "../testing/host";
import { button, Opener, restart, show } from "../testing/render";
import { Input } from "./fields";
import { FormModal } from "./Modal";

function Rename({ onClose, saved }: { onClose: () => void; saved: boolean }): ReactNode {
  const draft = useTextDraft("rename:T-1", "Old");
  const rename = (): Promise<unknown> => command("EditTask", { task: "T-1", title: draft.value });
  return (
    <FormModal
      title="Rename"
      submit="Save"
      draft={saved ? draft : undefined}
      onSubmit={rename}
      onClose={onClose}
    >
      <Input aria-label="Title" autoFocus value={draft.value} onText={draft.set} />
    </FormModal>
  );
}

const page = (saved = true): ReactNode => (
  <Opener>{(close) => <Rename onClose={close} saved={saved} />}</Opener>
);

test("an untouched form closes at once, and its opener has the focus again", async () => {
  const { user } = show(page());
  await user.click(button("Open"));
  await user.keyboard("{Escape}");
  expect(screen.queryByRole("dialog")).toBeNull();
  await waitFor(() => expect(button("Open")).toHaveFocus());
});

test.each([true, false])("Esc asks first, and a second Esc goes on editing (draft: %s)", async (saved) => {
  const { user } = show(page(saved));
  await user.click(button("Open"));
  await user.type(screen.getByLabelText("Title"), "er{Escape}");
  await waitFor(() => expect(button("Keep editing")).toHaveFocus());
  await user.keyboard("{Escape}");
  await waitFor(() => expect(screen.getByLabelText("Title")).toHaveFocus());
  expect(screen.getByLabelText("Title")).toHaveValue("Older");
});

test.each(["Cancel", "Close"])("%s asks too, and Discard leaves nothing for the next time", async (way) => {
  const { user } = show(page());
  await user.click(button("Open"));
  await user.type(screen.getByLabelText("Title"), "er");
  await user.click(button(way));
  await user.click(button("Discard"));
  await waitFor(() => expect(button("Open")).toHaveFocus());
  await user.click(button("Open"));
  expect(screen.getByLabelText("Title")).toHaveValue("Old");
});

test("a draft survives a refusal and a restart, and is cleared once it is saved", async () => {
  host.answer({ EditTask: refusal("Not now.") });
  const { user } = show(page());
  await user.click(button("Open"));
  await user.type(screen.getByLabelText("Title"), "er{Enter}");
  await screen.findByText("Not now.");

  host.answer({ EditTask: aTask() });
  restart(page());
  await user.click(button("Open"));
  await user.click(button("Save"));
  await user.click(await screen.findByRole("button", { name: "Open" }));
  expect(host.sent("EditTask").at(-1)).toEqual({ task: "T-1", title: "Older" });
  expect(screen.getByLabelText("Title")).toHaveValue("Old");
});

function Rows(): ReactNode {
  const [names, setNames] = useState(["a", "b", "c"]);
  const [doomed, setDoomed] = useState<string>();
  const remove = async (): Promise<void> => setNames(names.filter((name) => name !== doomed));
  return (
    <>
      <ul>
        {names.map((name) => (
          <li key={name} aria-label={name}>
            <button type="button" onClick={() => setDoomed(name)}>
              Remove {name}
            </button>
          </li>
        ))}
      </ul>
      {doomed && (
        <FormModal
          title="Remove?"
          submit="Remove"
          danger
          onSubmit={remove}
          onClose={() => setDoomed(undefined)}
        >
          It goes for good.
        </FormModal>
      )}
    </>
  );
}

test.each([
  ["b", "c"],
  ["c", "b"],
])("when the row %s that opened a dialog is gone, the focus goes to row %s", async (gone, neighbour) => {
  const { user } = show(<Rows />);
  await user.click(button(`Remove ${gone}`));
  await user.click(button("Remove"));
  await waitFor(() => expect(screen.getByRole("listitem", { name: neighbour })).toHaveFocus());
});
