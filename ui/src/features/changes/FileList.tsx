import { useVirtualizer } from "@tanstack/react-virtual";
import { MessageSquare } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { ChangedFile, TaskId } from "../../api/generated";
import { isWritten, useDrafts } from "./drafts";
import { Counts, StatusIcon, splitPath } from "./fileLabels";

const ROW_PX = 28;

type Props = { task: TaskId; files: ChangedFile[]; current: number; onPick: (index: number) => void };

export function FileList({ task, files, current, onPick }: Props): ReactNode {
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
              <Counts {...file} />
            </button>
          );
        })}
      </div>
    </nav>
  );
}
