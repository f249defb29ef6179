import { Bot, Columns3, List, ListTodo, SearchX, Users } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { CountTasks } from "../../api/generated";
import { query as ask } from "../../api/host";
import { readAhead, useRead } from "../../api/read";
import { useCommands } from "../../app/commands";
import { lazyView } from "../../app/lazy";
import { dialog, go, palette } from "../../app/route";
import { attempt } from "../../app/Toast";
import { Button } from "../../kit/Button";
import { Empty, PageHeader } from "../../kit/Page";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { SearchInput } from "../../kit/SearchInput";
import { Segmented } from "../../kit/Segmented";
import { count } from "../../lib/format";
import { pressOf, useShortcuts } from "../../lib/shortcuts";
import { createStore, savedText, useStore } from "../../lib/store";
import { useOpenColumns } from "../board/folds";
import { SelectionBar } from "../bulk/SelectionBar";
import { CLOSED_STATUSES } from "./badges";
import { cursor, destination } from "./cursor";
import { Lane, readLaneAhead } from "./Lane";
import { NamedTask } from "./NamedTask";
import { useAgents } from "./pickers";
import { select } from "./selection";
import { ROW_PX, TaskRow } from "./TaskRow";
import { useCursorKeys } from "./useCursorKeys";

const Board = lazyView(() => import("../board/Board").then((module) => module.Board));

type Shelf = "open" | "review" | "backlog" | "closed" | "archived";

const SHELVES: Record<Shelf, { label: string; filter: CountTasks; empty: string; next: string }> = {
  open: {
    label: "Open",
    filter: { statuses: ["backlog", "todo", "in_progress", "in_review", "blocked"] },
    empty: "No open tasks",
    next: "Describe a piece of work, and an agent starts on it.",
  },
  review: {
    label: "In review",
    filter: { statuses: ["in_review"] },
    empty: "Nothing to review",
    next: "A task comes here when its agent completes the work.",
  },
  backlog: {
    label: "Backlog",
    filter: { statuses: ["backlog"] },
    empty: "The backlog is empty",
    next: "Choose Backlog on a new task to keep it for later.",
  },
  closed: {
    label: "Closed",
    filter: { statuses: CLOSED_STATUSES },
    empty: "No closed tasks",
    next: "Mark a task done or cancelled, and it moves here.",
  },
  archived: {
    label: "Archived",
    filter: { archived: true },
    empty: "No archived tasks",
    next: "Archive a task from its menu to put it away without losing it.",
  },
};

const LAYOUTS = { list: { label: "List" }, board: { label: "Board" } };

type Filter = { shelf: Shelf; assignee: string; search: string };

// Coming back from a task finds the list as it was left.
const filterStore = createStore<Filter>({ shelf: "open", assignee: "", search: "" });
const layoutStore = savedText("tasks-layout");

const projectShown = createStore<string | undefined>(undefined);

/** The cursor and the selection belong to the tasks that were listed. */
function leaveRows(): void {
  cursor.set(null);
  destination.set(null);
  select([]);
}

function narrow(part: Partial<Filter>): void {
  leaveRows();
  filterStore.set({ ...filterStore.get(), ...part });
}

function useProjectScope(project: string | undefined): void {
  useEffect(() => {
    if (projectShown.get() !== project) leaveRows();
    projectShown.set(project);
  }, [project]);
}

/** Reads what the page shows when the window opens. */
export function readTasksAhead(): Promise<unknown> {
  const { filter } = SHELVES.open;
  return layoutStore.get() === "board"
    ? Promise.all([readAhead("CountTasks", {}), Board.preload()])
    : Promise.all([readAhead("CountTasks", filter), readLaneAhead(filter)]);
}

export function TasksPage({ project }: { project: string | undefined }): ReactNode {
  const { shelf, assignee: chosen, search } = useStore(filterStore);
  const board = useStore(layoutStore) === "board";
  const teams = useRead("ListTeams", {}).data ?? [];
  const assignees = [
    ...useAgents().map(({ name }) => ({ value: name, label: name, icon: <Bot /> })),
    ...teams.map(({ name }) => ({ value: name, label: name, icon: <Users /> })),
  ];
  const assignee = assignees.find(({ value }) => value === chosen)?.value;
  const { filter, empty, next } = SHELVES[shelf];
  const query: CountTasks = {
    ...(board ? {} : filter),
    project,
    assignee,
    search: search.trim() || undefined,
  };
  const { data: counts, error, isPlaceholderData } = useRead("CountTasks", query, { keep: true });
  const total = counts && Object.values(counts).reduce((sum, some) => sum + some, 0);

  const columns = useOpenColumns();
  const lanes = board
    ? columns.map((status) => ({
        name: status,
        count: counts?.[status] ?? 0,
        query: { ...query, statuses: [status] },
      }))
    : [{ name: "list", count: total ?? 0, query }];
  const inView = board ? { ...query, statuses: columns } : query;
  useProjectScope(project);
  const down = useCursorKeys(counts && !isPlaceholderData ? lanes : undefined, inView);
  const searchBox = useRef<HTMLInputElement>(null);
  const find = (): void => {
    searchBox.current?.focus();
    searchBox.current?.select();
  };
  // What is on screen may still be for what was typed before.
  const openFirst = async (): Promise<void> => {
    const [hit] = query.search ? (await ask("Search", { text: query.search, limit: 1 })).hits : [];
    const task =
      hit?.place.kind === "id" ? hit.task : (await ask("ListTasks", { ...query, limit: 1 }))[0]?.id;
    if (task) go({ view: "task", task });
  };
  const flip = (): void => {
    // The board has no archived tasks.
    if (shelf === "archived") select([]);
    layoutStore.set(board ? "" : "board");
  };
  useShortcuts({ search_tasks: find, list_or_board: flip });
  useCommands("Tasks", [
    {
      label: board ? "Show as a list" : "Show as a board",
      icon: board ? List : Columns3,
      shortcut: "list_or_board",
      onSelect: flip,
    },
  ]);

  return (
    <>
      <PageHeader title={<span className="truncate">{project ?? "Tasks"}</span>}>
        <SearchInput
          ref={searchBox}
          label="Search tasks"
          value={search}
          onText={(text) => narrow({ search: text })}
          onKeyDown={(event) => {
            const { key, currentTarget } = event;
            // Here it selects the text, and not the tasks.
            if (pressOf(event) === "mod+a") event.stopPropagation();
            if (key === "Escape" && search) narrow({ search: "" });
            if (key === "Escape") currentTarget.blur();
            if (key === "ArrowDown") down();
            if (key === "Enter") attempt(openFirst);
          }}
        />
        <Segmented label="Layout" value={board ? "board" : "list"} options={LAYOUTS} onChange={flip} />
      </PageHeader>
      <div className="task-filters">
        {!board && (
          <Segmented label="Show" value={shelf} options={SHELVES} onChange={(shelf) => narrow({ shelf })} />
        )}
        <Picker
          quiet
          label="Assigned to"
          value={assignee ?? ""}
          options={[{ value: "", label: "Any assignee", icon: <Bot /> }, ...assignees]}
          onChange={(assignee) => narrow({ assignee })}
        />
        <span className="figure faint">{total !== undefined && count(total, "task")}</span>
      </div>
      <ProblemNote problem={error} />
      <NamedTask search={search.trim()} />
      {total === 0 && (search.trim() || assignee) ? (
        <Empty
          icon={SearchX}
          title="No task here matches"
          next="This searches the titles of the tasks in this view."
        >
          <div className="row no-match">
            <Button onClick={() => narrow({ search: "", assignee: "" })}>Clear the search</Button>
            {query.search && <Button onClick={() => palette.set(search)}>Search everything</Button>}
          </div>
        </Empty>
      ) : board ? (
        counts && <Board query={query} counts={counts} />
      ) : total === 0 ? (
        <Empty icon={ListTodo} title={empty} next={next}>
          {shelf === "open" && (
            <Button variant="primary" onClick={() => dialog.set("new-task")}>
              New task
            </Button>
          )}
        </Empty>
      ) : (
        total && (
          <Lane lane="list" label="Tasks" className="task-list" query={query} count={total} rowPx={ROW_PX}>
            {(task) => <TaskRow task={task} showProject={!project} />}
          </Lane>
        )
      )}
      <SelectionBar archived={!board && shelf === "archived"} />
    </>
  );
}
