import { FolderPen, GitBranch } from "lucide-react";
import type { ReactNode } from "react";
import { useRead } from "../../api/read";
import { Picker } from "../../kit/Picker";

const PLACES = [
  { value: "in_place", label: "In place", icon: <FolderPen />, hint: "In the project’s folder" },
  { value: "worktree", label: "Worktree", icon: <GitBranch />, hint: "On a branch, to merge later" },
];

type Workspace = {
  value: string;
  /** What the task must set for itself to work there. */
  settings: { workspace?: string };
};

/** Where new work will be done: as `chosen`, or else as the engine proposes. */
export function useWorkspace(project: string, unattended: boolean, chosen?: string): Workspace {
  const found = useRead("ListProjects", {}).data?.find(({ name }) => name === project);
  const usual = found?.workspace ?? "in_place";
  const proposed = unattended ? (found?.unattended_workspace ?? usual) : usual;
  const workspace = chosen ?? (proposed === usual ? undefined : proposed);
  return { value: workspace ?? usual, settings: project && workspace ? { workspace } : {} };
}

type Props = { value: string; choose: (value: string) => void };

export function WorkspacePicker({ value, choose }: Props): ReactNode {
  return <Picker quiet label="Where it works" value={value} options={PLACES} onChange={choose} />;
}
