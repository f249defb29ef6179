import { useQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { command, query } from "../../api/host";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { bytes } from "../../lib/format";

export function DiskUse(): ReactNode {
  // Nothing announces a folder's growth, so it is measured at each visit.
  const { data, error, refetch } = useQuery({
    queryKey: ["GetDiskUse", {}],
    queryFn: () => query("GetDiskUse", {}),
    staleTime: 0,
    refetchOnWindowFocus: false,
  });
  const action = useAction();
  const row = (name: string, used: number | undefined, max?: number | null): ReactNode => (
    <li className="card-row" aria-label={name}>
      <span className="grow setting-name">{name}</span>
      <span className="figure">
        {used === undefined ? <span className="faint">{error ? "Unknown" : "Measuring…"}</span> : bytes(used)}
        {!!max && <span className="faint"> of {bytes(max)}</span>}
      </span>
    </li>
  );
  return (
    <Section
      title="Disk use"
      note="Cleaning up removes the folders of closed tasks, each after a checkpoint, and prunes old checkpoints."
      actions={
        <Button
          aria-busy={action.pending}
          onClick={() => action.run(() => command("CleanUp", {}).then(() => refetch()))}
        >
          Clean up
        </Button>
      }
    >
      <ul className="card">
        {row("Database", data?.database_bytes)}
        {!!data?.backups_bytes && row("Database backups", data.backups_bytes)}
        {row("Checkpoints", data?.checkpoints_bytes, data?.checkpoints_bytes_max)}
        {row("Worktrees", data?.worktrees_bytes)}
        {row("Scratch and temp folders", data?.scratch_bytes)}
        {data?.kept.map(({ task, path, note }) => (
          <li key={path} className="card-row">
            <div className="grow">
              <p className="mono truncate selectable">{path}</p>
              <p className="setting-meaning">{note && <Sentence text={note} />}</p>
            </div>
            <span className="tag">Kept</span>
            <Button onClick={() => go({ view: "task", task, changes: true })}>Open {task}</Button>
          </li>
        ))}
      </ul>
      <ProblemNote problem={action.problem ?? error} />
    </Section>
  );
}
