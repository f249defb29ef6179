import { useDraggable, useDroppable } from "@dnd-kit/core";
import { CornerDownRight, GripVertical, TextAlignStart, X } from "lucide-react";
import { type KeyboardEvent, memo, type ReactNode, useState } from "react";
import { flushSync } from "react-dom";
import { Button, IconButton } from "../../kit/Button";
import { Input, TextBox } from "../../kit/fields";
import { Choices, MultiPicker } from "../../kit/MultiPicker";
import { searchKey } from "../../lib/searchKey";
import { useStore } from "../../lib/store";
import { numbered } from "../github/badges";
import { batchDraft, editItem, editItems } from "./draft";
import { type Item, move, numbers, remove } from "./items";

const LINKS_SHOWN = 50;
const STEPS: Partial<Record<string, number>> = { ArrowUp: -1, ArrowDown: 1 };

type Props = {
  item: Item;
  at: number;
  number: number;
  /** The numbers of the items that it comes after. */
  links: string;
  isNew: boolean;
  onAdd: (at: number) => void;
};

/** One row of the list. Dragging redraws every frame, so the fields are apart from it. */
export const ItemEditor = memo(function ItemEditor(props: Props): ReactNode {
  const { item, at, number } = props;
  const drag = useDraggable({ id: item.id });
  const drop = useDroppable({ id: item.id });
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    const step = STEPS[event.key];
    if (!step || !event.altKey) return;
    event.preventDefault();
    const row = event.currentTarget;
    flushSync(() => editItems((items) => move(items, item.id, at + step)));
    row.scrollIntoView({ block: "nearest" });
  };
  return (
    <li
      ref={drop.setNodeRef}
      aria-label={`Item ${number}`}
      data-flying={drag.isDragging || undefined}
      data-over={drop.isOver}
      onKeyDown={onKeyDown}
    >
      <span
        className="batch-grip figure faint"
        title="Drag to reorder, or press Alt with ↑ or ↓"
        ref={drag.setNodeRef}
        {...drag.listeners}
      >
        <GripVertical />
        {number}
      </span>
      <Fields {...props} />
    </li>
  );
});

const Fields = memo(function Fields({ item, at, number, links, isNew, onAdd }: Props): ReactNode {
  const { id, title, body, issue } = item;
  const [isOpen, setOpen] = useState(false);
  const onKeyDown = (event: KeyboardEvent<HTMLElement>): void => {
    if (event.altKey || event.ctrlKey || event.metaKey || event.keyCode === 229) return;
    if (event.key === "Enter") onAdd(at + 1);
    const step = STEPS[event.key];
    if (!step) return;
    event.preventDefault();
    event.currentTarget.closest("ol")?.children[at + step]?.querySelector("input")?.focus();
  };
  const linker = (
    <Button variant="quiet" small icon={CornerDownRight} data-unset={!links} title="What must land first">
      <span className="picker-value truncate">{links ? `After ${links}` : "After…"}</span>
    </Button>
  );
  return (
    <>
      <Input
        className="batch-item-title"
        aria-label={`Title of item ${number}`}
        autoFocus={isNew}
        data-row-focus
        placeholder="What should the agent do?"
        value={title}
        onText={(text) => editItem(id, { title: text })}
        onKeyDown={onKeyDown}
      />
      <MultiPicker label="It starts after" trigger={linker}>
        <Links item={item} />
      </MultiPicker>
      <IconButton
        icon={TextAlignStart}
        small
        label="Edit the text"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      />
      <IconButton icon={X} small label="Remove" onClick={() => editItems((items) => remove(items, id))} />
      {isOpen ? (
        <TextBox
          aria-label={`Text of item ${number}`}
          autoFocus
          rows={2}
          placeholder="The details, and how to tell that it is done"
          value={body}
          onText={(text) => editItem(id, { body: text })}
        />
      ) : (
        (body || issue) && (
          <button
            type="button"
            className="batch-item-text truncate"
            tabIndex={-1}
            onClick={() => setOpen(true)}
          >
            {/* The text of every issue starts with the same words. */}
            {issue ? numbered("Issue", issue) : body.slice(0, 300)}
          </button>
        )
      )}
    </>
  );
});

function Links({ item }: { item: Item }): ReactNode {
  const [search, setSearch] = useState("");
  const [first] = useState(item.after);
  const { items = [] } = useStore(batchDraft);
  const words = searchKey(search).split(" ");
  const shown = numbers(items);
  const matches = items
    .map(({ id, title }, at) => ({ value: id, name: String(shown[at]), title }))
    .filter(({ value, name, title }) => {
      const key = ` ${searchKey(`${name} ${title}`)}`;
      return value !== item.id && words.every((word) => key.includes(` ${word}`));
    })
    // Its links come first, so that a long list does not hide them.
    .sort((a, b) => Number(first.includes(b.value)) - Number(first.includes(a.value)));
  return (
    <Choices
      placeholder="Search by number or title"
      search={search}
      onSearch={setSearch}
      options={matches.slice(0, LINKS_SHOWN)}
      chosen={item.after}
      onChange={(after) => editItem(item.id, { after })}
    />
  );
}
