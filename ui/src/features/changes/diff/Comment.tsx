import { X } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import type { LineComment, TaskId } from "../../../api/generated";
import { IconButton } from "../../../kit/Button";
import { TextBox } from "../../../kit/fields";
import { useStore } from "../../../lib/store";
import { reveal } from "../../gates/reveal";
import { anchorKey, editDraft, isWritten, removeDrafts, wantsFocus } from "../drafts";

type Props = {
  task: TaskId;
  draft: LineComment;
  /** The `lineKey` of the line that it stands under. Without one, it is at the top of its file. */
  line?: string;
};

export function Comment({ task, draft, line }: Props): ReactNode {
  const card = useRef<HTMLDivElement>(null);
  const wanted = useStore(wantsFocus)?.key === anchorKey(draft);
  useEffect(() => {
    if (!wanted) return;
    card.current?.querySelector("textarea")?.focus();
    wantsFocus.set(null);
  }, [wanted]);

  const goBack = (): void => {
    const file = card.current?.closest<HTMLElement>(".diff");
    const gutters = file?.querySelectorAll<HTMLElement>(`[data-line="${line}"]`) ?? [];
    ([...gutters].at(-1) ?? file)?.focus({ preventScroll: true });
  };
  const remove = (): void => {
    goBack();
    removeDrafts(task, [draft]);
  };
  const leave = (): void => (isWritten(draft) ? goBack() : remove());
  const which = `${draft.removed ? "removed " : ""}line ${draft.line}`;
  return (
    <div className="diff-comment" ref={card}>
      {draft.line !== undefined && !line && (
        <p className="faint truncate">
          On {which}, which is not shown here: <code>{reveal(draft.quote ?? "")}</code>
        </p>
      )}
      <TextBox
        aria-label={draft.line ? `Your comment on ${which}` : "Your comment on the file"}
        placeholder="What should change here?"
        rows={1}
        value={draft.text}
        onText={(text) => editDraft(task, draft, text)}
        onKeyDown={(event) => {
          const isEnter = event.key === "Enter" && !event.shiftKey && !event.ctrlKey && !event.metaKey;
          const isComposing = event.nativeEvent.isComposing || event.keyCode === 229;
          if ((!isEnter && event.key !== "Escape") || isComposing) return;
          event.preventDefault();
          leave();
        }}
      />
      <IconButton icon={X} label="Delete the comment" onClick={remove} />
    </div>
  );
}
