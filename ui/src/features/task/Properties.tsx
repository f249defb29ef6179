import { Cpu, Folder, Repeat } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { EditTask, TaskDetail } from "../../api/generated";
import { command } from "../../api/host";
import { InPlaceInput } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";
import { AssigneePicker, assignee, PriorityPicker, StatusPicker } from "../tasks/pickers";

export function Properties({ task }: { task: TaskDetail }): ReactNode {
  const action = useAction();
  const edit = (change: Omit<EditTask, "task">, saved?: () => void): void =>
    action.run(() => command("EditTask", { task: task.id, ...change }).then(saved));
  return (
    <div>
      <InPlaceInput
        className="task-title"
        aria-label="Title"
        title={task.title}
        value={task.title}
        onSave={(title, saved) => edit({ title }, saved)}
      />
      <div className="task-properties">
        <StatusPicker value={task.status} onChange={(status) => edit({ status })} />
        <AssigneePicker value={task.assignee} onChange={(name) => edit({ assignee: assignee(name) })} />
        <PriorityPicker value={task.priority} onChange={(priority) => edit({ priority })} />
        <span className="task-folder marked" title={task.folder ?? undefined}>
          <Folder />
          <span className="truncate">{task.project ?? "Scratch folder"}</span>
        </span>
        {task.until_done && (
          <span className="task-folder marked">
            <Repeat />
            Until done{task.iteration > 0 && `, turn ${task.iteration}`}
          </span>
        )}
        <span className="chip-input">
          <Cpu />
          <InPlaceInput
            aria-label="Model"
            title="Model"
            placeholder="Agent’s model"
            value={task.model ?? ""}
            onSave={(model, saved) => edit({ model }, saved)}
          />
        </span>
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </div>
  );
}
