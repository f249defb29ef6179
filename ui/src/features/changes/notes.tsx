// The notes above the diff.

import { Info, Undo2, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { LeftPath } from "../../api/generated";
import { Button, IconButton } from "../../kit/Button";
import { Modal } from "../../kit/Modal";
import { count } from "../../lib/format";
import { GitHistory, Paths } from "./fileLabels";
import type { Outcome } from "./outcome";
import { RestorePreview } from "./RestorePreview";

export function Note({ text, children }: { text: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <div className="changes-note row">
      <Info data-tone="accent" />
      <p className="grow selectable" role="status">
        {text}
      </p>
      {children}
    </div>
  );
}

export function LeftOutNote({ paths }: { paths: LeftPath[] }): ReactNode {
  const [open, setOpen] = useState(false);
  if (paths.length === 0) return null;
  return (
    <>
      <Note text={`The work leaves out ${count(paths.length, "changed path")}.`}>
        <Button small variant="quiet" aria-expanded={open} onClick={() => setOpen(!open)}>
          {open ? "Hide which" : "Show which"}
        </Button>
      </Note>
      {open && <Paths title="Left out" paths={paths} />}
    </>
  );
}

type Props = { outcome: Outcome; onDone: (outcome: Outcome) => void; onDismiss: () => void };

export function OutcomeNote({
  outcome: { text, undo, lists = {}, history },
  onDone,
  onDismiss,
}: Props): ReactNode {
  const [undoing, setUndoing] = useState(false);
  const close = (): void => setUndoing(false);
  const onUndone = (undone: Outcome): void => {
    close();
    onDone({ ...undone, undo: null });
  };
  return (
    <>
      <Note text={text}>
        {undo && (
          <Button small icon={Undo2} onClick={() => setUndoing(true)}>
            Undo…
          </Button>
        )}
        <IconButton icon={X} small label="Dismiss" onClick={onDismiss} />
      </Note>
      {history && <GitHistory {...history} />}
      {Object.entries(lists).map(([title, paths]) => (
        <Paths key={title} title={title} paths={paths} />
      ))}
      {undo && undoing && (
        <Modal title="Undo by restoring the files" onClose={close}>
          <RestorePreview checkpoint={undo} said="Undone" onBack={close} onDone={onUndone} />
        </Modal>
      )}
    </>
  );
}
