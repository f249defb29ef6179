import { Brain, CircleAlert, Info, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import type { RunId } from "../../api/generated";
import { LongText } from "../../kit/LongText";
import { Markdown } from "../../kit/Markdown";
import { Disclosure, type Folding } from "./Disclosure";
import type { Row, Said } from "./fold";
import { ToolEntry } from "./ToolEntry";
import { Unclipped } from "./Unclipped";
import "./entry.css";

type Props = Folding & { run: RunId; row: Row; live: boolean };

export function Entry({ run, row, live, ...folding }: Props): ReactNode {
  return (
    <div className="entry" data-kind={"use" in row ? "tool" : row.said.kind}>
      {"use" in row ? (
        <ToolEntry run={run} use={row.use} live={live} {...folding} />
      ) : (
        <SaidEntry run={run} said={row.said} {...folding} />
      )}
    </div>
  );
}

function SaidEntry({ run, said, ...folding }: Folding & { run: RunId; said: Said }): ReactNode {
  const body = (
    <div className="grow">
      <Unclipped run={run} event={said}>
        {({ kind, text }) =>
          kind === "text" ? (
            <Markdown text={text} />
          ) : (
            <LongText scrolls={kind !== "notice" && kind !== "error"} text={text} />
          )
        }
      </Unclipped>
    </div>
  );
  switch (said.kind) {
    case "text":
      return body;
    case "prompt":
    case "thinking": {
      const line = (
        <>
          {said.kind === "prompt" ? <MessageSquare /> : <Brain />}
          <span className="fold-name">{said.kind === "prompt" ? "Prompt" : "Thinking"}</span>
          <span className="truncate">{said.text.slice(0, 300)}</span>
        </>
      );
      return (
        <Disclosure line={line} {...folding}>
          <div className="fold-part">{body}</div>
        </Disclosure>
      );
    }
    case "notice":
    case "error":
      return (
        <div className="entry-note">
          {said.kind === "error" ? (
            <CircleAlert data-tone="danger" role="img" aria-label="Error" />
          ) : (
            <Info />
          )}
          {body}
        </div>
      );
    case "stderr":
    case "raw":
      return (
        <div className="entry-stray mono">
          <span>{said.kind}</span>
          {body}
        </div>
      );
  }
}
