import { CornerDownRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskId, TaskStatus } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { Choices, MultiPicker } from "../../kit/MultiPicker";
import { useNamedTask } from "./useNamedTask";

const OPEN: TaskStatus[] = ["backlog", "todo", "in_progress", "in_review", "blocked"];
const TASKS_SHOWN = 30;

type Props = {
  value: TaskId[];
  onChange: (after: TaskId[]) => void;
  /** The task that is to wait, if it exists yet. */
  task?: TaskId;
};

/** Chooses the tasks that must land before this one starts. */
export function AfterPicker(props: Props): ReactNode {
  const trigger = (
    <Button variant="quiet" small icon={CornerDownRight} title="The tasks that must land before it starts">
      <span className="picker-value truncate">
        {props.value.length > 0 ? `After ${props.value.join(", ")}` : "After…"}
      </span>
    </Button>
  );
  return (
    <MultiPicker label="It starts after" trigger={trigger}>
      <Tasks {...props} />
    </MultiPicker>
  );
}

function Tasks({ value, onChange, task }: Props): ReactNode {
  const [search, setSearch] = useState("");
  // Those that it already comes after are listed first, even if they are closed, so that they can be taken off.
  const [first] = useState(value);
  const words = search.trim() || undefined;
  const query = { search: words, statuses: words ? undefined : OPEN, limit: TASKS_SHOWN };
  const found = useRead("ListTasks", query, { keep: true, brief: true }).data ?? [];
  const titles = new Map(found.map(({ id, title }) => [id, title]));
  const named = useNamedTask(words ?? "");
  const ids = new Set([...(named ? [named.task] : []), ...(words ? [] : first), ...titles.keys()]);
  return (
    <>
      <Choices
        placeholder="Search tasks"
        search={search}
        onSearch={setSearch}
        options={[...ids]
          .filter((id) => id !== task)
          .map((id) => ({ value: id, name: id, title: titles.get(id) ?? <Title task={id} /> }))}
        chosen={value}
        onChange={onChange}
      />
      {found.length === TASKS_SHOWN && (
        <p className="faint">Only the newest {TASKS_SHOWN} are listed. Search for others.</p>
      )}
    </>
  );
}

function Title({ task }: { task: TaskId }): ReactNode {
  return useRead("FindTask", { task }).data?.title;
}
