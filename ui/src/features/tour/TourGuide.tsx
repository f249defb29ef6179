import { GraduationCap } from "lucide-react";
import type { ReactNode } from "react";
import type { Run, Task } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { attempt } from "../../app/Toast";
import { Button } from "../../kit/Button";
import { STEPS, stepOf } from "./step";
import "./tour.css";

export function TourGuide({
  task,
  runs,
  onChanges,
}: {
  task: Task;
  runs: Run[];
  onChanges: boolean;
}): ReactNode {
  const asked = useRead("GetHistory", { task: task.id }).data?.some(({ kind }) => kind === "gate") ?? false;
  const { index, title, text } = stepOf(task, runs, asked, onChanges);
  const over = index === STEPS.length;
  const leave = (): void =>
    attempt(() => command("DeleteTask", { task: task.id }).then(() => go({ view: "tasks" })));
  return (
    <section className="tour" aria-label="Tour" data-step={STEPS[index] ?? "Over"}>
      <GraduationCap data-tone="accent" />
      <p className="grow" role="status">
        <span className="strong">{title}</span> <span className="muted">{text}</span>
      </p>
      <ol aria-label="Steps">
        {STEPS.map((name, at) => (
          <li
            key={name}
            title={name}
            aria-label={name}
            aria-current={at === index ? "step" : undefined}
            data-reached={at <= index}
          />
        ))}
      </ol>
      <Button
        variant={over ? "primary" : "quiet"}
        small={!over}
        title="Removes the practice task"
        onClick={leave}
      >
        {over ? "Finish the tour" : "Leave the tour"}
      </Button>
    </section>
  );
}
