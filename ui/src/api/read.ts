import { keepPreviousData, QueryClient, type UseQueryResult, useQuery } from "@tanstack/react-query";
import type { QueryReplies } from "./generated";
import { type Args, type QueryType, query } from "./host";

/** Replies stay fresh until the engine announces a change, so nothing polls. Keys are `[type, args]`. */
export const cache = new QueryClient({
  defaultOptions: {
    queries: { staleTime: Number.POSITIVE_INFINITY, gcTime: 60_000, retry: false, networkMode: "always" },
    mutations: { networkMode: "always" },
  },
});

/** With `keep`, the last reply stays on screen while one for new arguments is read. With `off`, nothing is read. */
export function useRead<T extends QueryType>(
  type: T,
  args: Args<T>,
  { keep = false, off = false }: { keep?: boolean; off?: boolean } = {},
): UseQueryResult<QueryReplies[T]> {
  return useQuery<QueryReplies[T]>({
    queryKey: [type, args],
    queryFn: () => query(type, args),
    enabled: !off,
    placeholderData: keep ? keepPreviousData : undefined,
  });
}
