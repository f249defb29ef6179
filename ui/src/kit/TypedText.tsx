import type { ReactNode } from "react";
import { LongText } from "./LongText";

/** What the user typed, with every character, space and line as it was. It is never read as Markdown. */
export function TypedText({ text }: { text: string }): ReactNode {
  return (
    <div className="typed-text">
      <LongText text={text} />
    </div>
  );
}
