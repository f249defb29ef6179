import { ShieldAlert, ShieldCheck, ShieldOff } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { SandboxStatus } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Toggle } from "../../kit/fields";
import { type Badge, MarkedLabel } from "../../kit/Mark";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";

function badge({ enabled, problem }: SandboxStatus): Badge {
  if (!enabled) return { label: "Off, so agents can do whatever you can", icon: ShieldOff, tone: "warning" };
  if (problem) return { label: "Cannot work, so tasks wait", icon: ShieldAlert, tone: "danger" };
  return { label: "On, and working", icon: ShieldCheck, tone: "success" };
}

export function SandboxSection(): ReactNode {
  const { data: sandbox, error } = useRead("GetSandbox", {});
  const action = useAction();
  const turn = (on: boolean): void =>
    action.run(() =>
      command("SetSetting", { key: "sandbox", value: on ? "on" : "off", scope: { kind: "global" } }),
    );
  return (
    <Section title="Sandbox" note="It keeps a run from changing files outside its task's folder.">
      <ProblemNote problem={error ?? action.problem} />
      {sandbox && (
        <div className="card">
          <div>
            <div className="card-row">
              <span className="grow">
                <MarkedLabel badge={badge(sandbox)} />
              </span>
              <Toggle label="Use the sandbox" on={sandbox.enabled} onChange={turn} />
            </div>
            {sandbox.problem && (
              <p className="runtime-details muted selectable">
                <span>
                  <Sentence text={`${sandbox.problem.message} ${sandbox.problem.advice}`} />
                </span>
              </p>
            )}
          </div>
        </div>
      )}
    </Section>
  );
}
