import { type KeyboardEvent, type ReactNode, useState } from "react";
import { pressOf, spell } from "../../lib/shortcuts";

/** Keys that only change what the next one means. */
const INCOMPLETE =
  /^(Control|Shift|Alt|AltGraph|Meta|Super|Hyper|OS|CapsLock|NumLock|Dead|Process|Unidentified)$/;

type Props = {
  /** What the shortcut does. */
  words: string;
  /** Undefined if it has no keys. */
  press: string | undefined;
  /** Returns whether the press was taken. If not, the button goes on listening. */
  onPress: (press: string) => boolean;
  /** Listening has begun, or was given up. */
  onToggle: () => void;
};

/** A button that shows a shortcut's keys and, once pressed, listens for new ones. Esc and Tab leave them as they are. */
export function KeyRecorder({ words, press, onPress, onToggle }: Props): ReactNode {
  const [listening, setListening] = useState(false);
  const listen = (on: boolean): void => {
    setListening(on);
    onToggle();
  };
  const record = (event: KeyboardEvent): void => {
    const next = pressOf(event);
    if (next === "tab" || next === "shift+tab") return;
    // Neither another shortcut nor the menu bar may act on it.
    event.preventDefault();
    if (event.repeat || INCOMPLETE.test(event.key)) return;
    if (next === "escape") listen(false);
    else if (onPress(next)) setListening(false);
  };
  const shown = listening ? "Press the keys…" : press ? spell(press) : "None";
  return (
    <button
      type="button"
      className="key-recorder"
      aria-label={`${words}: ${shown}`}
      title={listening ? "Esc cancels" : "Change"}
      data-listening={listening}
      data-empty={!press}
      onClick={({ currentTarget }) => {
        // On macOS a click does not give a button the focus.
        currentTarget.focus();
        listen(true);
      }}
      onBlur={() => listening && listen(false)}
      onKeyDown={listening ? record : undefined}
    >
      {shown}
    </button>
  );
}
