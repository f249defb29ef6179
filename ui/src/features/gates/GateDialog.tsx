import { type ReactNode, useEffect, useRef } from "react";
import { useAction } from "../../api/action";
import type { ActionKind, Gate } from "../../api/generated";
import { useRead } from "../../api/read";
import { type GateRequest, gateDialog } from "../../app/route";
import { Button } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { Ago } from "../../kit/figures";
import { Modal } from "../../kit/Modal";
import { ProblemNote } from "../../kit/ProblemNote";
import { useStore } from "../../lib/store";
import { useSteady } from "../../lib/useSteady";
import { GateAction, GateWhy, outsideNote } from "./Action";
import { type Answer, answerGate, noteDraft, rescueNote } from "./note";
import { reveal } from "./reveal";

const WANTS: Record<ActionKind, string> = {
  command: "wants to run a command",
  edit: "wants to change a file",
  read: "wants to read",
  fetch: "wants to fetch a page",
  tool: "wants to use a tool",
  request: "asks for your approval",
};

const close = (): void => gateDialog.set(null);

/** It opens only when the user asks for it, and closes once the gate is settled, by whoever. */
export function GateDialog({ gate: id, focus }: GateRequest): ReactNode {
  const { data: gate, error } = useRead("GetGate", { gate: id });
  const settled = gate && gate.state !== "open" && gate.state !== "parked";
  useEffect(() => {
    if (!settled) return;
    rescueNote(gate);
    close();
  }, [settled, gate]);
  if (error) {
    return (
      <Modal title="This gate cannot be shown" onClose={close}>
        <div className="modal-body">
          <ProblemNote problem={error} />
        </div>
      </Modal>
    );
  }
  return gate && !settled && <Decision gate={gate} focus={focus} />;
}

function Decision({ gate, focus }: { gate: Gate; focus: GateRequest["focus"] }): ReactNode {
  const draft = noteDraft(gate.id);
  const note = useStore(draft);
  const action = useAction();
  const steady = useSteady(gate.id);
  const form = useRef<HTMLDivElement>(null);
  const answer = (given: Answer) => (): void => action.run(() => answerGate(gate.id, given));
  const hasNote = note.trim() !== "";
  const lines = gate.action.trimEnd().split("\n").length;

  // Unless the user chose Approve or Deny, no control has the focus: they may still be typing elsewhere.
  const first = (): HTMLElement | null =>
    form.current?.querySelector(`[data-focus=${focus}]`) ?? form.current;
  return (
    <Modal title={`${gate.agent} ${WANTS[gate.kind]}`} wide sticky onClose={close} initialFocus={first}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it only drops the repeats of a held key. */}
      <div
        className="modal-form gate"
        ref={form}
        tabIndex={-1}
        onKeyDown={(event) =>
          event.repeat && event.target instanceof HTMLButtonElement && event.preventDefault()
        }
      >
        <div className="modal-body">
          <GateAction gate={gate} />
          <dl className="gate-facts selectable">
            {lines > 1 && <Fact name="Length">{lines.toLocaleString()} lines</Fact>}
            <Fact name="Why">
              <GateWhy gate={gate} />
            </Fact>
            <Fact name="Folder">
              <code>{reveal(gate.folder)}</code>
            </Fact>
            {gate.outside_sandbox && <Fact name="Sandbox">{outsideNote(gate)}</Fact>}
            <Fact name="Task">
              {gate.task} · {gate.task_title}
            </Fact>
            <Fact name="Asked">
              <Ago time={gate.opened_at} />
              {gate.state === "parked" && ". Its run has ended, and your answer resumes it."}
            </Fact>
            {gate.always.length > 0 && (
              <Fact name="Always">
                Would allow{" "}
                {gate.always.map((rule) => (
                  <code key={rule} className="quoted">
                    {reveal(rule)}
                  </code>
                ))}{" "}
                in {gate.project}
              </Fact>
            )}
          </dl>
          <TextBox
            aria-label="Note"
            data-focus="note"
            placeholder={
              focus === "note"
                ? `Tell ${gate.agent} what to do instead. Enter denies.`
                : `A note for ${gate.agent}, which goes with your answer`
            }
            rows={2}
            value={note}
            onText={draft.set}
            // Enter answers only if the user has already chosen Deny.
            onEnter={focus === "note" ? () => steady && answer("deny")() : undefined}
          />
        </div>
        <ProblemNote problem={action.problem} />
        <footer>
          <Button held={!steady} onClick={answer("deny")}>
            {hasNote ? "Deny with this note" : "Deny"}
          </Button>
          <span className="grow" />
          {gate.always.length > 0 && (
            <Button held={!steady} onClick={answer("always")}>
              Always allow here
            </Button>
          )}
          <Button variant="primary" data-focus="approve" held={!steady} onClick={answer("approve")}>
            {hasNote ? "Approve once with this note" : "Approve once"}
          </Button>
        </footer>
      </div>
    </Modal>
  );
}

function Fact({ name, children }: { name: string; children: ReactNode }): ReactNode {
  return (
    <>
      <dt>{name}</dt>
      <dd>{children}</dd>
    </>
  );
}
