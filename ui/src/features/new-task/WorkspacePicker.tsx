import { FolderPen, GitBranch } from "lucide-react";
import { type ReactNode, useState } from "react";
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
  choose: (value: string) => void;
};

/** Holds where new work will be done. Until the user chooses, it is `preset`, or else the engine's proposal. */
export function useWorkspace(project: string, unattended: boolean, preset?: string): Workspace {
  const [chosen = preset, choose] = useState<string>();
  return { ...usePlace(project, unattended, chosen), choose };
}

/** Where new work will be done: as `chosen`, or else as the engine proposes. */
export function usePlace(project: string, unattended: boolean, chosen?: string): Omit<Workspace, "choose"> {
  const found = useRead("ListProjects", {}).data?.find(({ name }) => name === project);
  const usual = found?.workspace ?? "in_place";
  const proposed = unattended ? (found?.unattended_workspace ?? usual) : usual;
  const workspace = chosen ?? (proposed === usual ? undefined : proposed);
  return { value: workspace ?? usual, settings: project && workspace ? { workspace } : {} };
}

export function WorkspacePicker({ value, choose }: Omit<Workspace, "settings">): ReactNode {
  return <Picker quiet label="Where it works" value={value} options={PLACES} onChange={choose} />;
}
