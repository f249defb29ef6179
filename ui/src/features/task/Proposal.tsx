import { MessageSquare, Pencil } from "lucide-react";
import type { KeyboardEvent, ReactNode } from "react";
import { useAction } from "../../api/action";
import type { TaskId } from "../../api/generated";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";
import { useLeaving } from "../../kit/Discard";
import { TextBox } from "../../kit/fields";
import { Markdown } from "../../kit/Markdown";
import { ProblemNote } from "../../kit/ProblemNote";
import { useDraft } from "../../lib/draft";
import { useShortcuts } from "../../lib/shortcuts";
import { useSteady } from "../../lib/useSteady";
import "./proposal.css";

/** What the user is writing about a plan. `amends` is the proposal that `amended` started from. */
type Reply = { amended?: string; amends?: string; request?: string };

type Props = { task: TaskId; proposal: string; onAnswered: () => void };

/** An agent's plan, which the user accepts, amends or sends back. */
export function Proposal({ task, proposal, onAnswered }: Props): ReactNode {
  const draft = useDraft<Reply>(`plan:${task}`, {});
  const { amended, amends, request } = draft.value;
  const isAmended = amended !== undefined && amended !== amends;
  const isWriting = amended !== undefined || request !== undefined;
  const action = useAction();
  // A second click on Cancel must not land on Accept, and a plan that has just changed is still unread.
  const held = !useSteady(`${isWriting} ${proposal}`);
  const { leave, question } = useLeaving(
    { dirty: isAmended || !!request?.trim(), clear: draft.clear },
    () => {
      draft.clear();
      action.dismiss();
    },
  );

  const answer = (send: () => Promise<unknown>): void =>
    action.run(async () => {
      await send();
      draft.clear();
      onAnswered();
    });
  const accept = (): void =>
    answer(() => command("AcceptPlan", { task, plan: amended === proposal ? undefined : amended }));
  const sendBack = (): void => {
    if (request?.trim()) answer(() => command("SendMessage", { task, text: request }));
  };
  const ask = (): void => draft.edit({ request: "" });
  useShortcuts({ write_message: !isWriting && ask });
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && amended?.trim()) accept();
    if (event.key !== "Escape") return;
    // It leaves the editor, and not a dialog that the editor is in.
    event.stopPropagation();
    leave();
  };

  return (
    <div className="proposal">
      {amended === undefined ? (
        // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it.
        <section className="proposal-text" aria-label="Proposed plan" tabIndex={0}>
          <Markdown text={proposal} />
        </section>
      ) : (
        <textarea
          className="input mono proposal-editor"
          aria-label="Amended plan"
          // biome-ignore lint/a11y/noAutofocus: the user has just asked to write here.
          autoFocus
          value={amended}
          onChange={({ target }) => draft.edit({ amended: target.value })}
          onKeyDown={onKeyDown}
        />
      )}
      {amended !== undefined && amends !== proposal && (
        <p role="status" data-tone="warning">
          The agent has proposed a new plan since you began to amend this one. Cancel to see it.
        </p>
      )}
      {request !== undefined && (
        <TextBox
          aria-label="What should change"
          placeholder="What should change? The agent answers with a new plan, and still edits nothing."
          rows={3}
          autoFocus
          value={request}
          onText={(text) => draft.edit({ request: text })}
          onEnter={sendBack}
          onKeyDown={onKeyDown}
        />
      )}
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
      <footer>
        <span className="grow faint">{!isWriting && "Nothing is edited until you accept."}</span>
        {isWriting ? (
          <Button key="cancel" onClick={leave}>
            Cancel
          </Button>
        ) : (
          <>
            <Button icon={MessageSquare} onClick={ask}>
              Ask for changes
            </Button>
            <Button icon={Pencil} onClick={() => draft.edit({ amended: proposal, amends: proposal })}>
              Amend
            </Button>
          </>
        )}
        {request !== undefined ? (
          <Button variant="primary" disabled={!request.trim()} aria-busy={action.pending} onClick={sendBack}>
            Send
          </Button>
        ) : (
          <Button
            variant="primary"
            held={held && !isWriting}
            disabled={amended?.trim() === ""}
            aria-busy={action.pending}
            onClick={accept}
          >
            {amended === undefined || amended === proposal ? "Accept and build" : "Build the amended plan"}
          </Button>
        )}
      </footer>
      {question}
    </div>
  );
}
