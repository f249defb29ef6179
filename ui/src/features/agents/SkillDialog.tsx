import type { ReactNode } from "react";
import { command } from "../../api/host";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { useDraft } from "../../lib/draft";
import { FolderInput } from "../projects/FolderInput";

const SOURCE = "Folder or git URL";

export function SkillDialog({ onClose }: { onClose: () => void }): ReactNode {
  const draft = useDraft("new-skill", { source: "", subfolder: "", reference: "" });
  const { source, subfolder, reference } = draft.value;
  return (
    <FormModal
      title="New skill"
      submit="Add skill"
      wide
      draft={draft}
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
            onPath={(source) => draft.edit({ source })}
          />
        )}
      </Field>
      <div className="field-pair">
        <Field label="Subfolder">
          {(id) => (
            <Input
              id={id}
              placeholder="Optional"
              value={subfolder}
              onText={(subfolder) => draft.edit({ subfolder })}
            />
          )}
        </Field>
        <Field label="Branch, tag or commit">
          {(id) => (
            <Input
              id={id}
              placeholder="The default branch"
              value={reference}
              onText={(reference) => draft.edit({ reference })}
            />
          )}
        </Field>
      </div>
    </FormModal>
  );
}
