import type { ReactNode } from "react";
import type { Gate } from "../../api/generated";
import { LongText } from "../../kit/LongText";
import { Sentence } from "../../kit/Sentence";
import { reveal } from "./reveal";
import "./gates.css";

const SHORT_CHARS = 240;
const SHORT_LINES = 3;
const COLOURED_LINES_MAX = 2000;

/** All of it fits in a row, so it can be approved there. */
export function isShort({ action, detail }: Gate): boolean {
  return !detail && action.length <= SHORT_CHARS && action.split("\n").length <= SHORT_LINES;
}

/** Exactly what would run. With `brief`, only its start. */
export function GateAction({ gate, brief }: { gate: Gate; brief?: boolean }): ReactNode {
  const start = gate.action.slice(0, SHORT_CHARS).split("\n", SHORT_LINES).join("\n");
  const action = brief && start !== gate.action ? `${start}…` : gate.action;
  const detail = brief ? null : gate.detail;
  return (
    <div className={gate.kind === "request" ? "gate-action" : "gate-action mono"}>
      <LongText text={reveal(action)} />
      {detail && (gate.kind === "edit" ? <Diff text={detail} /> : <LongText text={reveal(detail)} />)}
    </div>
  );
}

/** For beside the action, which it then need not repeat. */
export function GateWhy({ gate: { why, action } }: { gate: Gate }): ReactNode {
  const quoted = `\`${action}\``;
  return <Sentence text={reveal(why.startsWith(quoted) ? `It${why.slice(quoted.length)}` : why)} />;
}

/** Says that approving lifts the sandbox for this action, if it does. */
export function outsideNote({ outside_sandbox }: Gate): string | null {
  return outside_sandbox ? "If you approve, it runs outside the sandbox." : null;
}

function Diff({ text }: { text: string }): ReactNode {
  const lines = reveal(text.replaceAll("\r\n", "\n").trimEnd()).split("\n");
  if (lines.length > COLOURED_LINES_MAX) return <LongText text={lines.join("\n")} />;
  return (
    <div className="gate-diff selectable">
      {lines.map((line, index) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: a gate's lines never change.
        <div key={index} data-sign={/^(--- |\+\+\+ )/.test(line) ? "@" : line[0]}>
          {line || " "}
        </div>
      ))}
    </div>
  );
}
