import { Command as Menu } from "cmdk";
import { Search, SquarePen } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRead } from "../../api/read";
import { offeredCommands } from "../../app/commands";
import { dialog, go } from "../../app/route";
import { Keys } from "../../kit/Keys";
import { Mark } from "../../kit/Mark";
import { Modal } from "../../kit/Modal";
import { taskDraft } from "../new-task/draft";
import { activityBadge, STATUSES } from "../tasks/badges";
import { useEverywhere } from "./everywhere";
import { matching } from "./matching";
import "./palette.css";

/** Of each group, so that the tasks below stay in sight. */
const MATCHES_SHOWN = 6;
const TASKS_SHOWN = 8;
const CHATS_SHOWN = 3;

export function Palette({ initial, onClose }: { initial: string; onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState(initial);
  const [pointed, setPointed] = useState("");
  // They are what the user saw on opening it. An update must not put another command under Enter.
  const [here] = useState(offeredCommands);
  const groups = [...here, ...useEverywhere()].map(({ heading, commands }) => ({
    heading,
    commands: matching(commands, typed).slice(0, typed.trim() ? MATCHES_SHOWN : undefined),
  }));
  const search = typed.trim();
  const reading = { off: !search, keep: true, brief: true };
  const lists = [
    useRead("ListTasks", { search, limit: TASKS_SHOWN }, reading),
    useRead("ListTasks", { search, limit: CHATS_SHOWN, kind: "chat" }, reading),
  ];
  // Among thousands, the task of that very id is not one of the newest whose id starts so.
  const number = /^(?:t-?)?(\d{1,9})$/i.exec(search)?.[1];
  const named = useRead("GetTask", { task: `T-${number}` }, { off: !number, brief: true });
  const found = lists.flatMap(({ data }) => (search && data) || []);
  const tasks = named.data ? [named.data, ...found.filter(({ id }) => id !== named.data.id)] : found;
  // Until then the tasks are those for what was typed before, and Enter must not open one.
  const settled =
    lists.every(({ isPending, isPlaceholderData }) => !isPending && !isPlaceholderData) && !named.isLoading;
  const values = [
    ...groups.flatMap(({ heading, commands }) => commands.map(({ label }) => `${heading} ${label}`)),
  ];
  if (search && settled) values.push(...tasks.map(({ id }) => id), "new");

  // The focus goes back to the page first, as the command may want it elsewhere.
  const choose = (run: () => void) => (): void => {
    onClose();
    setTimeout(run);
  };
  const draft = (): void => {
    taskDraft.set([taskDraft.get(), search].filter(Boolean).join("\n"));
    dialog.set("new-task");
  };
  return (
    <Modal title="Search and commands" wide bare onClose={onClose}>
      <Menu
        className="palette"
        label="Search tasks and commands"
        shouldFilter={false}
        loop
        vimBindings={false}
        value={values.includes(pointed) ? pointed : values[0]}
        onValueChange={setPointed}
      >
        <div className="palette-input">
          <Search />
          <Menu.Input
            autoFocus
            placeholder="Search tasks, or type a command"
            value={typed}
            onValueChange={(text) => {
              setTyped(text);
              setPointed("");
            }}
          />
        </div>
        <Menu.List label="Results">
          {groups.map(
            ({ heading, commands }) =>
              commands.length > 0 && (
                <Menu.Group key={heading} heading={heading}>
                  {commands.map(({ label, icon: Icon, shortcut, danger, onSelect }) => (
                    <Menu.Item
                      key={label}
                      className="popup-item"
                      value={`${heading} ${label}`}
                      data-danger={danger}
                      onSelect={choose(onSelect)}
                    >
                      <Icon />
                      <span className="grow truncate">{label}</span>
                      {shortcut && <Keys of={shortcut} />}
                    </Menu.Item>
                  ))}
                </Menu.Group>
              ),
          )}
          {tasks.length > 0 && (
            <Menu.Group heading="Tasks and chats">
              {tasks.map(({ id, title, kind, status, activity, check_failed, evidence_outdated }) => (
                <Menu.Item
                  key={id}
                  className="popup-item"
                  value={id}
                  disabled={!settled}
                  onSelect={choose(() => go({ view: "task", task: id }))}
                >
                  <Mark
                    badge={
                      status === "done" || status === "cancelled"
                        ? STATUSES[status]
                        : activityBadge({ activity, check_failed, evidence_outdated })
                    }
                  />
                  <span className="figure faint">{id}</span>
                  <span className="grow truncate">{title}</span>
                  <span className="faint figure">{kind === "chat" ? "Chat" : STATUSES[status].label}</span>
                </Menu.Item>
              ))}
            </Menu.Group>
          )}
          {search && (
            <Menu.Item className="popup-item" value="new" disabled={!settled} onSelect={choose(draft)}>
              <SquarePen />
              <span className="truncate">New task “{search}”</span>
            </Menu.Item>
          )}
        </Menu.List>
      </Menu>
    </Modal>
  );
}
