import { SquareArrowRight, SquareDot, SquareMinus, SquarePlus } from "lucide-react";
import { memo, type ReactNode } from "react";
import type { ChangedFile, FileStatus, LeftPath, LeftReason, RestorePreview } from "../../api/generated";
import type { Badge } from "../../kit/Mark";
import { reveal } from "../gates/reveal";

const STATUSES: Record<FileStatus, Badge> = {
  added: { label: "Added", icon: SquarePlus, tone: "success" },
  modified: { label: "Modified", icon: SquareDot, tone: "neutral" },
  deleted: { label: "Deleted", icon: SquareMinus, tone: "danger" },
  renamed: { label: "Renamed", icon: SquareArrowRight, tone: "accent" },
};

const LEFT: Record<LeftReason, string> = {
  ignored: "Ignored",
  ignored_then: "Ignored at the time",
  oversize: "Too large for a checkpoint",
  bulk: "More than a checkpoint takes",
  unreadable: "Unreadable",
  blocked: "Something else is in its place",
  changed: "Changed just now",
  unsaved_commits: "Has commits that exist nowhere else",
  ignored_at_start: "Ignored when the task began",
  set_up: "Made by the set-up command",
  check: "Made by the check or a hook",
  behind: "A submodule that is behind its pointer",
  marked_unchanged: "Marked for git to overlook",
  nested: "A repository of its own",
  not_the_runs: "Not changed by the agent",
};

const PATHS_SHOWN = 200;

export function StatusIcon({ status }: { status: FileStatus }): ReactNode {
  const { icon: Icon, tone, label } = STATUSES[status];
  return <Icon data-tone={tone} role="img" aria-label={label} />;
}

type Size = Pick<ChangedFile, "added" | "removed">;

export function totalCounts(parts: Size[]): Size {
  const total = (side: keyof Size): number => parts.reduce((sum, part) => sum + part[side], 0);
  return { added: total("added"), removed: total("removed") };
}

export const Counts = memo(function Counts({ added, removed }: Size): ReactNode {
  return (
    <span className="diff-counts figure">
      {added > 0 && <span data-tone="success">+{added.toLocaleString()}</span>}
      {removed > 0 && <span data-tone="danger">−{removed.toLocaleString()}</span>}
    </span>
  );
});

/** A file's heading. Where there is too little room, its folder is cut before its name. */
export function FileName({ path, old_path }: Pick<ChangedFile, "path" | "old_path">): ReactNode {
  const at = path.lastIndexOf("/") + 1;
  return (
    <h3 className="file-name selectable" title={old_path ? `${old_path} → ${path}` : path}>
      <span className="muted truncate">
        {old_path && `${reveal(old_path)} → `}
        {reveal(path.slice(0, at))}
      </span>
      <span className="truncate">{reveal(path.slice(at))}</span>
    </h3>
  );
}

export function Paths({ title, paths }: { title: string; paths: (string | LeftPath)[] }): ReactNode {
  if (paths.length === 0) return null;
  return (
    <section className="paths" aria-label={title}>
      <h3>
        {title} <span className="faint figure">{paths.length.toLocaleString()}</span>
      </h3>
      <ul className="selectable">
        {paths.slice(0, PATHS_SHOWN).map((item) => {
          const path = typeof item === "string" ? item : item.path;
          return (
            <li key={path} className="row">
              <span className="grow mono">{reveal(path)}</span>
              {typeof item !== "string" && <span className="faint">{LEFT[item.reason]}</span>}
            </li>
          );
        })}
        {paths.length > PATHS_SHOWN && (
          <li className="faint">and {(paths.length - PATHS_SHOWN).toLocaleString()} more</li>
        )}
      </ul>
    </section>
  );
}

/** What a restore does to branches, tags, the stash and git's own files. */
export function GitHistory({ refs, repaired }: Pick<RestorePreview, "refs" | "repaired">): ReactNode {
  const lines = [
    ...repaired.map((path) => `${path} gets back what it has lost.`),
    ...refs.map(({ message }) => message),
  ];
  return <Paths title="Git history" paths={lines} />;
}
