import { TriangleAlert, Undo2, X } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { Button, IconButton } from "../../kit/Button";
import { clashes, defaultKeys, fixedUse } from "../../lib/shortcutClashes";
import { chooseKeys, chosenKeys, keysOf, spell } from "../../lib/shortcuts";
import { PLACES, SHORTCUTS, type Shortcut } from "../../lib/shortcutTable";
import { useStore } from "../../lib/store";
import { KeyRecorder } from "./KeyRecorder";

/** With `wanted`, the user may still have those keys, by taking them from the other shortcuts. */
type Warning = { text: string; wanted?: string[] };

function clashWarning(shortcut: Shortcut, wanted: string[]): Warning | null {
  const sentences = clashes(shortcut, wanted).map(({ press, other }) => {
    const { words, place } = SHORTCUTS[other];
    return `${spell(press, "+")} is already “${words}” (${PLACES[place].title}).`;
  });
  return sentences.length > 0 ? { text: sentences.join(" "), wanted } : null;
}

export function ShortcutRow({ shortcut }: { shortcut: Shortcut }): ReactNode {
  useStore(chosenKeys);
  const [warning, setWarning] = useState<Warning | null>(null);
  const row = useRef<HTMLLIElement>(null);
  const { words } = SHORTCUTS[shortcut];
  const keys = keysOf(shortcut);

  const propose = (wanted: string[]): void => {
    const clash = clashWarning(shortcut, wanted);
    setWarning(clash);
    if (!clash) chooseKeys(shortcut, wanted);
  };
  const replace = (index: number, press: string): boolean => {
    const use = fixedUse(shortcut, press);
    if (use) setWarning({ text: `${spell(press, "+")} is kept for ${use}. Press other keys.` });
    else propose([...new Set(keys.toSpliced(index, 1, press))]);
    return !use;
  };
  const take = (wanted: string[]): void => {
    for (const { press, other } of clashes(shortcut, wanted)) {
      chooseKeys(
        other,
        keysOf(other).filter((key) => key !== press),
      );
    }
    propose(wanted);
  };
  /** For a button that goes once it is pressed. */
  const andRefocus = (work: () => void) => (): void => {
    row.current?.querySelector("button")?.focus();
    work();
  };
  const wanted = warning?.wanted;
  return (
    <li ref={row} aria-label={words}>
      <div className="shortcut">
        <span className="grow">{words}</span>
        {(keys.length > 0 ? keys : [undefined]).map((press, index) => (
          <KeyRecorder
            // biome-ignore lint/suspicious/noArrayIndexKey: the button keeps the focus when its keys change.
            key={index}
            words={words}
            press={press}
            onPress={(next) => replace(index, next)}
            onToggle={() => setWarning(null)}
          />
        ))}
        <span className="shortcut-actions">
          {keys.length > 0 && (
            <IconButton
              small
              icon={X}
              label={`Clear the keys of ${words}`}
              onClick={andRefocus(() => propose([]))}
            />
          )}
          {keys.join(" ") !== defaultKeys(shortcut).join(" ") && (
            <IconButton
              small
              icon={Undo2}
              label={`Reset the keys of ${words}`}
              data-reset
              onClick={andRefocus(() => propose(defaultKeys(shortcut)))}
            />
          )}
        </span>
      </div>
      {warning && (
        <div className="shortcut-warning" role="alert">
          <TriangleAlert data-tone="warning" />
          <p className="grow">{warning.text}</p>
          {wanted && (
            <>
              <Button small onClick={andRefocus(() => take(wanted))}>
                Use here instead
              </Button>
              <Button small variant="quiet" onClick={andRefocus(() => setWarning(null))}>
                Cancel
              </Button>
            </>
          )}
        </div>
      )}
    </li>
  );
}
