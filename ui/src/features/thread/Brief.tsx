import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskDetail } from "../../api/generated";
import { command } from "../../api/host";
import { IconButton } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { Markdown } from "../../kit/Markdown";
import { FormModal } from "../../kit/Modal";
import { Attachments } from "../attachments/Attachments";
import { PostFrame } from "./posts";

/** The task's own text, which opens the thread. */
export function Brief({ task }: { task: TaskDetail }): ReactNode {
  const [edit, setEdit] = useState<string | null>(null);
  return (
    <PostFrame
      author={task.automation ? "drover" : "user"}
      name={task.automation ?? "You"}
      at={task.created_at}
      aside={
        <IconButton icon={Pencil} label="Edit the description" small onClick={() => setEdit(task.body)} />
      }
    >
      {task.body ? <Markdown text={task.body} /> : <p className="long-text selectable">{task.title}</p>}
      <Attachments files={task.attachments} />
      {edit !== null && (
        <FormModal
          title="Edit the description"
          submit="Save"
          wide
          onClose={() => setEdit(null)}
          onSubmit={() => command("EditTask", { task: task.id, body: edit })}
        >
          <TextBox aria-label="Description" rows={8} value={edit} onText={setEdit} />
        </FormModal>
      )}
    </PostFrame>
  );
}
