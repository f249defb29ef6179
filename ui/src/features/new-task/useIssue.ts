import { useState } from "react";
import type { Issue } from "../../api/generated";
import { useRead } from "../../api/read";
import { useSettled } from "../../lib/useSettled";
import { splitAddress } from "../github/issueText";

/** Each answer costs a request to GitHub, so it waits longer than a search does. */
const PAUSE_MS = 400;

export type IssueLookup =
  | { state: "none" }
  | { state: "reading" }
  | { state: "failed"; problem: unknown; retry: () => void; ignore: () => void }
  | { state: "found"; issue: Issue; note: string; ignore: () => void };

/** Reads the issue whose address starts `text`. `ignore` makes that address ordinary text. */
export function useIssue(text: string, project: string): IssueLookup {
  const { address, note } = splitAddress(text);
  const [ignored, setIgnored] = useState("");
  const isWanted = address !== "" && address !== ignored;
  const isSettled = useSettled(address, PAUSE_MS) === address;
  const { data, error, isPending, isFetching, refetch } = useRead(
    "ReadIssue",
    { text: address, near: project || undefined },
    { off: !isWanted || !isSettled, brief: true },
  );
  const ignore = (): void => setIgnored(address);
  if (!isWanted) return { state: "none" };
  if (isPending || isFetching) return { state: "reading" };
  if (error) return { state: "failed", problem: error, retry: () => void refetch(), ignore };
  return data ? { state: "found", issue: data, note, ignore } : { state: "none" };
}
