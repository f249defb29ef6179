import type { Hit } from "../../api/generated";
import { useRead } from "../../api/read";

/** The task whose id is `text`, closed or not. */
export function useNamedTask(text: string): Hit | undefined {
  const hit = useRead("Search", { text, limit: 1 }, { off: !/\d$/.test(text), brief: true }).data?.hits[0];
  return hit?.place.kind === "id" ? hit : undefined;
}
