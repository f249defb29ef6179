import { MessageSquare, X } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { TaskDetail } from "../../api/generated";
import { command } from "../../api/host";
import { Button, IconButton } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { hint, useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { Composer } from "../thread/Composer";
import { COMPOSER_ID, focusComposer, messageDraft } from "../thread/message";
import { anchorKey, isWritten, removeDrafts, startDraft, useDrafts } from "./drafts";
import { workOnScreen } from "./scope";

type Props = { task: TaskDetail; onSend: () => void };

/** The composer, which takes the unsent comments along once there are any. */
export function CommentsBar(props: Props): ReactNode {
  return useDrafts(props.task.id).some(isWritten) ? <Unsent {...props} /> : <Composer {...props} />;
}

function Unsent({ task, onSend }: Props): ReactNode {
  const comments = useDrafts(task.id).filter(isWritten);
  const draft = messageDraft(task.id);
  const note = useStore(draft);
  const action = useAction();
  const send = (): void =>
    action.run(async () => {
      await command("SendComments", {
        task: task.id,
        comments,
        note: note.trim() ? note : undefined,
        reviewed: workOnScreen.get(),
      });
      if (draft.get().startsWith(note)) draft.set(draft.get().slice(note.length));
      removeDrafts(task.id, comments);
      onSend();
    });
  useShortcuts({ write_message: focusComposer, send_comments: send });
  return (
    <div className="unsent">
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
      <ul aria-label="Unsent comments">
        {comments.map((comment) => (
          <li key={anchorKey(comment)} className="row">
            <MessageSquare className="faint" />
            <button
              type="button"
              className="link mono truncate"
              title={`Edit it in ${comment.path}`}
              onClick={() => startDraft(task.id, comment)}
            >
              {comment.path.split("/").at(-1)}
              {comment.line && `:${comment.line}`}
            </button>
            <span className="grow truncate">{comment.text}</span>
            <IconButton
              icon={X}
              small
              label="Delete the comment"
              onClick={() => removeDrafts(task.id, [comment])}
            />
          </li>
        ))}
      </ul>
      <div className="unsent-note">
        <TextBox
          id={COMPOSER_ID}
          aria-label="Message"
          placeholder="Add a note about the whole, if you like…"
          rows={1}
          value={note}
          onText={draft.set}
          onEnter={send}
          onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        />
        <Button
          variant="primary"
          title={hint("Send to the agent", "send_comments")}
          aria-busy={action.pending}
          onClick={send}
        >
          Send {count(comments.length, "comment")}
        </Button>
      </div>
    </div>
  );
}
