import { useRead } from "../../api/read";

/** Whether there are no projects and no tasks yet, the tour's aside. Undefined until that is known. */
export function useFirstLaunch(): boolean | undefined {
  const projects = useRead("ListProjects", {});
  const off = projects.data?.length !== 0;
  const lists = [
    useRead("ListTasks", { limit: 5 }, { off }),
    useRead("ListTasks", { limit: 5, archived: true }, { off }),
  ];
  if (projects.isPending) return undefined;
  if (off) return false;
  if (lists.some((read) => read.isPending)) return undefined;
  return lists.every(({ data }) => data?.every(({ practice }) => practice));
}
