import { type ReactNode, useState } from "react";
import { command } from "../../api/host";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { FolderInput } from "../projects/FolderInput";

const SOURCE = "Folder or git URL";

export function SkillDialog({ onClose }: { onClose: () => void }): ReactNode {
  const [source, setSource] = useState("");
  const [subfolder, setSubfolder] = useState("");
  const [reference, setReference] = useState("");
  return (
    <FormModal
      title="New skill"
      submit="Add skill"
      wide
      onSubmit={() => command("AddSkill", { source, subfolder, reference, agents: [] })}
      onClose={onClose}
    >
      <Field label={SOURCE} hint="It is read again before each run, so add only a source that you trust.">
        {(id) => (
          <FolderInput
            id={id}
            label={SOURCE}
            placeholder="https://github.com/acme/skills/tree/main/review"
            path={source}
            onPath={setSource}
          />
        )}
      </Field>
      <div className="field-pair">
        <Field label="Subfolder">
          {(id) => <Input id={id} placeholder="Optional" value={subfolder} onText={setSubfolder} />}
        </Field>
        <Field label="Branch, tag or commit">
          {(id) => <Input id={id} placeholder="The default branch" value={reference} onText={setReference} />}
        </Field>
      </div>
    </FormModal>
  );
}
