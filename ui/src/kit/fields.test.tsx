import { screen, waitFor } from "@testing-library/react";
import { expect, test, vi } from "vitest";
import { button, show } from "../testing/render";
import { InPlaceInput } from "./InPlaceInput";
import { Segmented } from "./Segmented";

test("Esc in a field that saves itself asks, and saves nothing meanwhile", async () => {
  const onSave = vi.fn();
  const { user, unmount } = show(<InPlaceInput aria-label="Check" value="make" onSave={onSave} />);
  await user.type(screen.getByLabelText("Check"), " test{Escape}");
  await user.click(button("Keep editing"));
  await waitFor(() => expect(screen.getByDisplayValue("make test")).toHaveFocus());
  await user.keyboard("{Escape}");
  await user.click(button("Discard"));
  expect(screen.getByLabelText("Check")).toHaveValue("make");
  unmount();
  expect(onSave).not.toHaveBeenCalled();
});

test("an edit is saved when its view goes", async () => {
  const onSave = vi.fn();
  const { user, unmount } = show(<InPlaceInput aria-label="Check" value="make" onSave={onSave} />);
  await user.type(screen.getByLabelText("Check"), " test");
  unmount();
  expect(onSave).toHaveBeenCalledExactlyOnceWith("make test", expect.any(Function));
});

test("Tab reaches the chosen segment, and the arrows go round the others", async () => {
  const onChange = vi.fn();
  const options = { list: { label: "List" }, board: { label: "Board" } };
  const { user } = show(<Segmented label="Layout" value="board" options={options} onChange={onChange} />);
  await user.tab();
  expect(screen.getByRole("button", { pressed: true })).toHaveFocus();
  await user.keyboard("{ArrowRight}{Enter}");
  expect(onChange).toHaveBeenCalledExactlyOnceWith("list");
});
