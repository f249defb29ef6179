import { ListTodo, SearchX } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { ListTasks, TaskId } from "../../api/generated";
import { dialog, go } from "../../app/route";
import { useSelectRow } from "../../app/selection";
import { Button } from "../../kit/Button";
import { Empty, PageHeader } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { SearchInput } from "../../kit/SearchInput";
import { Segmented } from "../../kit/Segmented";
import { useShortcuts } from "../../lib/shortcuts";
import { createStore, useStore } from "../../lib/store";
import { TaskList } from "./TaskList";
import { useTasks } from "./useTasks";

type Shelf = "open" | "review" | "backlog" | "closed" | "archived";

const SHELVES: Record<Shelf, { label: string; filter: ListTasks; empty: string; next: string }> = {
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

// Coming back from a task finds the list as it was left.
const shelfStore = createStore<Shelf>("open");
const searchStore = createStore("");
let lastOpened: TaskId | undefined;

export function TasksPage({ project }: { project: string | undefined }): ReactNode {
  const shelf = useStore(shelfStore);
  const search = useStore(searchStore);
  const { filter, empty, next } = SHELVES[shelf];
  const { tasks, error, loadMore } = useTasks({ ...filter, project, search: search.trim() || undefined });
  const [cursor, setCursor] = useState(lastOpened);
  const searchBox = useRef<HTMLInputElement>(null);

  const open = (task: TaskId): void => {
    lastOpened = task;
    go({ view: "task", task });
  };
  const index = tasks?.findIndex((task) => task.id === cursor) ?? -1;
  useSelectRow(tasks?.[index]?.id);
  const move = (by: number) => (): void => setCursor(tasks?.[Math.max(index + by, 0)]?.id ?? cursor);
  const find = (): void => searchBox.current?.select();
  useShortcuts({ j: move(1), arrowdown: move(1), k: move(-1), arrowup: move(-1), "/": find, "mod+f": find });

  return (
    <>
      <PageHeader title={<span className="truncate">{project ?? "Tasks"}</span>}>
        <Segmented label="Show" value={shelf} options={SHELVES} onChange={shelfStore.set} />
        <SearchInput
          ref={searchBox}
          label="Search tasks"
          value={search}
          onText={(text) => {
            setCursor(undefined);
            searchStore.set(text);
          }}
          onKeyDown={(event) => {
            if (event.key === "Escape") searchStore.set("");
            if (event.key === "Escape" || event.key === "ArrowDown") event.currentTarget.blur();
            if (event.key === "ArrowDown") setCursor(tasks?.[0]?.id);
            if (event.key === "Enter" && tasks?.[0]) open(tasks[0].id);
          }}
        />
      </PageHeader>
      <ProblemNote problem={error} />
      {tasks && tasks.length > 0 && (
        <TaskList
          tasks={tasks}
          cursor={index}
          showProject={!project}
          onOpen={open}
          onCursor={setCursor}
          loadMore={loadMore}
        />
      )}
      {tasks?.length === 0 &&
        (search.trim() ? (
          <Empty icon={SearchX} title="No task matches" next="Try fewer words, or another filter.">
            <Button onClick={() => searchStore.set("")}>Clear the search</Button>
          </Empty>
        ) : (
          <Empty icon={ListTodo} title={empty} next={next}>
            {shelf === "open" && (
              <Button variant="primary" onClick={() => dialog.set("new-task")}>
                New task
              </Button>
            )}
          </Empty>
        ))}
    </>
  );
}
