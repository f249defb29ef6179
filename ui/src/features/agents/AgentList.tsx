import { Archive, ArchiveRestore, Bot, Plus, Star } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { Agent, Runtime } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { dialog } from "../../app/route";
import { ActionMenu } from "../../kit/ActionMenu";
import { Avatar } from "../../kit/Avatar";
import { Button } from "../../kit/Button";
import { MarkedLabel } from "../../kit/Mark";
import { Empty, Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { AgentDialog } from "./AgentDialog";
import { health } from "./health";
import { RemoveDialog } from "./RemoveDialog";

export function AgentList(): ReactNode {
  const { data: agents, error } = useRead("ListAgents", {});
  const runtimes = useRead("ListRuntimes", {}).data ?? [];
  const [showArchived, setShowArchived] = useState(false);
  const action = useAction();
  const archived = agents?.filter((agent) => agent.archived) ?? [];
  const listed = agents?.filter((agent) => !agent.archived).concat(showArchived ? archived : []);
  const anyOnline = runtimes.some((runtime) => runtime.online);
  return (
    <Section
      title="Agents"
      note="An agent is a runtime with a name, and optionally a model, a reasoning effort and instructions."
      actions={
        <Button variant="primary" icon={Plus} onClick={() => dialog.set("new-agent")}>
          New agent
        </Button>
      }
    >
      <ProblemNote problem={error ?? action.problem} />
      {listed?.length === 0 ? (
        <div className="card">
          <Empty
            icon={Bot}
            title="No agents yet"
            next={
              anyOnline ? "Make one for each CLI that was found." : "Install one of the CLIs below first."
            }
          >
            {anyOnline && (
              <Button onClick={() => action.run(() => command("AddDefaultAgents", {}))}>
                Add default agents
              </Button>
            )}
          </Empty>
        </div>
      ) : (
        <ul className="card">
          {listed?.map((agent) => (
            <AgentRow key={agent.name} agent={agent} runtimes={runtimes} />
          ))}
        </ul>
      )}
      {archived.length > 0 && (
        <div>
          <Button variant="quiet" small onClick={() => setShowArchived(!showArchived)}>
            {showArchived ? "Hide" : "Show"} {count(archived.length, "archived agent")}
          </Button>
        </div>
      )}
    </Section>
  );
}

function AgentRow({ agent, runtimes }: { agent: Agent; runtimes: Runtime[] }): ReactNode {
  const [open, setOpen] = useState<"edit" | "archive" | null>(null);
  const action = useAction();
  const { name } = agent;
  const runtime = runtimes.find((candidate) => candidate.name === agent.runtime);
  const badge = runtime && health(runtime);
  const facts = [
    runtime?.title ?? agent.runtime,
    agent.model ?? "default model",
    agent.effort && `${agent.effort} effort`,
    agent.skills.length > 0 && count(agent.skills.length, "skill"),
    agent.fallback && `falls back to ${agent.fallback}`,
    agent.max_concurrent_runs && `${count(agent.max_concurrent_runs, "run")} at a time`,
  ];
  const makeDefault = (): void =>
    action.run(() => command("SetSetting", { key: "default_agent", value: name, scope: { kind: "global" } }));
  const restore = (): Promise<Agent> => command("EditAgent", { agent: name, archived: false });
  return (
    <li aria-label={name} data-row={`agent:${name}`}>
      <div className="card-row">
        <Avatar of="agent" />
        <div className="grow">
          <div className="row">
            <span className="strong truncate">{name}</span>
            {agent.is_default && <span className="tag">Default</span>}
            {agent.archived && <span className="tag">Archived</span>}
          </div>
          <p className="agents-facts truncate">{facts.filter(Boolean).join(" · ")}</p>
        </div>
        {badge && !runtime.probing && badge.tone !== "success" && <MarkedLabel badge={badge} />}
        {agent.archived ? (
          <Button icon={ArchiveRestore} onClick={() => action.run(restore)}>
            Restore
          </Button>
        ) : (
          <>
            <Button onClick={() => setOpen("edit")}>Edit</Button>
            <ActionMenu
              label={`More for agent ${name}`}
              entries={[
                !agent.is_default && { label: "Make default", icon: Star, onSelect: makeDefault },
                { label: "Archive…", icon: Archive, onSelect: () => setOpen("archive") },
              ]}
            />
          </>
        )}
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
      {open === "edit" && <AgentDialog agent={agent} runtimes={runtimes} onClose={() => setOpen(null)} />}
      {open === "archive" && (
        <RemoveDialog
          of={{ kind: "agent", name }}
          title={`Archive ${name}?`}
          submit="Archive agent"
          onSubmit={(replacement) => command("EditAgent", { agent: name, archived: true, replacement })}
          onClose={() => setOpen(null)}
        >
          <p>Its active runs are cancelled. Its spend stays in the usage totals, and you can restore it.</p>
        </RemoveDialog>
      )}
    </li>
  );
}
