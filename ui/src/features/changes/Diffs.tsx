import type { ReactNode, SyntheticEvent } from "react";
import type { ChangedFile } from "../../api/generated";
import { moveByArrow, pathOf } from "./cursor";
import { FileCard, type FileHandlers } from "./FileCard";
import type { FileList } from "./useFileList";
import type { Folds } from "./useFolds";

const SCROLL_KEYS = ["PageUp", "PageDown", "Home", "End", " "];

type Props = FileHandlers & { files: ChangedFile[]; fileList: FileList; folds: Folds; children: ReactNode };

/** Every file in one scroll. The `children` show if there is none. */
export function Diffs({ files, fileList, folds, children, ...handlers }: Props): ReactNode {
  const { scroller, list, current, goTo, release } = fileList;
  const pickFile = ({ target }: SyntheticEvent): void => {
    const path = target instanceof Element ? pathOf(target) : undefined;
    if (path === undefined) release();
    else goTo(path, "hold");
  };
  return (
    <section
      className="diffs"
      aria-label="Diff"
      ref={scroller}
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard
      tabIndex={0}
      onWheel={release}
      onPointerDown={pickFile}
      onFocus={({ target }) => goTo(pathOf(target), "hold")}
      onKeyDown={(event) => {
        moveByArrow(event);
        const isTyping = event.target instanceof HTMLTextAreaElement;
        const isPress =
          event.key === " " && event.target instanceof Element && event.target.matches("button, input");
        if (SCROLL_KEYS.includes(event.key) && !isTyping && !isPress) release();
      }}
    >
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const file = files[index];
          return (
            file && (
              <div
                key={file.path}
                data-index={index}
                data-row={file.path}
                ref={list.measureElement}
                style={{ top: start }}
              >
                <FileCard
                  file={file}
                  current={index === current}
                  folded={folds.isFolded(file)}
                  revealed={folds.revealedOf(file)}
                  {...handlers}
                />
              </div>
            )
          );
        })}
      </div>
      {files.length === 0 && children}
    </section>
  );
}
