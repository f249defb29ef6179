import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { LineComment, TaskId } from "../../api/generated";
import { IconButton } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { useStore } from "../../lib/store";
import { anchorKey, editDraft, isWritten, removeDrafts, wantsFocus } from "./drafts";

export function Comment({ task, draft }: { task: TaskId; draft: LineComment }): ReactNode {
  const card = useRef<HTMLDivElement>(null);
  const wanted = useStore(wantsFocus) === anchorKey(draft);
  useEffect(() => {
    if (!wanted) return;
    card.current?.querySelector("textarea")?.focus();
    wantsFocus.set(null);
  }, [wanted]);
  const leave = (): void => {
    card.current?.previousElementSibling?.querySelector("button")?.focus({ preventScroll: true });
    if (!isWritten(draft)) removeDrafts(task, [draft]);
  };
  return (
    <div className="diff-comment" ref={card}>
      <TextBox
        aria-label={draft.line ? `Your comment on line ${draft.line}` : "Your comment on the file"}
        placeholder="What should change here?"
        rows={1}
        value={draft.text}
        onText={(text) => editDraft(task, draft, text)}
        onEnter={leave}
        onKeyDown={(event) => event.key === "Escape" && leave()}
      />
      <IconButton icon={X} label="Delete the comment" onClick={() => removeDrafts(task, [draft])} />
    </div>
  );
}
