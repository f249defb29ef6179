import { Command as Menu } from "cmdk";
import { Ellipsis, Search, SquarePen } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import type { Hit, HitPlace } from "../../api/generated";
import { useRead } from "../../api/read";
import { type Command, offeredCommands } from "../../app/commands";
import { dialog } from "../../app/route";
import { Keys } from "../../kit/Keys";
import { Modal } from "../../kit/Modal";
import { ProblemNote } from "../../kit/ProblemNote";
import { taskDraft } from "../new-task/draft";
import { useEverywhere } from "./everywhere";
import { HitItem } from "./HitItem";
import { hitKey, openHit } from "./hits";
import { matching } from "./matching";
import "../../kit/popup.css";
import "./palette.css";

/** Of each group of commands, so that the tasks below stay in sight. */
const MATCHES_SHOWN = 6;
const HITS_STEP = 30;

/** A row that can be chosen. `value` is its name in the list. */
type Choice = { value: string; run: () => void };

export function Palette({ initial, onClose }: { initial: string; onClose: () => void }): ReactNode {
  const [typed, setTyped] = useState(initial);
  const [pointed, setPointed] = useState("");
  const [limit, setLimit] = useState(HITS_STEP);
  const [isEnterWaiting, setEnterWaiting] = useState(false);
  // They are what the user saw on opening it. An update must not put another command under Enter.
  const [here] = useState(offeredCommands);
  const search = typed.trim();
  const groups = [...here, ...useEverywhere()].map(({ heading, commands }) => ({
    heading,
    commands: matching(commands, typed).slice(0, search ? MATCHES_SHOWN : undefined),
  }));

  const read = useRead("Search", { text: search, limit }, { off: !search, keep: true, brief: true });
  const results = search ? read.data : undefined;
  // Until then the hits are those for what was typed before, and Enter must not open one.
  const settled = !search || (!read.isPending && !read.isPlaceholderData) || limit > HITS_STEP;
  const hitsIn = (...places: HitPlace["kind"][]): Hit[] =>
    results?.hits.filter(({ place }) => places.includes(place.kind)) ?? [];
  const named = hitsIn("id");
  const titles = hitsIn("title");
  const texts = hitsIn("instruction", "post", "transcript");

  const forHit = (hit: Hit): Choice => ({ value: hitKey(hit), run: () => openHit(hit, search) });
  const forCommand = (heading: string, { label, onSelect }: Command): Choice => ({
    value: `${heading} ${label}`,
    run: onSelect,
  });
  const newTask: Choice = {
    value: "new",
    run: () => {
      taskDraft.set([taskDraft.get(), search].filter(Boolean).join("\n"));
      dialog.set("new-task");
    },
  };
  const commands = groups.flatMap(({ heading, commands }) => commands.map((one) => forCommand(heading, one)));
  const choices =
    search && settled
      ? [...named.map(forHit), ...commands, ...[...titles, ...texts].map(forHit), newTask]
      : commands;
  const isMorePointed = pointed === "more" && !!results?.more;
  const current = isMorePointed ? undefined : (choices.find(({ value }) => value === pointed) ?? choices[0]);

  // The focus goes back to the page first, as the command may want it elsewhere.
  const choose = ({ run }: Choice): void => {
    onClose();
    setTimeout(run);
  };
  // An Enter that comes before the hits is for the first of them, unless it is clearly for a command.
  const mustWait = !settled && (!current || (!pointed && /\d$/.test(search)));
  useEffect(() => {
    if (!isEnterWaiting || !settled) return;
    setEnterWaiting(false);
    if (current && current !== newTask) choose(current);
  });

  // The new hits come after the last one, so the pointer goes there.
  const showMore = (): void => {
    const last = results?.hits.at(-1);
    if (last) setPointed(hitKey(last));
    setLimit(limit + HITS_STEP);
  };
  const hitGroup = (heading: string, hits: Hit[]): ReactNode =>
    hits.length > 0 && (
      <Menu.Group heading={heading}>
        {hits.map((hit) => (
          <HitItem key={hitKey(hit)} hit={hit} disabled={!settled} onSelect={() => choose(forHit(hit))} />
        ))}
      </Menu.Group>
    );
  return (
    <Modal title="Search and commands" wide bare onClose={onClose}>
      <Menu
        className="palette"
        label="Search tasks and commands"
        shouldFilter={false}
        loop
        vimBindings={false}
        value={isMorePointed ? "more" : (current?.value ?? "")}
        onValueChange={setPointed}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.nativeEvent.isComposing || !mustWait) return;
          event.preventDefault();
          setEnterWaiting(true);
        }}
      >
        <div className="palette-input">
          <Search />
          <Menu.Input
            autoFocus
            placeholder="Search tasks, threads and transcripts, or type a command"
            value={typed}
            onValueChange={(text) => {
              setTyped(text);
              setPointed("");
              setLimit(HITS_STEP);
              setEnterWaiting(false);
            }}
          />
        </div>
        <Menu.List label="Results">
          {hitGroup("Task with this id", named)}
          {groups.map(
            ({ heading, commands }) =>
              commands.length > 0 && (
                <Menu.Group key={heading} heading={heading}>
                  {commands.map((command) => {
                    const choice = forCommand(heading, command);
                    return (
                      <Menu.Item
                        key={command.label}
                        className="popup-item"
                        value={choice.value}
                        data-danger={command.danger}
                        onSelect={() => choose(choice)}
                      >
                        <command.icon />
                        <span className="grow truncate">{command.label}</span>
                        {command.shortcut && <Keys of={command.shortcut} />}
                      </Menu.Item>
                    );
                  })}
                </Menu.Group>
              ),
          )}
          {hitGroup("Tasks and chats", titles)}
          {hitGroup("In their text", texts)}
          {results?.more && (
            <Menu.Item className="popup-item" value="more" disabled={!settled} onSelect={showMore}>
              <Ellipsis />
              Show more results
            </Menu.Item>
          )}
          {search && (
            <Menu.Item
              className="popup-item"
              value={newTask.value}
              disabled={!settled}
              onSelect={() => choose(newTask)}
            >
              <SquarePen />
              <span className="truncate">New task “{search}”</span>
            </Menu.Item>
          )}
        </Menu.List>
      </Menu>
      <ProblemNote problem={search && read.error} />
      <p className="palette-status" role="status">
        {results?.hits.length === 0 && commands.length === 0 && "No task holds all of these words. "}
        {results?.indexing && "Older text is still being indexed, so some results may be missing."}
      </p>
    </Modal>
  );
}
