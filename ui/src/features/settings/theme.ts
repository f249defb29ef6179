import { setFrameTheme } from "../../api/host";
import { type Store, savedText } from "../../lib/store";

/** `light` or `dark`. Empty follows the system. */
export const theme: Store<string> = savedText("theme");

export function followTheme(): void {
  const apply = (): void => {
    const chosen = theme.get();
    document.documentElement.setAttribute("data-theme", chosen);
    setFrameTheme(chosen === "light" || chosen === "dark" ? chosen : null);
  };
  theme.subscribe(apply);
  if (theme.get()) apply();
}
