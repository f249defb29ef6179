import { Pencil, Play, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Action } from "../../api/action";
import type { Automation } from "../../api/generated";
import { command } from "../../api/host";
import { invalid } from "../../api/problem";
import { go } from "../../app/route";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button } from "../../kit/Button";
import { Toggle } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";

type Props = { automation: Automation; action: Action; onEdit: () => void; inRow?: boolean };

export function Controls({ automation: { name, paused }, action, onEdit, inRow }: Props): ReactNode {
  const [removing, setRemoving] = useState(false);
  const pause = (on: boolean): void =>
    action.run(() => command("EditAutomation", { automation: name, paused: on }));
  const run = async (): Promise<void> => {
    const { skipped, message } = await command("RunAutomation", { automation: name });
    if (skipped) throw invalid(`Skipped: ${message}`, "Let it finish, or stop it.");
  };
  return (
    <>
      {inRow ? (
        <Toggle label={`${paused ? "Resume" : "Pause"} ${name}`} on={!paused} onChange={(on) => pause(!on)} />
      ) : (
        <>
          <Button onClick={() => pause(!paused)}>{paused ? "Resume" : "Pause"}</Button>
          <Button onClick={onEdit}>Edit</Button>
        </>
      )}
      <Button variant={inRow ? "plain" : "primary"} icon={Play} onClick={() => action.run(run)}>
        Run now
      </Button>
      <ActionMenu
        label={`More for ${name}`}
        entries={[
          !!inRow && { label: "Edit…", icon: Pencil, onSelect: onEdit },
          { label: "Remove…", icon: Trash2, danger: true, onSelect: () => setRemoving(true) },
        ]}
      />
      {removing && (
        <FormModal
          title={`Remove ${name}?`}
          submit="Remove automation"
          danger
          onClose={() => setRemoving(false)}
          onSubmit={() =>
            command("RemoveAutomation", { automation: name }).then(() => go({ view: "automations" }))
          }
        >
          <p>It never fires again, and its history is removed for good. The tasks that it made stay.</p>
        </FormModal>
      )}
    </>
  );
}
