import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { InboxItem, Task } from "../../api/generated";
import { useRead } from "../../api/read";
import { Mark } from "../../kit/Mark";
import { ProblemNote } from "../../kit/ProblemNote";
import { NoticeAsk, TrustAsk } from "./asks";
import { inboxBadge } from "./InboxRow";

/** The questions about a task that do not stop it, and so are not in its banner. */
export function TaskAsks({ task }: { task: Task }): ReactNode {
  const items = useRead("GetInbox", {}).data?.filter((item) =>
    item.project ? item.project.name === task.project : item.kind === "notice" && item.task?.id === task.id,
  );
  if (!items?.length) return null;
  return (
    <ul className="card inbox" aria-label="Questions">
      {items.map((item) => (
        <Ask key={item.key} item={item} />
      ))}
    </ul>
  );
}

function Ask({ item }: { item: InboxItem }): ReactNode {
  const action = useAction();
  return (
    <li className="inbox-row" data-kind={item.kind}>
      <Mark badge={inboxBadge(item)} />
      {item.notice && <NoticeAsk notice={item.notice} action={action} />}
      {item.project && <TrustAsk project={item.project} message={item.message} action={action} />}
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
}
