import { MessageSquare, MessagesSquare } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Task, TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { useListPlace } from "../../app/listPlace";
import { go } from "../../app/route";
import { useSelectRow } from "../../app/selection";
import { Button } from "../../kit/Button";
import { Ago, Cost } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { Empty, PageBody, PageHeader } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { createStore, useStore } from "../../lib/store";
import { TaskMenu } from "../task/TaskMenu";
import { activityBadge } from "../tasks/badges";
import { NewChat } from "./NewChat";
import "./chats.css";

const SHELVES = {
  open: {
    label: "Open",
    empty: "No chats yet",
    next: "Ask a question or think aloud with one agent. A chat stays out of Tasks until you make it one.",
  },
  archived: {
    label: "Archived",
    empty: "No archived chats",
    next: "Archive a chat from its menu to put it away without losing it.",
  },
};

const STEP = 100;

const shelfStore = createStore<keyof typeof SHELVES>("open");

export function ChatsPage(): ReactNode {
  const shelf = useStore(shelfStore);
  const [selected, setSelected] = useState<TaskId>();
  useSelectRow(selected);
  const [limit, setLimit] = useState(STEP);
  const { data: tasks, error } = useRead(
    "ListTasks",
    { kind: "chat", archived: shelf === "archived", limit },
    { keep: true },
  );
  const remember = useListPlace(
    "chats",
    tasks?.map(({ id }) => id),
  );
  const select = (id: TaskId): void => {
    setSelected(id);
    remember(id);
  };
  return (
    <>
      <PageHeader title="Chats">
        <Segmented label="Show" value={shelf} options={SHELVES} onChange={shelfStore.set} />
      </PageHeader>
      <PageBody>
        <NewChat />
        <ProblemNote problem={error} />
        {tasks?.length === 0 && (
          <Empty icon={MessagesSquare} title={SHELVES[shelf].empty} next={SHELVES[shelf].next} />
        )}
        {tasks && tasks.length > 0 && (
          <ul className="card chats" aria-label="Chats">
            {tasks.map((chat) => (
              <ChatRow key={chat.id} chat={chat} onFocus={() => select(chat.id)} />
            ))}
          </ul>
        )}
        {tasks?.length === limit && (
          <Button onClick={() => setLimit(limit + STEP)}>Show earlier chats</Button>
        )}
      </PageBody>
    </>
  );
}

function ChatRow({ chat, onFocus }: { chat: Task; onFocus: () => void }): ReactNode {
  const { activity } = chat;
  const badge = activityBadge(chat);
  const atRest = activity.state === "completed" || activity.state === "idle";
  const row = (
    <button
      type="button"
      className="task-row"
      data-row-focus
      onClick={() => go({ view: "task", task: chat.id })}
    >
      {atRest ? <MessageSquare /> : <Mark badge={badge} />}
      <span className="task-row-main">
        <span className="row">
          <span className="task-row-title truncate">{chat.title}</span>
        </span>
        <span className="task-row-note">
          <span>{[chat.assignee, chat.project].filter(Boolean).join(" · ")}</span>
          {!atRest && (
            <span className="truncate" data-tone={badge.tone}>
              {activity.message}
            </span>
          )}
        </span>
      </span>
      <Cost of={chat} hideZero />
      <Ago time={activity.since} />
    </button>
  );
  return (
    <li aria-label={chat.title} data-row={chat.id} onFocus={onFocus}>
      <TaskMenu task={chat} row={row} />
    </li>
  );
}
