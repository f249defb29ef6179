import { Pencil } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskDetail } from "../../api/generated";
import { command } from "../../api/host";
import { Button, IconButton } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { TypedText } from "../../kit/TypedText";
import { useTextDraft } from "../../lib/draft";
import { Attachments } from "../attachments/Attachments";
import { numbered } from "../github/badges";
import { PostFrame } from "./posts";

/** The task's own text, which opens the thread. */
export function Brief({ task, sought }: { task: TaskDetail; sought: boolean }): ReactNode {
  const text = task.body || task.title;
  const draft = useTextDraft(`description:${task.id}`, text);
  const [editing, setEditing] = useState(false);
  const edit = (): void => setEditing(true);
  // An issue's words must not pass for the user's.
  const source = task.automation ?? (task.issue && numbered("From issue", task.issue));
  return (
    <PostFrame
      id="instruction"
      sought={sought}
      author={source ? "drover" : "user"}
      name={source ?? "You"}
      at={task.created_at}
      aside={
        <>
          {draft.dirty && !editing && (
            <Button small onClick={edit}>
              Continue your unsaved edit
            </Button>
          )}
          <IconButton icon={Pencil} label="Edit the description" small onClick={edit} />
        </>
      }
    >
      <TypedText text={text} />
      <Attachments files={task.attachments} />
      {editing && (
        <FormModal
          title="Edit the description"
          submit="Save"
          wide
          draft={{ ...draft, keepable: true }}
          onClose={() => setEditing(false)}
          onSubmit={() => command("EditTask", { task: task.id, body: draft.value })}
        >
          <TextBox aria-label="Description" rows={8} value={draft.value} onText={draft.set} />
        </FormModal>
      )}
    </PostFrame>
  );
}
