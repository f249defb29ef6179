import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { TaskId } from "../../api/generated";
import { Field, TextBox } from "../../kit/fields";
import { typedMessage } from "./typed";

type Message = { value: string; suggested: string; onText: (text: string) => void };

/** The message for a task's commit: the one that the user has typed, now or earlier, or else the `suggested` one. */
export function useCommitMessage(task: TaskId, suggested: string): Message {
  const [value, setValue] = useState(typedMessage(task).get() || suggested);
  const onText = (text: string): void => {
    setValue(text);
    typedMessage(task).set(text === suggested ? "" : text);
  };
  return { value, suggested, onText };
}

/** Enter alone starts a new line, as a commit message has a body. */
export function submitByKey(event: KeyboardEvent<HTMLElement>): void {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  event.stopPropagation();
  event.currentTarget.closest("form")?.requestSubmit();
}

export function CommitMessage({ value, suggested, onText }: Message): ReactNode {
  return (
    <Field label="Commit message">
      {(id) => (
        <>
          <TextBox id={id} rows={3} value={value} onText={onText} onKeyDown={submitByKey} />
          {value !== suggested && <KeptHint onReset={() => onText(suggested)} />}
        </>
      )}
    </Field>
  );
}

/** Says that closing the dialog loses nothing, and offers the way back to Drover's text. */
export function KeptHint({ onReset }: { onReset: () => void }): ReactNode {
  return (
    <p className="field-hint">
      Your text is kept if you close this.{" "}
      <button type="button" className="link" onClick={onReset}>
        Use the suggested text
      </button>
    </p>
  );
}
