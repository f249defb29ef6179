import { ArrowUp } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { flushSync } from "react-dom";
import { useAction } from "../../api/action";
import type { TaskDetail, Timing } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { IconButton } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";
import { useDraft } from "../../lib/draft";
import { ariaKeys, useShortcuts } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { AttachButton, DraftFiles } from "../attachments/Attachments";
import { useFileDraft } from "../attachments/draft";
import { isWorking } from "../runs/badges";
import { useAgents } from "../tasks/pickers";
import { type Completion, completions } from "./mention";
import { COMPOSER_ID, focusComposer, focusComposerIfAwaited, messageDraft } from "./message";
import { Recipients } from "./Recipients";
import { TimingPicker } from "./TimingPicker";

export function Composer({ task, onSend }: { task: TaskDetail; onSend: () => void }): ReactNode {
  const draft = messageDraft(task.id);
  const text = useStore(draft);
  const working = useRead("ListRuns", { task: task.id }).data?.some(isWorking);
  const attached = useFileDraft(task.id);
  const options = useDraft<{ timing: Timing }>(`message:${task.id}`, { timing: "now" });
  // While nothing works, the choice is neither shown nor sent.
  const timing = working ? options.value.timing : "now";
  const ready = (text.trim() !== "" || attached.files.length > 0) && !attached.busy;
  const action = useAction();
  const [caret, setCaret] = useState(text.length);
  const complete = (offer: Completion): void => {
    flushSync(() => draft.set(offer.text));
    focusComposer();
    (document.activeElement as HTMLTextAreaElement).setSelectionRange(offer.caret, offer.caret);
    setCaret(offer.caret);
  };
  useEffect(focusComposerIfAwaited, []);
  const offers = completions(
    text,
    Math.min(caret, text.length),
    useAgents().map(({ name }) => name),
  );
  useShortcuts({ write_message: focusComposer });

  const send = (): void => {
    if (!ready) return;
    onSend();
    action.run(async () => {
      await command("SendMessage", { task: task.id, text, timing, attachments: attached.files });
      attached.remove(attached.files);
      options.clear();
      // What was typed while the message was on its way is the start of the next one.
      if (draft.get().startsWith(text)) draft.set(draft.get().slice(text.length));
    });
  };

  return (
    <div className="composer task-column">
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
      <ProblemNote problem={attached.problem} onDismiss={attached.dismiss} />
      <DraftFiles of={attached} />
      <div className="composer-box">
        <TextBox
          id={COMPOSER_ID}
          className="grow"
          aria-label="Message"
          aria-keyshortcuts={ariaKeys("write_message")}
          placeholder={task.assignee ? `Message ${task.assignee}…` : "Write a message…"}
          rows={1}
          autoFocus={task.kind === "chat"}
          value={text}
          onText={draft.set}
          onEnter={send}
          onInput={({ currentTarget }) => setCaret(currentTarget.selectionEnd)}
          onSelect={({ currentTarget }) => setCaret(currentTarget.selectionEnd)}
          onPaste={attached.onPaste}
          onKeyDown={(event) => {
            if (event.key === "Escape") event.currentTarget.blur();
            if (event.key !== "Tab" || event.shiftKey || !offers[0]) return;
            event.preventDefault();
            complete(offers[0]);
          }}
        />
        {working && (
          <TimingPicker
            value={timing}
            steerable={task.steerable}
            onChange={(chosen) => options.edit({ timing: chosen })}
          />
        )}
        <AttachButton to={attached} />
        <IconButton
          icon={ArrowUp}
          label="Send"
          title="Send (Enter)"
          variant={ready ? "primary" : "quiet"}
          disabled={!ready}
          onClick={send}
        />
      </div>
      <Recipients task={task} text={text} offers={offers} onPick={complete} />
    </div>
  );
}
