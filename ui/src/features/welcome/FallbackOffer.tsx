import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { Runtime } from "../../api/generated";
import { command } from "../../api/host";
import { Toggle } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";
import { useAgents } from "../tasks/pickers";

/** Pairs the first two agents whose CLIs can work. */
export function FallbackOffer({ runtimes }: { runtimes: Runtime[] }): ReactNode {
  const agents = useAgents();
  const action = useAction();
  const [one, other] = runtimes
    .filter(({ online, problem }) => online && !problem)
    .flatMap(({ name }) => agents.find(({ runtime }) => runtime === name) ?? []);
  if (!one || !other) return null;
  const pair = async (on: boolean): Promise<void> => {
    await command("EditAgent", { agent: one.name, fallback: on ? other.name : "" });
    await command("EditAgent", { agent: other.name, fallback: on ? one.name : "" });
  };
  return (
    <>
      <div className="row muted">
        <Toggle
          label="Each other’s fallback"
          on={one.fallback === other.name && other.fallback === one.name}
          onChange={(on) => action.run(() => pair(on))}
        />
        When {one.name} or {other.name} hits a usage limit, let the other take over
      </div>
      <ProblemNote problem={action.problem} />
    </>
  );
}
