import { QueryClientProvider } from "@tanstack/react-query";
import { cleanup, type RenderResult, render, screen } from "@testing-library/react";
import userEvent, { type UserEvent } from "@testing-library/user-event";
import { type ReactNode, useEffect, useState } from "react";
import { cache } from "../api/read";
import * as popups from "../kit/popups";
import { loadedPopups } from "../kit/usePopups";
import { keepFocus } from "../lib/focus";
import { resetMemory } from "./stores";

type Shown = Pick<RenderResult, "container" | "rerender" | "unmount"> & { user: UserEvent };

function Window({ children }: { children: ReactNode }): ReactNode {
  useEffect(keepFocus, []);
  return <QueryClientProvider client={cache}>{children}</QueryClientProvider>;
}

/** Renders a part of the window. `user` types and clicks in it. */
export function show(part: ReactNode): Shown {
  // Menus then open at once, as they do in the window after the first.
  loadedPopups.set(popups);
  // No style sheet is loaded, so checking `pointer-events` would only take time.
  return { user: userEvent.setup({ pointerEventsCheck: 0 }), ...render(part, { wrapper: Window }) };
}

export function closeWindow(): void {
  cleanup();
  cache.clear();
  resetMemory();
}

/** Shows `part` in a new window, which has only what the last one saved. */
export function restart(part: ReactNode): Shown {
  closeWindow();
  return show(part);
}

/** A button named Open, and the dialog that it opens. */
export function Opener({ children }: { children: (close: () => void) => ReactNode }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <button type="button" onClick={() => setOpen(true)}>
        Open
      </button>
      {open && children(() => setOpen(false))}
    </>
  );
}

export function button(name: string | RegExp): HTMLElement {
  return screen.getByRole("button", { name });
}

/** Opens a picker, and chooses one of its options. */
export async function choose(user: UserEvent, picker: string, option: string | RegExp): Promise<void> {
  await user.click(await screen.findByRole("combobox", { name: picker }));
  await user.click(await screen.findByRole("option", { name: option }));
}
