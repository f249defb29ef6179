import type { ReactNode } from "react";
import type { Project } from "../../api/generated";
import { command } from "../../api/host";
import { Field } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { useTextDraft } from "../../lib/draft";
import { FolderInput } from "./FolderInput";

type Props = { project: Project; onClose: () => void };

export function MoveProjectDialog({ project, onClose }: Props): ReactNode {
  const draft = useTextDraft(`move-project:${project.path}`);
  return (
    <FormModal
      title={`Move ${project.name}`}
      submit="Move project"
      onSubmit={() => command("MoveProject", { project: project.name, path: draft.value })}
      draft={draft}
      onClose={onClose}
    >
      <p>
        If you have moved or renamed <code>{project.path}</code>, say where it is now. Drover moves no files.
      </p>
      <Field label="Folder" hint="Its tasks, worktrees and checkpoints follow.">
        {(id) => <FolderInput id={id} path={draft.value} onPath={draft.set} />}
      </Field>
    </FormModal>
  );
}
