import { type ReactNode, useState } from "react";
import type { SavedAutomation } from "../../api/generated";
import { dialog, go } from "../../app/route";
import { useStore } from "../../lib/store";
import { AutomationList } from "./AutomationList";
import { AutomationPage } from "./AutomationPage";
import { type Editing, Editor } from "./Editor";
import { type Hook, SecretDialog } from "./SecretDialog";
import "./automations.css";

/** The list, or the one that is named. The dialogs are here so that they outlast a move between the two. */
export function AutomationsPage({ name }: { name: string | undefined }): ReactNode {
  const [chosen, setEditing] = useState<Editing | null>(null);
  const editing: Editing | null = useStore(dialog) === "new-automation" ? {} : chosen;
  const close = (): void => {
    setEditing(null);
    dialog.set(null);
  };
  const [hook, setHook] = useState<Hook | null>(null);
  const onSaved = ({ name: automation, webhook: url, secret }: SavedAutomation): void => {
    if (url && secret) setHook({ url, secret });
    if (name || !editing?.saved) go({ view: "automations", automation });
  };
  return (
    <>
      {name ? (
        <AutomationPage key={name} name={name} onEdit={setEditing} onSaved={onSaved} />
      ) : (
        <AutomationList onEdit={setEditing} />
      )}
      {editing && <Editor {...editing} onSaved={onSaved} onClose={close} />}
      {hook && !editing && <SecretDialog {...hook} onClose={() => setHook(null)} />}
    </>
  );
}
