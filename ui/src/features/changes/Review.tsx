import { CheckCheck, Columns2, EyeOff, ListFilter, PanelLeft, Undo2 } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { ChangedFile, Comparison, TaskId, Warning } from "../../api/generated";
import { useCommands } from "../../app/commands";
import { Button, IconButton } from "../../kit/Button";
import { Empty } from "../../kit/Page";
import { SearchInput } from "../../kit/SearchInput";
import { Segmented } from "../../kit/Segmented";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { savedText, useStore } from "../../lib/store";
import { placeOf } from "./cursor";
import { Diffs } from "./Diffs";
import { soughtLine, ViewContext } from "./diff/view";
import { FileTree } from "./FileTree";
import { NextWarning } from "./NextWarning";
import { ReviewProgress } from "./ReviewProgress";
import { filterFiles } from "./tree";
import { useFileList } from "./useFileList";
import { useFolds } from "./useFolds";
import { useReviewKeys } from "./useReviewKeys";
import { type SoughtFile, useUncover } from "./useUncover";
import { useViewed } from "./useViewed";
import "./review.css";

const LAYOUTS = { unified: { label: "Unified" }, split: { label: "Split" } };

type Props = {
  task: TaskId;
  files: ChangedFile[];
  comparison: Comparison;
  warnings: Warning[];
  /** Viewed marks are about the work as it is now, so an earlier run's diff has none. */
  hasMarks: boolean;
  sought: SoughtFile | undefined;
  /** They stand at the end of its bar. */
  children: ReactNode;
};

/** The files of a change, as a tree and as one diff, with the user's progress through them. */
export function Review({
  task,
  comparison,
  warnings,
  hasMarks,
  sought,
  children,
  ...props
}: Props): ReactNode {
  const layout = savedText("diff-layout");
  const split = useStore(layout) === "split";
  const treeChoice = savedText("diff-tree");
  const hasTree = useStore(treeChoice) !== "hidden";
  const view = useMemo(() => ({ task, comparison, warnings, split }), [task, comparison, warnings, split]);

  const listed = useMemo(
    () => (hasMarks ? props.files : props.files.map((file) => ({ ...file, viewed: false }))),
    [hasMarks, props.files],
  );
  const [all, mark] = useViewed(task, listed);
  const [filter, setFilter] = useState("");
  const [hidesViewed, setHidesViewed] = useState(false);
  const files = useMemo(
    () => filterFiles(hidesViewed ? all.filter(({ viewed }) => !viewed) : all, filter),
    [all, filter, hidesViewed],
  );
  const showAll = (): void => {
    setFilter("");
    setHidesViewed(false);
  };

  const folds = useFolds(warnings);
  const fileList = useFileList(task, files, folds.isFolded, filter !== "");
  const { list, current, goTo } = fileList;
  const file = files[current];
  useReviewKeys({ comparison, files, fileList, folds });
  useEffect(() => () => soughtLine.set(null), []);

  // A file that is folded from its sticky header would otherwise end far above the screen.
  const { fold } = folds;
  const keepInView = useCallback(
    ({ path }: ChangedFile): void => {
      const item = list.getVirtualItems().find(({ key }) => key === path);
      if (item && item.start < (list.scrollOffset ?? 0)) goTo(path, "scroll");
    },
    [list, goTo],
  );
  const onFold = useCallback(
    (one: ChangedFile, folded: boolean): void => {
      keepInView(one);
      fold(one, folded);
    },
    [keepInView, fold],
  );
  const onViewed = useCallback(
    (one: ChangedFile): void => {
      keepInView(one);
      fold(one, undefined);
      mark([one], !one.viewed);
    },
    [keepInView, fold, mark],
  );
  const markAndGoOn = (): void => {
    if (!file) return;
    onViewed(file);
    const others = file.viewed ? [] : [...files.slice(current + 1), ...files.slice(0, current)];
    goTo((others.find(({ viewed }) => !viewed) ?? file).path);
  };
  const setSplit = (on: boolean): void => {
    const line = placeOf(document.activeElement);
    flushSync(() => layout.set(on ? "split" : ""));
    if (line) soughtLine.set(line);
    else goTo(file?.path, "scroll");
  };
  const filterBox = useRef<HTMLInputElement>(null);
  const startFiltering = (): void => {
    flushSync(() => treeChoice.set(""));
    filterBox.current?.focus();
    filterBox.current?.select();
  };
  useShortcuts({
    mark_viewed: hasMarks && markAndGoOn,
    split_view: () => setSplit(!split),
    filter_files: startFiltering,
  });
  const viewed = all.filter((one) => one.viewed).length;
  useCommands(task, [
    {
      label: split ? "Show the unified diff" : "Show the split diff",
      icon: Columns2,
      shortcut: "split_view",
      onSelect: () => setSplit(!split),
    },
    { label: "Filter the files", icon: ListFilter, shortcut: "filter_files", onSelect: startFiltering },
    hasMarks &&
      files.some((one) => !one.viewed) && {
        label: "Mark the listed files as viewed",
        icon: CheckCheck,
        onSelect: () => mark(files, true),
      },
    viewed > 0 && { label: "Clear the Viewed marks", icon: Undo2, onSelect: () => mark(all, false) },
  ]);

  useUncover(sought, { all, files, showAll, fileList, folds });

  return (
    <div className="changes-body">
      <div className="review-files" hidden={!hasTree}>
        <div className="review-bar">
          <SearchInput
            ref={filterBox}
            label="Filter the files"
            placeholder="Filter"
            title={hint("Filter the files", "filter_files")}
            value={filter}
            onText={(typed) => {
              setFilter(typed);
              goTo(typed ? filterFiles(all, typed)[0]?.path : file?.path, "scroll");
            }}
            onKeyDown={(event) => {
              if (event.nativeEvent.isComposing || (event.key !== "Enter" && event.key !== "Escape")) return;
              event.preventDefault();
              if (event.key === "Escape") setFilter("");
              goTo(event.key === "Enter" ? files[0]?.path : (file ?? all[0])?.path);
            }}
          />
          {hasMarks && (
            <IconButton
              icon={EyeOff}
              label="Hide viewed files"
              aria-pressed={hidesViewed}
              onClick={() => setHidesViewed(!hidesViewed)}
            />
          )}
        </div>
        {hasTree && (
          <FileTree task={task} files={files} warnings={warnings} current={file?.path} onPick={goTo} />
        )}
      </div>
      <div className="review-main">
        <div className="review-bar">
          <IconButton
            icon={PanelLeft}
            label={hasTree ? "Hide the file tree" : "Show the file tree"}
            onClick={() => treeChoice.set(hasTree ? "hidden" : "")}
          />
          <ReviewProgress
            hasMarks={hasMarks}
            viewed={viewed}
            listed={files.length}
            total={all.length}
            onShowAll={showAll}
          />
          <NextWarning of={warnings} files={all} />
          <span title={hint("Unified or split", "split_view")}>
            <Segmented
              label="Layout"
              value={split ? "split" : "unified"}
              options={LAYOUTS}
              onChange={(next) => setSplit(next === "split")}
            />
          </span>
          {children}
        </div>
        <ViewContext value={view}>
          <Diffs
            files={files}
            fileList={fileList}
            folds={folds}
            onFold={onFold}
            onReveal={folds.reveal}
            onViewed={hasMarks ? onViewed : undefined}
          >
            <Empty
              icon={filter.trim() ? ListFilter : CheckCheck}
              title={filter.trim() ? "No file matches" : "You have viewed every file"}
              next={
                filter.trim() ? "The filter looks for its words in each path." : "Viewed files are hidden."
              }
            >
              <Button onClick={showAll}>Show all the files</Button>
            </Empty>
          </Diffs>
        </ViewContext>
      </div>
    </div>
  );
}
