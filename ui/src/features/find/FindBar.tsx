import { ChevronDown, ChevronUp, X } from "lucide-react";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { IconButton } from "../../kit/Button";
import { SearchInput } from "../../kit/SearchInput";
import "./find.css";

/** What is being looked for in the open task. `asked` counts the presses of Ctrl+F. */
export type Find = { text: string; asked: number; onText: (text: string) => void; onClose: () => void };

export type Steps = {
  /** Which match the user is on. */
  index: number;
  /** Changes with every step, even one that leads back to the same match. */
  visit: string;
  step: (by: number) => void;
};

/** Goes round the `matches`, from the first whenever the text changes. One that turns up moves nobody. */
export function useSteps(text: string | undefined, matches: (string | number)[]): Steps {
  const [taken, setTaken] = useState<{ text?: string; match?: string | number; count: number }>({ count: 0 });
  const take = (match: string | number | undefined): void =>
    setTaken({ text, match, count: taken.count + 1 });
  const index = taken.text === text && taken.match !== undefined ? matches.indexOf(taken.match) : -1;
  if (index < 0 && matches.length > 0) take(matches[0]);
  return {
    index: Math.max(index, 0),
    visit: String(taken.count),
    step: (by) => take(matches.at((index + by) % matches.length)),
  };
}

type Props = {
  find: Find;
  label: string;
  /** Undefined while they are being looked for. */
  total: number | undefined;
  /** It follows the total: `+`, or ` files`. */
  suffix?: string;
  steps: Steps;
};

export function FindBar({ find, label, total, suffix = "", steps: { index, step } }: Props): ReactNode {
  const { text, asked, onText, onClose } = find;
  const box = useRef<HTMLInputElement>(null);
  useEffect(() => {
    if (asked) box.current?.select();
  }, [asked]);
  const tally = total ? `${(index + 1).toLocaleString()} of ${total.toLocaleString()}${suffix}` : "No match";
  return (
    <search className="find task-column">
      <SearchInput
        ref={box}
        label={label}
        value={text}
        onText={onText}
        onKeyDown={({ key, shiftKey, nativeEvent }) => {
          if (key === "Escape") onClose();
          if (key === "Enter" && !nativeEvent.isComposing) step(shiftKey ? -1 : 1);
        }}
      />
      <span className="figure faint" role="status">
        {text.trim() && (total === undefined ? "Searching…" : tally)}
      </span>
      <IconButton icon={ChevronUp} small label="Previous match" disabled={!total} onClick={() => step(-1)} />
      <IconButton icon={ChevronDown} small label="Next match" disabled={!total} onClick={() => step(1)} />
      <IconButton icon={X} small label="Stop finding" onClick={onClose} />
    </search>
  );
}
