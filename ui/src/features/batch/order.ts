import type { BatchReport, ItemReport, TaskId } from "../../api/generated";

/** Lists the items as the report shows them. */
export function inOrder({ needs_you, landed, not_landed }: BatchReport): ItemReport[] {
  return [...needs_you, ...landed, ...not_landed];
}

/** Lists the items that a review steps through: those that wait for the user, then the commits. */
export function toReview({ needs_you, landed }: BatchReport): TaskId[] {
  return [...needs_you, ...landed].map(({ task }) => task.id);
}

/** Returns the items before and after one. If it has left the list, they are those around where it `was`. */
export function neighbours(
  items: TaskId[],
  item: TaskId,
  was: number,
): { previous: TaskId | undefined; next: TaskId | undefined } {
  const at = items.indexOf(item);
  if (at < 0) return { previous: items[was - 1], next: items[was] };
  return { previous: items[at - 1], next: items[at + 1] };
}
