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

/** A loop would hold the project's folder for hours, so it gets a worktree unless the project says otherwise. */
export function useWorkspace(project: string, loops: boolean): Workspace {
  const [chosen, choose] = useState<string>();
  const inRepository = useRead("ListProjects", {}).data?.find(({ name }) => name === project)?.in_repository;
  const setting = useRead("ListSettings", {
    scope: project ? { kind: "project", project } : { kind: "global" },
  }).data?.find(({ key }) => key === "workspace");
  const own = setting?.source === "project";
  const usual = setting && (own || inRepository) ? setting.value : "in_place";
  const workspace = chosen ?? (loops && inRepository && !own ? "worktree" : undefined);
  return { value: workspace ?? usual, settings: project && workspace ? { workspace } : {}, choose };
}

export function WorkspacePicker({ value, choose }: Workspace): ReactNode {
  return <Picker quiet label="Where it works" value={value} options={PLACES} onChange={choose} />;
}
