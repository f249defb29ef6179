import { Dialog } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../api/action";
import { Button, IconButton } from "./Button";
import { ProblemNote } from "./ProblemNote";
import "./modal.css";

type Props = {
  title: string;
  onClose: () => void;
  /** `full` is for a chart. */
  wide?: boolean | "full";
  /** It shows no title and no close button. */
  bare?: boolean;
  /** A click outside does not close it, because what was typed would be lost. */
  sticky?: boolean;
  /** What takes the focus, if not the first control. */
  initialFocus?: () => HTMLElement | null;
  children: ReactNode;
};

export function Modal({ title, onClose, wide, bare, sticky, initialFocus, children }: Props): ReactNode {
  // Read now, as a field with `autoFocus` has the focus by the time the dialog looks.
  const [opener] = useState(() => document.activeElement);
  const finalFocus = (): HTMLElement | boolean =>
    opener instanceof HTMLElement && opener !== document.body && opener.isConnected ? opener : true;
  return (
    <Dialog.Root open onOpenChange={onClose} disablePointerDismissal={sticky}>
      <Dialog.Portal>
        <Dialog.Backdrop className="modal-backdrop" />
        <Dialog.Popup className="modal" data-wide={wide} initialFocus={initialFocus} finalFocus={finalFocus}>
          <Dialog.Title className={bare ? "unseen" : "modal-title truncate"}>{title}</Dialog.Title>
          {children}
          {!bare && (
            <div className="modal-close">
              <IconButton icon={X} label="Close" small onClick={onClose} />
            </div>
          )}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

type FormProps = Omit<Props, "sticky"> & {
  submit: string;
  danger?: boolean;
  /** If it rejects, the dialog stays open and shows why. */
  onSubmit: () => Promise<unknown>;
};

export function FormModal({ submit, danger, onSubmit, children, ...modal }: FormProps): ReactNode {
  const action = useAction();
  return (
    <Modal {...modal} sticky={!danger}>
      <form
        className="modal-form"
        onSubmit={(event) => {
          event.preventDefault();
          action.run(() => onSubmit().then(modal.onClose));
        }}
      >
        <div className="modal-body">{children}</div>
        <ProblemNote problem={action.problem} />
        <footer>
          <Button onClick={modal.onClose}>Cancel</Button>
          <Button type="submit" variant={danger ? "danger" : "primary"} aria-busy={action.pending}>
            {submit}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}
