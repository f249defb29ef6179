import { setMenuKeys } from "../api/host";
import { actsWhileTyping, chosenKeys, keysOf } from "../lib/shortcuts";
import { SHORTCUTS, type Shortcut } from "../lib/shortcutTable";

/** A menu takes its keys even from a text box, so it is given no bare ones. */
function accelerators(): Record<string, string> {
  const named: Record<string, string> = {};
  for (const shortcut of Object.keys(SHORTCUTS) as Shortcut[]) {
    const press = keysOf(shortcut).find(actsWhileTyping);
    if (press) named[shortcut] = press.replace("mod+", "CmdOrCtrl+");
  }
  return named;
}

/** Keeps the native menus' keys in step with the shortcuts, and returns the way to stop. */
export function followShortcuts(): () => void {
  const send = (): void => void setMenuKeys(accelerators());
  send();
  return chosenKeys.subscribe(send);
}
