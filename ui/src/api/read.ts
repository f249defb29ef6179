import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { QueryReplies } from "./generated";
import { type Args, type QueryType, query } from "./host";

/** Replies stay fresh until the engine announces a change, so nothing in the database is polled. Keys are `[type, args]`. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** Reads what is about to be shown. A refusal gives undefined, and is left for the view to report. */
export function readAhead<T extends QueryType>(type: T, args: Args<T>): Promise<QueryReplies[T] | undefined> {
  return cache
    .fetchQuery({ queryKey: [type, args], queryFn: () => query(type, args) })
    .catch(() => undefined);
}

type Options = {
  /** The last reply stays on screen while one for new arguments is read. */
  keep?: boolean;
  /** Nothing is read. */
  off?: boolean;
  /** The reply is forgotten as soon as nothing shows it. */
  brief?: boolean;
  /** It is read again whenever it comes on screen. */
  fresh?: boolean;
  /** It is read again this often, while the window is visible. */
  everyMs?: number;
};

export function useRead<T extends QueryType>(
  type: T,
  args: Args<T>,
  { keep, off, brief, fresh, everyMs }: Options = {},
): UseQueryResult<QueryReplies[T]> {
  return useQuery<QueryReplies[T]>({
    queryKey: [type, args],
    queryFn: () => query(type, args),
    enabled: !off,
    ...(brief && { gcTime: 0 }),
    refetchOnMount: fresh ? "always" : true,
    refetchInterval: everyMs,
    placeholderData: keep ? keepPreviousData : undefined,
  });
}
