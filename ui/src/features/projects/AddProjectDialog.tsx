import type { ReactNode } from "react";
import { command } from "../../api/host";
import { go } from "../../app/route";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { useDraft } from "../../lib/draft";
import { FolderInput } from "./FolderInput";

export function AddProjectDialog({ onClose }: { onClose: () => void }): ReactNode {
  const draft = useDraft("add-project", { path: "", name: "" });
  const { path, name } = draft.value;
  const add = async (): Promise<void> => {
    const project = await command("AddProject", { path, name: name.trim() || undefined });
    go({ view: "tasks", project: project.name });
  };
  return (
    <FormModal title="Add a project" submit="Add project" draft={draft} onSubmit={add} onClose={onClose}>
      <Field label="Folder" hint="Any folder, git or not. Agents work in it one at a time.">
        {(id) => <FolderInput id={id} path={path} onPath={(text) => draft.edit({ path: text })} />}
      </Field>
      <Field label="Name">
        {(id) => (
          <Input
            id={id}
            placeholder="The folder’s name"
            value={name}
            onText={(text) => draft.edit({ name: text })}
          />
        )}
      </Field>
    </FormModal>
  );
}
