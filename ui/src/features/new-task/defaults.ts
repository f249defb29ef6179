// What new work starts with, before the user chooses. An empty `project` is none.

import type { Setting } from "../../api/generated";
import { useRead } from "../../api/read";
import { type Store, savedText } from "../../lib/store";

export const lastProject: Store<string> = savedText("last-project");

export function useUsualProject(): string {
  const projects = useRead("ListProjects", {}).data ?? [];
  return (projects.find(({ name }) => name === lastProject.get()) ?? projects[0])?.name ?? "";
}

export function useInherited(project: string): Setting[] {
  return (
    useRead("ListSettings", { scope: project ? { kind: "project", project } : { kind: "global" } }).data ?? []
  );
}

/** Who would take a task that names no agent. A project can have a default of its own. */
export function useDefaultAgent(project: string): string | null {
  const overall = useRead("ListAgents", {}).data?.find((agent) => agent.is_default);
  const own = useInherited(project).find(
    ({ key, source }) => key === "default_agent" && source === "project",
  );
  return own?.value ?? overall?.name ?? null;
}
