import { Check, Copy, X } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { IconButton } from "./Button";
import "./text.css";

type Props = { label: string; text: () => string | Promise<string> };

const OUTCOMES = {
  copied: { icon: Check, label: "Copied" },
  failed: { icon: X, label: "Could not copy" },
};

export function CopyButton({ label, text }: Props): ReactNode {
  const [outcome, setOutcome] = useState<keyof typeof OUTCOMES | null>(null);
  useEffect(() => {
    const timer = outcome ? setTimeout(() => setOutcome(null), 1500) : undefined;
    return () => clearTimeout(timer);
  }, [outcome]);
  const copy = (): void => {
    // WebKit allows writing only during the click, so the clipboard is handed a promise.
    const blob = Promise.resolve(text()).then((whole) => new Blob([whole], { type: "text/plain" }));
    navigator.clipboard.write([new ClipboardItem({ "text/plain": blob })]).then(
      () => setOutcome("copied"),
      () => setOutcome("failed"),
    );
  };
  return <IconButton small {...(outcome ? OUTCOMES[outcome] : { icon: Copy, label })} onClick={copy} />;
}

/** A command for the user to run in a terminal. */
export function CommandLine({ command }: { command: string }): ReactNode {
  return (
    <span className="command-line">
      <code className="selectable truncate" title={command}>
        {command}
      </code>
      <CopyButton label={`Copy ${command}`} text={() => command} />
    </span>
  );
}
