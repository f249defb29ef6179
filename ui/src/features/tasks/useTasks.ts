import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { useMemo } from "react";
import type { ListTasks, Task, TaskId } from "../../api/generated";
import { query } from "../../api/host";

const PAGE = 100;

export type TaskPages = { tasks: Task[] | undefined; error: unknown; loadMore: (() => void) | null };

export function useTasks(filter: ListTasks): TaskPages {
  const { data, error, hasNextPage, isFetching, fetchNextPage } = useInfiniteQuery({
    queryKey: ["ListTasks", filter, "pages"],
    queryFn: ({ pageParam }) => query("ListTasks", { ...filter, before: pageParam, limit: PAGE }),
    initialPageParam: undefined as TaskId | undefined,
    getNextPageParam: (page) => (page.length < PAGE ? undefined : page.at(-1)?.id),
    placeholderData: keepPreviousData,
  });
  const tasks = useMemo(() => data?.pages.flat(), [data]);
  return { tasks, error, loadMore: hasNextPage && !isFetching && !error ? fetchNextPage : null };
}
