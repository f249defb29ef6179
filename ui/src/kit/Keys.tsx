import type { ComponentProps, ReactNode } from "react";
import { chosenKeys, keysOf, spell } from "../lib/shortcuts";
import type { Shortcut } from "../lib/shortcutTable";
import { useStore } from "../lib/store";

/** A shortcut's present keys, or nothing if the user has cleared it. */
export function Keys({ of, ...rest }: ComponentProps<"kbd"> & { of: Shortcut }): ReactNode {
  useStore(chosenKeys);
  const [first] = keysOf(of);
  return first && <kbd {...rest}>{spell(first)}</kbd>;
}
