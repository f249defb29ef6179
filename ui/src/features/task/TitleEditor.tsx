import type { ReactNode } from "react";
import type { Action } from "../../api/action";
import type { Task } from "../../api/generated";
import { command } from "../../api/host";
import { cache } from "../../api/read";
import { useLeaving } from "../../kit/Discard";
import { Input } from "../../kit/fields";
import { useTextDraft } from "../../lib/draft";

/** Saves on Enter or on leaving. A title that is refused stays in the field, and Esc asks before it drops one. */
export function TitleEditor({ task, action }: { task: Task; action: Action }): ReactNode {
  const draft = useTextDraft(`title:${task.id}`, task.title);
  const { leave, question } = useLeaving(draft, action.dismiss);
  const save = (field: HTMLInputElement): void => {
    const title = draft.value;
    // The question takes the focus, which is no reason to save.
    if (!draft.dirty || question) return;
    action.run(async () => {
      await command("EditTask", { task: task.id, title });
      await cache.invalidateQueries({ queryKey: ["GetTask", { task: task.id }] });
      if (field.value === title) draft.clear();
    });
  };
  return (
    <>
      <Input
        className="task-title"
        aria-label="Title"
        title={task.title}
        data-unsaved={draft.dirty}
        value={draft.value}
        onText={draft.set}
        onBlur={({ currentTarget }) => save(currentTarget)}
        onKeyDown={({ key, currentTarget, nativeEvent }) => {
          if (key === "Enter" && !nativeEvent.isComposing) save(currentTarget);
          if (key !== "Escape") return;
          if (draft.dirty) leave();
          else currentTarget.blur();
        }}
      />
      {question}
    </>
  );
}
