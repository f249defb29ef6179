import { type Store, savedText } from "../../lib/store";

/** `light` or `dark`. Empty follows the system. */
export const theme: Store<string> = savedText("theme");

export function followTheme(): void {
  const apply = (): void => document.documentElement.setAttribute("data-theme", theme.get());
  theme.subscribe(apply);
  apply();
}
