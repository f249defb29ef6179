import type { Agent, Model } from "../../api/generated";
import { useRead } from "../../api/read";

/** A model and a reasoning effort. Either is empty where it is inherited. */
export type ModelChoice = { model: string; effort: string };

export const NO_CHOICE: ModelChoice = { model: "", effort: "" };

/** The agent that takes an assignee's first turn: the agent of that name, or a team's leader. */
export function useLeadAgent(assignee: string | null): Agent | undefined {
  const agents = useRead("ListAgents", {}).data;
  const team = useRead("ListTeams", {}).data?.find(({ name }) => name === assignee);
  const lead = team ? team.members[0]?.agent : assignee;
  return agents?.find(({ name }) => name === lead);
}

/** The efforts that a model takes. For one that the CLI does not list, they are those of all its models. */
export function effortsOf(models: Model[], model: string): string[] {
  const listed = models.find(({ id, is_default }) => (model ? id === model : is_default));
  return listed?.efforts ?? [...new Set(models.flatMap(({ efforts }) => efforts))];
}
