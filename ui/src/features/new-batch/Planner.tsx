import { X } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import type { Action } from "../../api/action";
import type { AddTask, TaskId } from "../../api/generated";
import { command, query } from "../../api/host";
import { invalid } from "../../api/problem";
import { useRead } from "../../api/read";
import { dialog, go } from "../../app/route";
import { Button, IconButton } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { Mark } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { activityBadge } from "../tasks/badges";
import { edit, takeList } from "./draft";

type Props = { goal: string; task: TaskId | undefined; ask: AddTask; action: Action };

/** Has an agent draft the list. Its task goes on while the dialog is closed. */
export function Planner({ goal, task, ask, action }: Props): ReactNode {
  if (task) return <Drafting task={task} action={action} />;
  const plan = (): void =>
    action.run(async () => edit({ planner: (await command("PlanBatch", { goal, ask })).id }));
  return (
    <div className="planner row">
      <TextBox
        aria-label="Goal"
        autoFocus
        rows={1}
        placeholder="What should the list achieve? An agent reads the project, and changes nothing."
        value={goal}
        onText={(text) => edit({ goal: text })}
        onEnter={plan}
      />
      <Button disabled={!goal.trim()} onClick={plan}>
        Draft
      </Button>
      <IconButton icon={X} label="Do not draft" onClick={() => edit({ goal: undefined })} />
    </div>
  );
}

async function takeDraft(task: TaskId): Promise<void> {
  const { result } = await query("GetReport", { task });
  edit({ planner: undefined });
  if (!result) throw invalid(`${task} has finished without a list.`, "Draft again, or write the list.");
  // Its answer is here now, so it need not wait in Needs you. If this fails, it only does.
  command("EditTask", { task, status: "done" }).catch(() => {});
  await takeList(result);
}

function Drafting({ task, action }: { task: TaskId; action: Action }): ReactNode {
  const { data, error } = useRead("FindTask", { task });
  const isComplete = data?.activity.state === "completed";
  const take = useEffectEvent(() => action.run(() => takeDraft(task)));
  const mayTake = isComplete && !action.pending && !action.problem;
  useEffect(() => {
    if (mayTake) take();
  }, [mayTake]);
  const open = (): void => {
    dialog.set(null);
    go({ view: "task", task });
  };
  const cancel = async (): Promise<void> => {
    if (data?.actions.includes("stop")) await command("StopTask", { task });
    edit({ planner: undefined });
  };
  return (
    <div className="planner row">
      {data && <Mark badge={activityBadge(data)} />}
      <div className="grow muted" role="status">
        {data && <Sentence text={`Drafting the list. ${data.activity.message}`} />}
        <ProblemNote problem={error} />
      </div>
      {isComplete && action.problem && (
        <Button onClick={() => action.run(() => takeDraft(task))}>Use the draft</Button>
      )}
      <Button variant="quiet" onClick={open}>
        Open {task}
      </Button>
      <Button onClick={() => action.run(cancel)}>Stop drafting</Button>
    </div>
  );
}
