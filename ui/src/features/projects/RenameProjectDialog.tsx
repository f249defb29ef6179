import type { ReactNode } from "react";
import type { Project } from "../../api/generated";
import { command } from "../../api/host";
import { go } from "../../app/route";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { useTextDraft } from "../../lib/draft";

/** `isOpen` says that the window shows the project's tasks. */
type Props = { project: Project; isOpen: boolean; onClose: () => void };

export function RenameProjectDialog({ project: { name, path }, isOpen, onClose }: Props): ReactNode {
  const draft = useTextDraft(`rename-project:${path}`, name);
  const rename = async (): Promise<void> => {
    const renamed = await command("AddProject", { path, name: draft.value });
    if (isOpen) go({ view: "tasks", project: renamed.name });
  };
  return (
    <FormModal title={`Rename ${name}`} submit="Rename" draft={draft} onSubmit={rename} onClose={onClose}>
      <Field label="Name" hint="The folder keeps its name.">
        {(id) => <Input id={id} value={draft.value} onText={draft.set} />}
      </Field>
    </FormModal>
  );
}
