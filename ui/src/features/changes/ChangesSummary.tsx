import { GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import type { Changes } from "../../api/generated";
import { count } from "../../lib/format";
import { Counts, totalCounts } from "./fileLabels";
import { shortCommit } from "./outcome";

type Props = {
  changes: Changes;
  /** A merge was one onto a batch's branch. */
  landed: boolean;
};

/** The size of a change, and where the work is. */
export function ChangesSummary({ changes: { files, folder }, landed }: Props): ReactNode {
  return (
    <>
      {files.length > 0 && <span className="figure muted">{count(files.length, "file")}</span>}
      <Counts {...totalCounts(files)} />
      {folder?.merged && (
        <span className="tag">
          {landed ? "Landed" : "Merged"} as {shortCommit(folder.merged)}
        </span>
      )}
      {folder?.committed && <span className="tag">Committed as {shortCommit(folder.committed)}</span>}
      {folder?.discarded && <span className="tag">Discarded</span>}
      {folder?.branch && !folder.merged && !folder.discarded && (
        <span className="changes-branch marked faint" title={`${folder.branch}, in ${folder.path}`}>
          <GitBranch />
          <span className="truncate selectable">{folder.branch}</span>
        </span>
      )}
    </>
  );
}
