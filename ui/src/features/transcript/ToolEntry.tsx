import {
  FileText,
  Globe,
  LoaderCircle,
  type LucideIcon,
  Pencil,
  Search,
  SquareTerminal,
  Wrench,
} from "lucide-react";
import type { ReactNode } from "react";
import type { RunId, ToolKind } from "../../api/generated";
import { useRead } from "../../api/read";
import { LongText } from "../../kit/LongText";
import { MarkedLabel } from "../../kit/Mark";
import { runBadge } from "../runs/badges";
import { Disclosure, type Folding } from "./Disclosure";
import type { ToolUse } from "./fold";
import { readableInput } from "./input";
import { Unclipped } from "./Unclipped";

const ICONS: Record<ToolKind, LucideIcon> = {
  command: SquareTerminal,
  edit: Pencil,
  read: FileText,
  search: Search,
  fetch: Globe,
  other: Wrench,
};

type Props = Folding & { run: RunId; use: ToolUse; live: boolean };

export function ToolEntry({ run, use: { call, permission, result }, live, ...folding }: Props): ReactNode {
  const Icon = ICONS[call?.tool ?? "other"];
  const trouble = permission?.allowed === false ? "Denied" : result?.is_error ? "Failed" : null;
  const line = (
    <>
      <Icon data-tone={trouble ? "danger" : "neutral"} />
      <span className="fold-name truncate">{call?.name ?? (result ? "Result" : "Permission")}</span>
      <code className="truncate">
        {(call?.summary ?? permission?.summary ?? result?.output)?.slice(0, 300)}
      </code>
      {trouble && <span data-tone="danger">{trouble}</span>}
      {call && !result && !trouble && live && <InFlight run={run} />}
    </>
  );
  return (
    <Disclosure line={line} {...folding}>
      {call && (
        <section className="fold-part mono" data-seq={call.seq}>
          <h4>Input</h4>
          <Unclipped run={run} event={call}>
            {({ input, summary }) => <LongText scrolls text={readableInput(input) || summary} />}
          </Unclipped>
        </section>
      )}
      {permission && !(permission.allowed && call) && (
        <section className="fold-part mono">
          <h4>{permission.allowed ? "Allowed" : "Denied"}</h4>
          <Unclipped run={run} event={permission}>
            {({ summary }) => <LongText scrolls text={summary} />}
          </Unclipped>
        </section>
      )}
      {result && (
        <section className="fold-part mono" data-seq={result.seq} data-failed={result.is_error}>
          <h4>{result.is_error ? "Error" : "Result"}</h4>
          <Unclipped run={run} event={result}>
            {({ output }) => <LongText scrolls text={output || "No output"} />}
          </Unclipped>
        </section>
      )}
    </Disclosure>
  );
}

/** A call that waits at a gate must not look as if it were running. */
function InFlight({ run: id }: { run: RunId }): ReactNode {
  const run = useRead("GetRun", { run: id }).data;
  if (!run) return null;
  return (
    <MarkedLabel
      badge={run.gated ? runBadge(run) : { label: "Running", icon: LoaderCircle, tone: "accent" }}
    />
  );
}
