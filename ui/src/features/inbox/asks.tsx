// What is asked of the user, each with the controls that answer it.

import { type ReactNode, useEffect, useEffectEvent } from "react";
import type { Action } from "../../api/action";
import type { Automation, Gate, InboxItem, Notice, NoticeKind, Project } from "../../api/generated";
import { command } from "../../api/host";
import { cache } from "../../api/read";
import { gateDialog, go } from "../../app/route";
import { Button } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { Markdown } from "../../kit/Markdown";
import { Sentence } from "../../kit/Sentence";
import { TypedText } from "../../kit/TypedText";
import { savedText, useStore } from "../../lib/store";
import { GateAction, GateWhy, isShort, outsideNote } from "../gates/Action";
import { answerGate, noteDraft, rescueNote } from "../gates/note";
import { moveToMessage } from "../thread/message";

type Props = { action: Action; held?: boolean };

/** Calls `onSettled` if the component goes because its item is no longer listed, and not because the view changed. */
function useSettling(isItem: (item: InboxItem) => boolean, onSettled: () => void): void {
  const check = useEffectEvent(() => {
    if (cache.getQueryData<InboxItem[]>(["GetInbox", {}])?.some(isItem) === false) onSettled();
  });
  useEffect(() => () => check(), []);
}

export function GateAsk({ gate, action, held }: Props & { gate: Gate }): ReactNode {
  const approve = (): void => action.run(() => answerGate(gate.id, "approve"));
  const note = useStore(noteDraft(gate.id));
  useSettling(
    (item) => item.gate?.id === gate.id,
    () => rescueNote(gate),
  );
  const short = isShort(gate);
  return (
    <>
      <GateAction gate={gate} brief />
      {note.trim() && (
        <div className="inbox-note">
          <p className="field-hint">Your note goes with your answer</p>
          <TypedText text={note} />
        </div>
      )}
      <div className="inbox-line">
        <p className="selectable">
          <GateWhy gate={gate} /> {outsideNote(gate)}{" "}
          <span className="faint">
            {gate.state === "parked" ? `Your answer resumes ${gate.agent}.` : `${gate.agent} is waiting.`}
          </span>
        </p>
        <Button variant={short ? "quiet" : "primary"} onClick={() => gateDialog.set({ gate: gate.id })}>
          Review…
        </Button>
        {short && (
          <>
            <Button onClick={() => gateDialog.set({ gate: gate.id, focus: "note" })}>Deny…</Button>
            <Button variant="primary" held={held} onClick={approve}>
              Approve
            </Button>
          </>
        )}
      </div>
    </>
  );
}

const PROMPTS: Record<NoticeKind, (agent: string) => string> = {
  question: (agent) => `Answer, and ${agent} continues`,
  blocked: (agent) => `${agent} cannot go on. Tell it what to do`,
  notice: (agent) => `Answer if you like. ${agent} did not wait for it`,
};

export function NoticeAsk({ notice, action, held }: Props & { notice: Notice }): ReactNode {
  const draft = savedText(`answer:${notice.id}:${notice.at}`);
  const text = useStore(draft);
  useSettling(
    (item) => item.notice?.id === notice.id,
    () => action.pending || moveToMessage(draft, notice.task),
  );
  const settles = (work: () => Promise<unknown>): void => action.run(() => work().then(() => draft.set("")));
  const answer = (): void => {
    if (text.trim()) settles(() => command("AnswerNotice", { notice: notice.id, text }));
  };
  return (
    <>
      <div className="inbox-question">
        <Markdown text={notice.text} />
      </div>
      <div className="inbox-line">
        <TextBox
          aria-label="Your answer"
          placeholder={PROMPTS[notice.kind](notice.agent)}
          rows={1}
          value={text}
          onText={draft.set}
          onEnter={answer}
        />
        {notice.kind === "notice" && (
          <Button held={held} onClick={() => settles(() => command("DismissNotice", { notice: notice.id }))}>
            {text.trim() ? "Discard and dismiss" : "Dismiss"}
          </Button>
        )}
        <Button variant={text.trim() ? "primary" : "plain"} disabled={!text.trim()} onClick={answer}>
          Answer
        </Button>
      </div>
    </>
  );
}

export function TrustAsk({
  project,
  message,
  action,
  held,
}: Props & { project: Project; message: string }): ReactNode {
  const answer = (value: string) => (): void =>
    action.run(() =>
      command("SetSetting", {
        key: "trust_repo_config",
        value,
        scope: { kind: "project", project: project.name },
      }),
    );
  return (
    <div className="inbox-line">
      <p className="selectable">
        <Sentence text={message} />
      </p>
      <Button held={held} onClick={answer("off")}>
        Keep them off
      </Button>
      <Button held={held} onClick={answer("on")}>
        Trust
      </Button>
    </div>
  );
}

export function AutomationAsk({
  automation: { name, paused, last },
  message,
  action,
  held,
}: Props & { automation: Automation; message: string }): ReactNode {
  const resume = (): void => action.run(() => command("EditAutomation", { automation: name, paused: false }));
  return (
    <div className="inbox-line">
      <p className="selectable">
        <Sentence text={message} />
        {paused && last && (
          <span className="inbox-advice">
            <Sentence text={last.message} />
          </span>
        )}
      </p>
      <Button
        variant={paused ? "quiet" : "plain"}
        onClick={() => go({ view: "automations", automation: name })}
      >
        {paused ? "See the history" : "Open"}
      </Button>
      {paused && (
        <Button held={held} onClick={resume}>
          Resume
        </Button>
      )}
    </div>
  );
}

/** A test that passes takes the item away. */
export function NotifyAsk({
  message,
  onOpen,
  action,
  held,
}: Props & { message: string; onOpen: () => void }): ReactNode {
  const test = (): void => action.run(() => command("TestNotifyCommand", {}));
  return (
    <div className="inbox-line">
      <p className="selectable">
        <Sentence text={message} />
      </p>
      <Button variant="quiet" onClick={onOpen}>
        Open Settings
      </Button>
      <Button held={held} aria-busy={action.pending} onClick={test}>
        Test again
      </Button>
    </div>
  );
}
