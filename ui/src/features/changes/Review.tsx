import { CheckCheck, Columns2, EyeOff, ListFilter, PanelLeft, Undo2 } from "lucide-react";
import { type ReactNode, useCallback, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { flushSync } from "react-dom";
import type { ChangedFile, Comparison, TaskId, Warning } from "../../api/generated";
import { useCommands } from "../../app/commands";
import { soughtWarning } from "../../app/route";
import { Button, IconButton } from "../../kit/Button";
import { Keys } from "../../kit/Keys";
import { Empty } from "../../kit/Page";
import { SearchInput } from "../../kit/SearchInput";
import { Segmented } from "../../kit/Segmented";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { savedText, useStore } from "../../lib/store";
import { useCurrentMatch, useHighlights } from "../find/useHighlights";
import { pathOf, placeOf } from "./cursor";
import { Diffs } from "./Diffs";
import { soughtLine, ViewContext } from "./diff/view";
import { wantsFocus } from "./drafts";
import { FileTree } from "./FileTree";
import { NextWarning } from "./NextWarning";
import { filterFiles } from "./tree";
import { useFileList } from "./useFileList";
import { useFolds } from "./useFolds";
import { useReviewKeys } from "./useReviewKeys";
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
  /** The file that a search is on. */
  sought: { text: string; path: string; visit: string } | undefined;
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

  // A match, a warning or a comment is shown even if its file is filtered out or folded.
  const uncover = useEffectEvent((path: string, arrival: "scroll" | "hold") => {
    const one = all.find((it) => it.path === path);
    if (!one) return wantsFocus.set(null);
    if (!files.includes(one)) showAll();
    fold(one, false);
    goTo(path, arrival);
  });
  const { text, path, visit = "" } = sought ?? {};
  useEffect(() => {
    if (visit && path) uncover(path, "scroll");
  }, [visit, path]);
  // When the search is closed, the arrow keys go on from the match that is in view.
  const isFinding = !!sought;
  const { scroller } = fileList;
  useEffect(() => {
    if (!isFinding && document.activeElement?.matches("body, [data-resting]")) scroller.current?.focus();
  }, [isFinding, scroller]);
  const warning = useStore(soughtWarning);
  useEffect(() => {
    if (warning?.file) uncover(warning.file, "hold");
  }, [warning]);
  const comment = useStore(wantsFocus);
  useEffect(() => {
    if (comment) uncover(comment.path, "hold");
  }, [comment]);
  const ranges = useHighlights(list.scrollElement, ".selectable", text);
  useCurrentMatch(
    ranges.find((range) => pathOf(range.startContainer.parentElement) === path),
    visit,
  );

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
          <span className="review-progress row grow figure">
            {hasMarks && (
              <>
                <progress aria-label="Files viewed" value={viewed} max={all.length} />
                <span role="status">
                  {viewed.toLocaleString()} of {all.length.toLocaleString()} viewed
                </span>
              </>
            )}
            {files.length < all.length && (
              <button type="button" className="link truncate" onClick={showAll}>
                Show {(all.length - files.length).toLocaleString()} hidden
              </button>
            )}
          </span>
          <p className="review-keys faint">
            <span>
              <Keys of="next_file" /> <Keys of="previous_file" /> file
            </span>
            <span>
              <Keys of="previous_change" /> <Keys of="next_change" /> change
            </span>
            <span hidden={!hasMarks}>
              <Keys of="mark_viewed" /> viewed
            </span>
          </p>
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
