import type { TaskId } from "../../api/generated";
import { go } from "../../app/route";
import { createStore, type Store } from "../../lib/store";

/** Without `post`, it is the task's instruction. `words` are what the user searched for. */
export type ThreadPlace = { task: TaskId; post?: number; words: string };

/** Where a task's thread is to open, as soon as it shows. */
export const soughtPlace: Store<ThreadPlace | null> = createStore<ThreadPlace | null>(null);

export function openThreadAt(place: ThreadPlace): void {
  go({ view: "task", task: place.task, thread: true });
  soughtPlace.set(place);
}
