import { AlarmClock } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { TaskDetail, TaskStatus } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Field, Input, TextBox } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { type Option, Picker } from "../../kit/Picker";
import { useDraft } from "../../lib/draft";
import { weekdayClock } from "../../lib/format";
import { parseCount } from "../../lib/numbers";
import { useStartTime, WHEN_EXAMPLES } from "../new-task/when";
import { STATUSES } from "../tasks/badges";
import { condition, INTERVAL_EXAMPLES, type Typed } from "./condition";
import "./wakeups.css";

const KINDS: Option<Typed["kind"]>[] = [
  { value: "at", label: "At a time" },
  { value: "every", label: "At an interval" },
  { value: "status", label: "When another task has a status" },
  { value: "sub_tasks", label: "When its sub-tasks have finished" },
  { value: "command", label: "When a command succeeds" },
];

const STATUS_OPTIONS = Object.entries(STATUSES).map(([value, { label }]) => ({
  value: value as TaskStatus,
  label,
}));

type Form = Typed & { times: string; note: string };

const BLANK: Form = {
  kind: "at",
  at: "",
  every: "",
  task: "",
  status: "in_review",
  command: "",
  times: "",
  note: "",
};

export function WakeLater({ task }: { task: TaskDetail }): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      {task.actions.includes("add_wakeup") && (
        <Button variant="quiet" small icon={AlarmClock} onClick={() => setOpen(true)}>
          Wake later…
        </Button>
      )}
      {open && <WakeupDialog task={task} onClose={() => setOpen(false)} />}
    </>
  );
}

function WakeupDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }): ReactNode {
  const draft = useDraft(`wakeup:${task.id}`, BLANK);
  const typed = draft.value;
  const { kind, times, note } = typed;
  const sets =
    <K extends keyof Form>(key: K) =>
    (value: Form[K]): void =>
      draft.edit({ [key]: value });
  const others =
    useRead(
      "ListTasks",
      { statuses: ["backlog", "todo", "in_progress", "in_review", "blocked"] },
      { off: kind !== "status" },
    ).data?.filter(({ id }) => id !== task.id) ?? [];
  const time = useStartTime(typed.at);

  const add = async (): Promise<void> => {
    await command("AddWakeup", {
      task: task.id,
      condition: await condition(typed),
      note,
      times: kind === "at" || !times.trim() ? undefined : parseCount(times, "Times"),
    });
    go({ view: "task", task: task.id });
  };
  return (
    <FormModal
      title={`Wake ${task.id} later`}
      submit="Add wake-up"
      draft={draft}
      onSubmit={add}
      onClose={onClose}
    >
      <p>The agent goes on in the same session. Until then, nothing is spent.</p>
      <div className="wakeup-form">
        <Field label="Wake it">
          {(id) => <Picker id={id} label="Wake it" value={kind} options={KINDS} onChange={sets("kind")} />}
        </Field>
        {kind === "at" && (
          <Field label="Time" hint={time ? weekdayClock(time) : `Like ${WHEN_EXAMPLES}`}>
            {(id) => <Input id={id} value={typed.at} onText={sets("at")} />}
          </Field>
        )}
        {kind === "every" && (
          <Field label="Interval" hint={`Like ${INTERVAL_EXAMPLES}`}>
            {(id) => <Input id={id} value={typed.every} onText={sets("every")} />}
          </Field>
        )}
        {kind === "status" && (
          <div className="field-pair">
            <Field label="Other task">
              {(id) => (
                <Picker
                  id={id}
                  label="Other task"
                  value={typed.task}
                  onChange={sets("task")}
                  options={[
                    { value: "", label: others.length > 0 ? "Choose…" : "No other open task" },
                    ...others.map((other) => ({ value: other.id, label: `${other.id} ${other.title}` })),
                  ]}
                />
              )}
            </Field>
            <Field label="Its status">
              {(id) => (
                <Picker
                  id={id}
                  label="Its status"
                  value={typed.status}
                  options={STATUS_OPTIONS}
                  onChange={sets("status")}
                />
              )}
            </Field>
          </div>
        )}
        {kind === "command" && (
          <Field label="Command" hint="Tried in the task’s folder until it exits with 0.">
            {(id) => (
              <Input
                id={id}
                mono
                placeholder="test -f done.txt"
                value={typed.command}
                onText={sets("command")}
              />
            )}
          </Field>
        )}
        {kind !== "at" && (
          <Field label="How many times" hint="Up to 20. It expires after 7 days.">
            {(id) => (
              <Input id={id} inputMode="numeric" placeholder="1" value={times} onText={sets("times")} />
            )}
          </Field>
        )}
        <Field label="Note">
          {(id) => (
            <TextBox
              id={id}
              rows={2}
              placeholder="What the agent is told when it wakes"
              value={note}
              onText={sets("note")}
            />
          )}
        </Field>
      </div>
    </FormModal>
  );
}
