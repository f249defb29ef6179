import { type ReactNode, useState } from "react";
import type { Project } from "../../api/generated";
import { command } from "../../api/host";
import { Field } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { FolderInput } from "./FolderInput";

type Props = { project: Project; onClose: () => void };

export function MoveProjectDialog({ project, onClose }: Props): ReactNode {
  const [path, setPath] = useState("");
  return (
    <FormModal
      title={`Move ${project.name}`}
      submit="Move project"
      onSubmit={() => command("MoveProject", { project: project.name, path })}
      onClose={onClose}
    >
      <p>
        If you have moved or renamed <code>{project.path}</code>, say where it is now. Drover moves no files.
      </p>
      <Field label="Folder" hint="Its tasks, worktrees and checkpoints follow.">
        {(id) => <FolderInput id={id} path={path} onPath={setPath} />}
      </Field>
    </FormModal>
  );
}
