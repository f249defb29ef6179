import { AlertDialog } from "@base-ui/react/alert-dialog";
import { type ReactNode, useRef, useState } from "react";
import type { Unsaved } from "../lib/draft";
import { Button } from "./Button";
import "./modal.css";

export type Leaving = {
  /** Leaves at once if nothing was typed, and otherwise asks first. */
  leave: () => void;
  /** The question, which the caller renders. */
  question: ReactNode;
};

/** Guards the way out of a dialog or an editor. Discard clears the draft, and then calls `onLeave`. */
export function useLeaving(draft: Unsaved | undefined, onLeave: () => void): Leaving {
  const [asking, setAsking] = useState(false);
  const discard = (): void => {
    setAsking(false);
    draft?.clear();
    onLeave();
  };
  return {
    leave: () => (draft?.dirty ? setAsking(true) : onLeave()),
    question: asking && (
      <Question
        onStay={() => setAsking(false)}
        onDiscard={discard}
        onKeep={draft?.keepable ? onLeave : undefined}
      />
    ),
  };
}

type QuestionProps = { onStay: () => void; onDiscard: () => void; onKeep?: () => void };

function Question({ onStay, onDiscard, onKeep }: QuestionProps): ReactNode {
  const stay = useRef<HTMLButtonElement>(null);
  return (
    <AlertDialog.Root open onOpenChange={onStay}>
      <AlertDialog.Portal>
        <AlertDialog.Backdrop className="modal-backdrop" forceRender />
        <AlertDialog.Popup className="modal" data-question initialFocus={stay} finalFocus={false}>
          <AlertDialog.Title className="modal-title">Discard your changes?</AlertDialog.Title>
          <div className="modal-form">
            <div className="modal-body">
              <AlertDialog.Description>What you entered here has not been saved.</AlertDialog.Description>
            </div>
            <footer>
              <Button ref={stay} onClick={onStay}>
                Keep editing
              </Button>
              {onKeep && <Button onClick={onKeep}>Keep for later</Button>}
              <Button variant="danger" onClick={onDiscard}>
                Discard
              </Button>
            </footer>
          </div>
        </AlertDialog.Popup>
      </AlertDialog.Portal>
    </AlertDialog.Root>
  );
}
