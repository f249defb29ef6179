import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useMemo, useState } from "react";
import type { ChangedFile } from "../../api/generated";
import { IconButton } from "../../kit/Button";
import { FileBody } from "../changes/diff/FileBody";
import { NOTHING_REVEALED } from "../changes/diff/gaps";
import { ViewContext } from "../changes/diff/view";
import { Counts, FileName, StatusIcon } from "../changes/fileLabels";
import { reveal } from "../gates/reveal";
import type { FilePair } from "./pairFiles";
import type { Try } from "./useTry";

type Props = { pair: FilePair; tries: Try[]; folded: boolean; onFold: () => void };

/** One file, with each try's diff of it in that try's column. */
export function PairCard({ pair: { path, sides, same }, tries, folded, onFold }: Props): ReactNode {
  const only = sides.includes(undefined) && tries[sides.findIndex(Boolean)]?.task.id;
  return (
    <section className="diff" aria-label={path} tabIndex={-1}>
      <header>
        <IconButton
          icon={folded ? ChevronRight : ChevronDown}
          small
          label={folded ? "Unfold" : "Fold"}
          onClick={onFold}
        />
        <FileName path={path} old_path={null} />
        {same && <span className="tag">The same in both</span>}
        {only && <span className="tag">Only in {only}</span>}
        {sides.some((file) => file?.generated) && <span className="tag">Generated</span>}
      </header>
      {!folded && (
        <div className="compare-sides">
          {tries.map((one, index) => (
            <Side key={one.task.id} of={one} file={sides[index]} />
          ))}
        </div>
      )}
    </section>
  );
}

function Side({ of: { task, changes }, file }: { of: Try; file: ChangedFile | undefined }): ReactNode {
  const [revealed, setRevealed] = useState(NOTHING_REVEALED);
  const comparison = changes?.comparison;
  const view = useMemo(
    () => comparison && { task: task.id, comparison, warnings: task.warnings, split: false, readOnly: true },
    [task.id, task.warnings, comparison],
  );
  if (!file || !view) return <p className="diff-note">{task.id} leaves this file as it was.</p>;
  return (
    <div data-try={task.id}>
      <p className="compare-side row">
        <StatusIcon status={file.status} />
        <span className="grow truncate faint">
          {task.id}
          {file.old_path && `, renamed from ${reveal(file.old_path)}`}
        </span>
        <Counts {...file} />
      </p>
      <ViewContext value={view}>
        <FileBody file={file} revealed={revealed} onReveal={setRevealed} />
      </ViewContext>
    </div>
  );
}
