import {
  DndContext,
  type DragEndEvent,
  PointerSensor,
  pointerWithin,
  useSensor,
  useSensors,
} from "@dnd-kit/core";
import { Plus } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { Button } from "../../kit/Button";
import { Input, TextBox } from "../../kit/fields";
import { count } from "../../lib/format";
import { batchDraft, type Draft, edit, editItems } from "./draft";
import { ItemEditor } from "./ItemEditor";
import { type Item, move, nextId, numbers, toBacklog } from "./items";

const DRAG = { activationConstraint: { distance: 4 } };

function onDragEnd({ active, over }: DragEndEvent): void {
  if (!over) return;
  editItems((items) =>
    move(
      items,
      Number(active.id),
      items.findIndex(({ id }) => id === over.id),
    ),
  );
}

/** The list once it has been read: its title, what it tells every agent, and its items. */
export function ItemList({ draft, items }: { draft: Draft; items: Item[] }): ReactNode {
  const sensors = useSensors(useSensor(PointerSensor, DRAG));
  const [added, setAdded] = useState<number>();
  const add = useCallback((at: number) => {
    const id = nextId(batchDraft.get().items ?? []);
    editItems((now) => now.toSpliced(at, 0, { id, title: "", body: "", after: [] }));
    setAdded(id);
  }, []);
  const shown = numbers(items);
  const links = toBacklog(items).map(({ after }) => after.map((at) => shown[at]).join(", "));
  return (
    <>
      <div className="batch-heading">
        <Input
          className="task-title"
          aria-label="Title of the batch"
          autoFocus
          placeholder={`A batch of ${count(items.length, "item")}`}
          value={draft.title}
          onText={(title) => edit({ title })}
        />
        <TextBox
          className="batch-text"
          aria-label="For every item"
          rows={1}
          placeholder="Anything that every item’s agent should know…"
          value={draft.introduction}
          onText={(introduction) => edit({ introduction })}
        />
      </div>
      <DndContext sensors={sensors} collisionDetection={pointerWithin} onDragEnd={onDragEnd}>
        <ol className="card batch-items" aria-label="Items">
          {items.map((item, at) => (
            <ItemEditor
              key={item.id}
              item={item}
              at={at}
              number={shown[at] ?? 0}
              links={links[at] ?? ""}
              isNew={item.id === added}
              onAdd={add}
            />
          ))}
        </ol>
      </DndContext>
      <div className="batch-add row">
        <Button variant="quiet" small icon={Plus} onClick={() => add(items.length)}>
          Add an item
        </Button>
        <span className="grow" />
        {draft.skipped > 0 && <span className="field-hint">{draft.skipped} ticked and left out</span>}
      </div>
    </>
  );
}
