import type { ReactNode } from "react";
import { Button } from "../../kit/Button";
import { CopyButton } from "../../kit/Copy";
import { Modal } from "../../kit/Modal";

export type Hook = { url: string; secret: string };

export function SecretDialog({ url, secret, onClose }: Hook & { onClose: () => void }): ReactNode {
  const example = `curl ${url} \\\n  -H "Authorization: Bearer ${secret}" \\\n  -d '{"event": "test"}'`;
  return (
    <Modal title="Copy the webhook’s secret" wide sticky onClose={onClose}>
      <div className="modal-form">
        <div className="modal-body">
          <p>It is shown only this once. If you lose it, make a new one on the automation’s page.</p>
          <Copyable label="Secret" text={secret} />
          <Copyable label="URL" text={url} />
          <Copyable label="Example" text={example} />
          <p className="field-hint">What you send reaches the agent after the prompt, marked as data.</p>
        </div>
        <footer>
          <Button variant="primary" onClick={onClose}>
            Done
          </Button>
        </footer>
      </div>
    </Modal>
  );
}

function Copyable({ label, text }: { label: string; text: string }): ReactNode {
  return (
    <fieldset className="field" name={label}>
      <legend>{label}</legend>
      <div className="copyable">
        <pre className="grow selectable">{text}</pre>
        <CopyButton label={`Copy the ${label === "URL" ? label : label.toLowerCase()}`} text={() => text} />
      </div>
    </fieldset>
  );
}
