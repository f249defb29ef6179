import { Bot, Folder, FolderX, UserRoundX, Users } from "lucide-react";
import type { ReactNode } from "react";
import type { Agent, Assignee, Place, Priority, Project, TaskStatus } from "../../api/generated";
import { useRead } from "../../api/read";
import { type Badge, Mark } from "../../kit/Mark";
import { type Option, Picker } from "../../kit/Picker";
import { PRIORITIES, STATUSES } from "./badges";

type Props<T> = { value: T; onChange: (value: T) => void };

function options<T extends string>(looks: Record<T, Badge>): Option<T>[] {
  return (Object.keys(looks) as T[]).map((value) => ({
    value,
    label: looks[value].label,
    icon: <Mark badge={looks[value]} />,
  }));
}

export function StatusPicker(props: Props<TaskStatus>): ReactNode {
  return <Picker quiet label="Status" options={options(STATUSES)} {...props} />;
}

export function PriorityPicker(props: Props<Priority>): ReactNode {
  return <Picker quiet label="Priority" options={options(PRIORITIES)} {...props} />;
}

/** The agents that can be given work. */
export function useAgents(): Agent[] {
  return useRead("ListAgents", {}).data?.filter((agent) => !agent.archived) ?? [];
}

export function assignee(name: string | null): Assignee {
  return name === null ? { kind: "nobody" } : { kind: "agent", name };
}

export function AssigneePicker({ value, onChange }: Props<string | null>): ReactNode {
  const agents = useAgents().map(({ name, model }) => ({ value: name, label: name, hint: model ?? "" }));
  const teams = (useRead("ListTeams", {}).data ?? []).map(({ name }) => ({
    value: name,
    label: name,
    hint: "Team",
    icon: <Users />,
  }));
  if (value && ![...agents, ...teams].some((agent) => agent.value === value))
    agents.push({ value, label: value, hint: "Archived" });
  return (
    <Picker
      quiet
      label="Assignee"
      value={value ?? ""}
      options={[
        ...agents.map((agent) => ({ ...agent, icon: <Bot /> })),
        ...teams,
        { value: "", label: "Unassigned", icon: <UserRoundX /> },
      ]}
      onChange={(name) => onChange(name || null)}
    />
  );
}

export function place(project: string): Place {
  return project ? { kind: "project", project } : { kind: "scratch" };
}

export function projectOption({ name }: Project): Option<string> {
  return { value: name, label: name, icon: <Folder /> };
}

/** Empty is no project. */
export function ProjectPicker(props: Props<string>): ReactNode {
  const projects = useRead("ListProjects", {}).data ?? [];
  return (
    <Picker
      quiet
      label="Project"
      {...props}
      options={[
        ...projects.map(projectOption),
        { value: "", label: "No project", icon: <FolderX />, hint: "A scratch folder" },
      ]}
    />
  );
}

/** For a chat, which is with one agent and never a team. */
export function AgentPicker({
  value,
  onChange,
}: {
  value: string | null;
  onChange: (name: string) => void;
}): ReactNode {
  const agents = useAgents().map(({ name, model }) => ({
    value: name,
    label: name,
    hint: model ?? "",
    icon: <Bot />,
  }));
  return (
    <Picker quiet label="Agent" value={value ?? "Choose an agent"} options={agents} onChange={onChange} />
  );
}
