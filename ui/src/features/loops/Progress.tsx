import { Circle, CircleCheck, CircleX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Evidence, PlanItem, TaskDetail } from "../../api/generated";
import { go } from "../../app/route";
import { Ago } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { SETTINGS } from "../settings/names";
import { activityBadge, OUTDATED } from "../tasks/badges";
import "./loops.css";

const EVIDENCE_SHOWN = 4;

export function Caps({ task }: { task: TaskDetail }): ReactNode {
  const caps = task.caps.filter(({ key, used }) => key !== "max_accept_checks" || used > 0);
  return caps.map((cap) => (
    <div key={cap.key} className="cap" data-tone={cap.near ? "warning" : "accent"}>
      <span className="marked">
        {cap.near && <TriangleAlert aria-label="Nearly reached" />}
        {SETTINGS[cap.key].name}
      </span>
      <span className="figure">{cap.words}</span>
      <progress aria-label={SETTINGS[cap.key].name} value={cap.used} max={cap.limit} />
      {cap.note && <p>{cap.note}</p>}
    </div>
  ));
}

export function Checklist({ plan }: { plan: PlanItem[] }): ReactNode {
  const current = plan.findIndex((item) => !item.done);
  return (
    plan.length > 0 && (
      <div className="card checklist">
        <Group title={`Checklist, ${plan.filter((item) => item.done).length} of ${plan.length} done`}>
          {plan.map((item, index) => (
            // biome-ignore lint/suspicious/noArrayIndexKey: items have no identity, and the list is replaced whole
            <li key={index} aria-current={index === current ? "step" : undefined}>
              {item.done ? <CircleCheck data-tone="success" aria-label="Done" /> : <Circle />}
              <span className="selectable">{item.text}</span>
            </li>
          ))}
        </Group>
      </div>
    )
  );
}

/** The sub-tasks and the evidence, for those that the task has. */
export function Progress({ task: { id, batch, sub_tasks, evidence } }: { task: TaskDetail }): ReactNode {
  return (
    <>
      <Group title={batch ? "Items" : "Sub-tasks"}>
        {sub_tasks.map((task) => (
          <li key={task.id} title={task.activity.message}>
            <Mark badge={activityBadge(task)} />
            <button type="button" onClick={() => go({ view: "task", task: task.id })}>
              {task.id} {task.title}
            </button>
          </li>
        ))}
      </Group>
      <Group title="Evidence">
        {evidence.slice(-EVIDENCE_SHOWN).map((one) => (
          <li key={`${one.run}/${one.kind}/${one.at}`}>
            {one.outdated ? (
              <Mark badge={OUTDATED} />
            ) : one.passed ? (
              <CircleCheck data-tone="success" />
            ) : (
              <CircleX data-tone="danger" />
            )}
            <button type="button" title={one.by} onClick={() => go({ view: "task", task: id, run: one.run })}>
              {verdict(one)}
            </button>
            <Ago time={one.at} />
          </li>
        ))}
      </Group>
    </>
  );
}

function verdict({ kind, by, passed, outdated }: Evidence): string {
  const result = passed ? "passed" : "failed";
  return `${kind === "check" ? "Check" : `Audit by ${by}`} ${outdated ? "outdated" : result}`;
}

function Group({ title, children }: { title: string; children: ReactNode[] }): ReactNode {
  if (children.length === 0) return null;
  return (
    <>
      <h2>{title}</h2>
      <ul className="progress-list">{children}</ul>
    </>
  );
}
