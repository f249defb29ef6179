import type { ReactNode } from "react";
import type { Project } from "../../api/generated";
import { command } from "../../api/host";
import { go } from "../../app/route";
import { FormModal } from "../../kit/Modal";

/** `isOpen` says that the window shows the project's tasks. */
type Props = { project: Project; isOpen: boolean; onClose: () => void };

export function RemoveProjectDialog({ project: { name, path }, isOpen, onClose }: Props): ReactNode {
  const remove = async (): Promise<void> => {
    await command("RemoveProject", { project: name });
    if (isOpen) go({ view: "tasks" });
  };
  return (
    <FormModal title={`Remove ${name}?`} submit="Remove project" danger onSubmit={remove} onClose={onClose}>
      <p>
        Its tasks are archived and their runs stop. Nothing in <code>{path}</code> is touched.
      </p>
    </FormModal>
  );
}
