import { FolderPen, GitBranch } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead } from "../../api/read";
import { Picker } from "../../kit/Picker";
import { useInherited } from "./defaults";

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

/** Unattended work would hold the project's folder unseen, so it gets a worktree unless the project says otherwise. */
export function useWorkspace(project: string, unattended: boolean, initial?: string): Workspace {
  const [chosen, choose] = useState(initial);
  const inRepository = useRead("ListProjects", {}).data?.find(({ name }) => name === project)?.in_repository;
  const setting = useInherited(project).find(({ key }) => key === "workspace");
  const own = setting?.source === "project";
  const usual = setting && (own || inRepository) ? setting.value : "in_place";
  const workspace = chosen ?? (unattended && inRepository && !own ? "worktree" : undefined);
  return { value: workspace ?? usual, settings: project && workspace ? { workspace } : {}, choose };
}

export function WorkspacePicker({ value, choose }: Workspace): ReactNode {
  return <Picker quiet label="Where it works" value={value} options={PLACES} onChange={choose} />;
}
