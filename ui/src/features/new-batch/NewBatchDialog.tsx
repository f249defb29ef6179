import { FileText, FolderPlus, Sparkles, Tag } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { AddTask } from "../../api/generated";
import { command, pickFiles, readListFile } from "../../api/host";
import { useRead } from "../../api/read";
import { dialog, go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Modal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { count } from "../../lib/format";
import { MOD } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { useDrop } from "../attachments/drop";
import type { Chosen } from "../loops/LoopOptions";
import { lastProject, useDefaultAgent, useInherited } from "../new-task/defaults";
import { MoreButton, MoreSettings } from "../new-task/MoreSettings";
import { AssigneePicker, assignee, place, projectOption } from "../tasks/pickers";
import { BLANK, batchDraft, edit, NO_LIST, readList, takeList } from "./draft";
import { FromLabel } from "./FromLabel";
import { ItemList } from "./ItemList";
import { toBacklog } from "./items";
import { ListText } from "./ListText";
import { Planner } from "./Planner";
import { TermFields } from "./TermFields";
import { TERMS, toSettings } from "./terms";
import "./new-batch.css";

type Props = { project: string | undefined; onClose: () => void };

/** Takes a list as text, shows it as items to edit, and starts them as a batch. */
export function NewBatchDialog({ project: listed, onClose }: Props): ReactNode {
  const draft = useStore(batchDraft);
  const { items, settings } = draft;
  const action = useAction();
  const [isGoingBack, setGoingBack] = useState(false);

  const projects = useRead("ListProjects", {}).data ?? [];
  const candidates = [draft.project, listed, lastProject.get()].map((wanted) =>
    projects.find(({ name }) => name === wanted),
  );
  const project =
    (candidates[0] ?? [...candidates, ...projects].find((one) => one?.in_repository) ?? projects[0])?.name ??
    "";
  const defaultAgent = useDefaultAgent(project);
  const where: AddTask = {
    place: place(project),
    assignee: draft.agent === undefined ? { kind: "default" } : assignee(draft.agent),
  };
  const more = {
    chosen: settings,
    onChange: (chosen: Chosen) => edit({ settings: chosen }),
    inherited: useInherited(project),
    shown: TERMS,
  };

  const preview = useRead(
    "PreviewBatch",
    { project, items: items?.length ?? 0 },
    { off: !project || !items, keep: true, brief: true },
  );
  // Only commands that are on screen are sent, so it waits for those of this project.
  const terms = preview.isPlaceholderData ? undefined : preview.data;
  const start = (): void => {
    if (!items || !terms) return;
    action.run(async () => {
      const batch = await command("AddBatch", {
        batch: {
          ...where,
          title: draft.title.trim() || undefined,
          body: draft.introduction,
          settings: toSettings(settings, terms),
        },
        items: toBacklog(items),
      });
      lastProject.set(project);
      onClose();
      batchDraft.set(BLANK);
      go({ view: "task", task: batch.id });
    });
  };
  const read = (): void => action.run(() => readList(batchDraft.get().text));
  const take = async (paths: string[]): Promise<void> => {
    for (const path of paths) await takeList(await readListFile(path));
  };
  const awaitsDrop = useDrop((paths) => action.run(() => take(paths)));
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey) || event.repeat) return;
    if (event.defaultPrevented) return;
    event.preventDefault();
    if (items) start();
    else read();
  };
  const goBack = (): void => {
    setGoingBack(false);
    action.dismiss();
    edit(NO_LIST);
  };

  return (
    <Modal title="New batch" wide="full" sticky onClose={onClose}>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears a shortcut from the fields inside. */}
      <div className="new-batch" data-awaits-drop={awaitsDrop} onKeyDown={onKeyDown}>
        {items ? <ItemList draft={draft} items={items} /> : <ListText text={draft.text} onPasted={read} />}
        {!items && draft.goal !== undefined && (
          <Planner goal={draft.goal} task={draft.planner} ask={where} action={action} />
        )}
        {!items && draft.label !== undefined && (
          <FromLabel label={draft.label} project={project} action={action} />
        )}
        <div className="new-task-options">
          {project ? (
            <Picker
              quiet
              label="Project"
              value={project}
              options={projects.map(projectOption)}
              onChange={(name) => edit({ project: name })}
            />
          ) : (
            <Button small icon={FolderPlus} onClick={() => dialog.set("add-project")}>
              Add a project to work in…
            </Button>
          )}
          <AssigneePicker
            value={draft.agent === undefined ? defaultAgent : draft.agent}
            onChange={(agent) => edit({ agent })}
          />
          {items && <MoreButton {...more} />}
        </div>
        {items && preview.data && (
          <TermFields project={project} items={items.length} preview={preview.data} typed={settings} />
        )}
        {items && <MoreSettings {...more} />}
        <ProblemNote problem={action.problem ?? preview.error} />
        {!items ? (
          <footer key="text">
            <Button icon={FileText} onClick={() => action.run(() => pickFiles().then(take))}>
              Open a file…
            </Button>
            {draft.goal === undefined && (
              <Button icon={Sparkles} disabled={!project} onClick={() => edit({ goal: "" })}>
                Draft with an agent…
              </Button>
            )}
            {draft.label === undefined && (
              <Button icon={Tag} disabled={!project} onClick={() => edit({ label: "" })}>
                From a label…
              </Button>
            )}
            <span className="grow" />
            <Button variant="primary" disabled={!draft.text.trim()} aria-busy={action.pending} onClick={read}>
              Read the list
            </Button>
          </footer>
        ) : isGoingBack ? (
          <footer key="back">
            <span className="grow">The text is as you gave it. Any edits to the items will be lost.</span>
            <Button autoFocus onClick={() => setGoingBack(false)}>
              Keep editing
            </Button>
            <Button variant="danger" onClick={goBack}>
              Discard the items
            </Button>
          </footer>
        ) : (
          <footer key="items">
            <Button onClick={() => setGoingBack(true)}>Back to the text…</Button>
            <span className="grow faint">
              <kbd>{MOD} Enter</kbd> starts it. Your own branch does not move until you merge.
            </span>
            <Button variant="primary" disabled={!terms} aria-busy={action.pending} onClick={start}>
              Start {count(items.length, "item")}
            </Button>
          </footer>
        )}
      </div>
    </Modal>
  );
}
