import { Bot, Columns3, List, ListTodo, SearchX, Users } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { CountTasks } from "../../api/generated";
import { query as ask } from "../../api/host";
import { useRead } from "../../api/read";
import { useCommands } from "../../app/commands";
import { dialog, go } from "../../app/route";
import { useSelectRow } from "../../app/selection";
import { attempt } from "../../app/Toast";
import { Button } from "../../kit/Button";
import { Empty, PageHeader } from "../../kit/Page";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { SearchInput } from "../../kit/SearchInput";
import { Segmented } from "../../kit/Segmented";
import { count } from "../../lib/format";
import { useShortcuts } from "../../lib/shortcuts";
import { createStore, savedText, useStore } from "../../lib/store";
import { Board, useOpenColumns } from "../board/Board";
import { cursor, destination, moved } from "./cursor";
import { Lane } from "./Lane";
import { useAgents } from "./pickers";
import { ROW_PX, TaskRow } from "./TaskRow";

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
    filter: { statuses: ["done", "cancelled"] },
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

function narrow(part: Partial<Filter>): void {
  cursor.set(null);
  destination.set(null);
  filterStore.set({ ...filterStore.get(), ...part });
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
  const { data: counts, error } = useRead("CountTasks", query, { keep: true });
  const total = counts && Object.values(counts).reduce((sum, some) => sum + some, 0);

  const columns = useOpenColumns();
  const lanes: [string, number][] = board
    ? columns.map((status) => [status, counts?.[status] ?? 0])
    : [["list", total ?? 0]];
  const move = (across: number, down: number) => (): void =>
    destination.set(moved(destination.get() ?? cursor.get(), lanes, across, down));
  const searchBox = useRef<HTMLInputElement>(null);
  const find = (): void => searchBox.current?.select();
  // What is on screen may still be for what was typed before.
  const openFirst = async (): Promise<void> => {
    const [first] = await ask("ListTasks", { ...query, limit: 1 });
    if (first) go({ view: "task", task: first.id });
  };
  const flip = (): void => layoutStore.set(board ? "" : "board");
  const [up, down, left, right] = [move(0, -1), move(0, 1), move(-1, 0), move(1, 0)];
  useShortcuts({
    next_row: down,
    previous_row: up,
    column_left: left,
    column_right: right,
    search_tasks: find,
    list_or_board: flip,
  });
  useCommands("Tasks", [
    {
      label: board ? "Show as a list" : "Show as a board",
      icon: board ? List : Columns3,
      shortcut: "list_or_board",
      onSelect: flip,
    },
  ]);
  useSelectRow(useStore(cursor)?.task);
  useEffect(() => {
    const left = cursor.get();
    cursor.set(null);
    destination.set(left);
  }, []);

  return (
    <>
      <PageHeader title={<span className="truncate">{project ?? "Tasks"}</span>}>
        <SearchInput
          ref={searchBox}
          label="Search tasks"
          value={search}
          onText={(text) => narrow({ search: text })}
          onKeyDown={({ key, currentTarget }) => {
            if (key === "Escape") narrow({ search: "" });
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
      {total === 0 && (search.trim() || assignee) ? (
        <Empty icon={SearchX} title="No task matches" next="Try fewer words, or another filter.">
          <Button onClick={() => narrow({ search: "", assignee: "" })}>Clear the search</Button>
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
    </>
  );
}
