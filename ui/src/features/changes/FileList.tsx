import { useVirtualizer } from "@tanstack/react-virtual";
import { MessageSquare, TriangleAlert } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { ChangedFile, TaskId, Warning } from "../../api/generated";
import { isWritten, useDrafts } from "./drafts";
import { Counts, StatusIcon, splitPath } from "./fileLabels";

const ROW_PX = 28;

type Props = {
  task: TaskId;
  files: ChangedFile[];
  warnings: Warning[];
  current: number;
  onPick: (index: number) => void;
};

export function FileList({ task, files, warnings, current, onPick }: Props): ReactNode {
  const scroller = useRef<HTMLElement>(null);
  const drafts = useDrafts(task).filter(isWritten);
  const list = useVirtualizer({
    count: files.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_PX,
    overscan: 8,
  });
  useEffect(() => list.scrollToIndex(current), [list, current]);
  return (
    <nav className="changed-files" aria-label="Changed files" ref={scroller}>
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const file = files[index];
          if (!file) return null;
          const [folder, name] = splitPath(file.path);
          const warning = warnings.find((one) => one.file === file.path);
          return (
            <button
              type="button"
              key={file.path}
              title={file.path}
              aria-current={index === current}
              style={{ top: start, height: ROW_PX }}
              onClick={() => onPick(index)}
            >
              <StatusIcon status={file.status} />
              <span className="grow truncate">
                {name} <span className="faint">{folder.slice(0, -1)}</span>
              </span>
              {drafts.some(({ path }) => path === file.path) && <MessageSquare data-tone="accent" />}
              {warning && (
                <TriangleAlert
                  data-tone={warning.strong ? "danger" : "warning"}
                  role="img"
                  aria-label="Has a warning"
                />
              )}
              <Counts {...file} />
            </button>
          );
        })}
      </div>
    </nav>
  );
}
