import { Dialog } from "@base-ui/react/dialog";
import { X } from "lucide-react";
import { createContext, type ReactNode, useContext } from "react";
import { useAction } from "../api/action";
import type { Unsaved } from "../lib/draft";
import { Button, IconButton } from "./Button";
import { useLeaving } from "./Discard";
import { ProblemNote } from "./ProblemNote";
import { useTyping } from "./useTyping";
import "./modal.css";

type Props = {
  title: string;
  onClose: () => void;
  /** `full` is for a chart. */
  wide?: boolean | "full";
  /** It shows no title and no close button. */
  bare?: boolean;
  /** A click outside does not close it. */
  sticky?: boolean;
  /** While it is dirty, closing asks whether to discard it. */
  draft?: Unsaved;
  /** What takes the focus, if not the first control. */
  initialFocus?: () => HTMLElement | null;
  children: ReactNode;
};

const Leave = createContext<() => void>(() => {});

/** When it closes, `lib/focus.ts` gives the focus back. */
export function Modal(props: Props): ReactNode {
  const { title, onClose, wide, bare, sticky, draft, initialFocus, children } = props;
  const { leave, question } = useLeaving(draft, onClose);
  return (
    <Dialog.Root open onOpenChange={leave} disablePointerDismissal={sticky}>
      <Dialog.Portal>
        <Dialog.Backdrop className="modal-backdrop" />
        <Dialog.Popup className="modal" data-wide={wide} initialFocus={initialFocus} finalFocus={false}>
          <Dialog.Title className={bare ? "unseen" : "modal-title truncate"}>{title}</Dialog.Title>
          <Leave value={leave}>{children}</Leave>
          {!bare && (
            <div className="modal-close">
              <IconButton icon={X} label="Close" small onClick={leave} />
            </div>
          )}
          {question}
        </Dialog.Popup>
      </Dialog.Portal>
    </Dialog.Root>
  );
}

/** Closes the dialog that it is in, as Esc does. */
function CancelButton(): ReactNode {
  return <Button onClick={useContext(Leave)}>Cancel</Button>;
}

type FormProps = Omit<Props, "sticky"> & {
  submit: string;
  danger?: boolean;
  /** If it rejects, the dialog stays open and shows why. Otherwise the draft is cleared. */
  onSubmit: () => Promise<unknown>;
};

/** Without a `draft`, it watches its own fields, so it still asks before it drops what was typed. */
export function FormModal({ submit, danger, onSubmit, draft, children, ...modal }: FormProps): ReactNode {
  const action = useAction();
  const typing = useTyping();
  const save = async (): Promise<void> => {
    await onSubmit();
    modal.onClose();
    draft?.clear();
  };
  return (
    <Modal {...modal} sticky={!danger} draft={draft ?? typing}>
      <form
        className="modal-form"
        {...typing.listeners}
        onSubmit={(event) => {
          event.preventDefault();
          // React would pass it on to a form behind this dialog.
          event.stopPropagation();
          action.run(save);
        }}
      >
        <div className="modal-body">{children}</div>
        <ProblemNote problem={action.problem} />
        <footer>
          <CancelButton />
          <Button type="submit" variant={danger ? "danger" : "primary"} aria-busy={action.pending}>
            {submit}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}
