import { act, fireEvent, screen, waitFor } from "@testing-library/react";
import type { UserEvent } from "@testing-library/user-event";
import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import { expect, test, vi } from "vitest";
import { button, show } from "../testing/render";
import { ActionMenu, MenuItems, RowMenu } from "./ActionMenu";
import { Modal } from "./Modal";
import { Picker } from "./Picker";
import { loadedPopups } from "./usePopups";

/** Shows `part` as the first screen does, before any popup has loaded. */
function showFirst(part: ReactNode): UserEvent {
  const { user, rerender } = show(null);
  act(() => loadedPopups.set(null));
  rerender(part);
  return user;
}

function MenuWithDialog(): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <ActionMenu label="More" entries={[{ label: "Edit…", icon: Pencil, onSelect: () => setOpen(true) }]} />
      {open && (
        <Modal title="Edit" onClose={() => setOpen(false)}>
          Nothing
        </Modal>
      )}
    </>
  );
}

test("the keyboard goes through a menu to its dialog, and back to the menu's button", async () => {
  const user = showFirst(<MenuWithDialog />);
  await user.keyboard("{Tab}{Enter}");
  await waitFor(() => expect(screen.getByRole("menuitem")).toHaveFocus());
  await user.keyboard("{Enter}");
  await waitFor(() => expect(button("Close")).toHaveFocus());
  await user.keyboard("{Escape}");
  await waitFor(() => expect(button("More")).toHaveFocus());
});

test("a row's menu opens at a right click, and leaves a text field its own", async () => {
  const onSelect = vi.fn();
  const row = (
    <p>
      Row <input aria-label="Answer" />
    </p>
  );
  const { user } = show(
    <RowMenu row={row}>
      <MenuItems entries={[false, { label: "Open", icon: Pencil, onSelect }]} />
    </RowMenu>,
  );
  await user.pointer({ keys: "[MouseRight]", target: screen.getByLabelText("Answer") });
  expect(screen.queryByRole("menu")).toBeNull();
  await user.pointer({ keys: "[MouseRight]", target: screen.getByText("Row") });
  await user.click(await screen.findByRole("menuitem"));
  expect(onSelect).toHaveBeenCalledOnce();
  expect(screen.queryByRole("menu")).toBeNull();
});

test("a click that ends the press for a row's menu does not act on the row", async () => {
  const onClick = vi.fn();
  const row = (
    <button type="button" onClick={onClick}>
      Row
    </button>
  );
  showFirst(<RowMenu row={row}>{null}</RowMenu>);
  fireEvent.contextMenu(screen.getByText("Row"));
  fireEvent.click(screen.getByText("Row"));
  await screen.findByRole("menu");
  expect(onClick).not.toHaveBeenCalled();
});

test("the first picker opens at its value by keyboard, and has the focus afterwards", async () => {
  const onChange = vi.fn();
  const options = ["a", "b", "c"].map((value) => ({ value, label: value }));
  const user = showFirst(<Picker label="Letter" value="b" options={options} onChange={onChange} />);
  await user.keyboard("{Tab}{ArrowDown}");
  await waitFor(() => expect(screen.getByRole("option", { name: "b" })).toHaveFocus());
  await user.keyboard("{ArrowDown}{Enter}");
  expect(onChange).toHaveBeenCalledExactlyOnceWith("c");
  await waitFor(() => expect(screen.getByRole("combobox")).toHaveFocus());
});
