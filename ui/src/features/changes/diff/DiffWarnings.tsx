import { type ReactNode, useEffect, useRef } from "react";
import type { Warning } from "../../../api/generated";
import { soughtWarning } from "../../../app/route";
import { useStore } from "../../../lib/store";
import { WarningText } from "../../warnings/Warnings";
import { warningKey } from "../../warnings/words";
import { focusUnlessTyping } from "./view";

/** Warnings inside a diff. `apart` ones are not under their line, so they name it. */
export function DiffWarnings({ of, apart }: { of: Warning[]; apart?: boolean }): ReactNode {
  const box = useRef<HTMLDivElement>(null);
  const sought = useStore(soughtWarning);
  const isSought = !!sought && of.some((warning) => warningKey(warning) === warningKey(sought));
  useEffect(() => {
    if (!isSought) return;
    soughtWarning.set(null);
    // The keyboard goes on from the warning's line, or from its file.
    const line = apart
      ? null
      : box.current?.previousElementSibling?.querySelector<HTMLElement>("[data-stop]");
    focusUnlessTyping(line ?? box.current?.closest<HTMLElement>(".diff"));
    box.current?.scrollIntoView({ block: "center" });
  }, [isSought, apart]);
  if (of.length === 0) return null;
  return (
    <div className="diff-warning" ref={box}>
      {of.map((warning) => (
        <WarningText key={warningKey(warning)} warning={warning}>
          {apart && warning.line !== null && <span className="faint">Line {warning.line}</span>}
        </WarningText>
      ))}
    </div>
  );
}
