import { screen, waitFor } from "@testing-library/react";
import { type ReactNode, useState } from "react";
import { expect, test } from "vitest";
import { TextBox } from "../kit/fields";
import { Modal } from "../kit/Modal";
import { useShortcuts } from "../lib/shortcuts";
import { show } from "../testing/render";
import { lazyDialog, lazyView } from "./lazy";

type FormProps = { onSend: (text: string) => void; onClose: () => void };

function Form({ onSend, onClose }: FormProps): ReactNode {
  const [text, setText] = useState("");
  return (
    <Modal title="New" onClose={onClose}>
      <TextBox aria-label="Text" value={text} onText={setText} onEnter={() => onSend(text)} />
    </Modal>
  );
}

/** Code that arrives only when the test says so. */
function late<T>(code: T): { load: () => Promise<T>; arrive: () => void } {
  let arrive = (): void => {};
  const loaded = new Promise<T>((resolve) => {
    arrive = () => resolve(code);
  });
  return { load: () => loaded, arrive };
}

function Page({ Dialog, log }: { Dialog: (props: FormProps) => ReactNode; log: string[] }): ReactNode {
  const [open, setOpen] = useState(false);
  useShortcuts({ new_task: () => setOpen(true), list_or_board: () => log.push("board") });
  return open && <Dialog onSend={(text) => log.push(text)} onClose={() => setOpen(false)} />;
}

function showPage(): ReturnType<typeof show> & { log: string[]; arrive: () => void } {
  const log: string[] = [];
  const { load, arrive } = late(Form);
  return { log, arrive, ...show(<Page Dialog={lazyDialog(load)} log={log} />) };
}

function View(): ReactNode {
  const [tab, setTab] = useState("Thread");
  useShortcuts({ changes: () => setTab("Changes") });
  return tab;
}

test("what is typed and pasted while a dialog loads reaches its field in order, and is no shortcut", async () => {
  const { user, log, arrive } = showPage();
  await user.keyboard("cFix bugg{Backspace}{Shift>}{Enter}{/Shift}");
  await user.paste("in the ");
  arrive();
  await user.keyboard("cart{Enter}");
  await waitFor(() => expect(log).toEqual(["Fix bug\nin the cart"]));
});

test("Esc while a dialog loads closes it, and the next key acts on the page", async () => {
  const { user, log, arrive } = showPage();
  await user.keyboard("c{Escape}b");
  arrive();
  await waitFor(() => expect(log).toEqual(["board"]));
  expect(screen.queryByRole("dialog")).toBeNull();
});

test("a shortcut that is pressed while a view loads acts once it is shown", async () => {
  const { load, arrive } = late(View);
  const LazyView = lazyView(load);
  await show(<LazyView />).user.keyboard("d");
  arrive();
  expect(await screen.findByText("Changes")).toBeVisible();
});
