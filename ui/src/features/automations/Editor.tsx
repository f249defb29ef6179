import type { ReactNode } from "react";
import type { Automation, SavedAutomation, SettingKey } from "../../api/generated";
import { command } from "../../api/host";
import { invalid } from "../../api/problem";
import { useRead } from "../../api/read";
import { Field, Input, TextBox, Toggle } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { together, useDraft } from "../../lib/draft";
import { ModelChips } from "../agents/ModelPicker";
import { NO_CHOICE, useLeadAgent } from "../agents/models";
import { AttachButton, Attachments, DraftFiles } from "../attachments/Attachments";
import { useFileDraft } from "../attachments/draft";
import { LoopOptions } from "../loops/LoopOptions";
import { AskPicker } from "../new-task/AskPicker";
import { useDefaultAgent, useInherited, useUsualProject } from "../new-task/defaults";
import { MoreButton, MoreSettings } from "../new-task/MoreSettings";
import { useWorkspace, WorkspacePicker } from "../new-task/WorkspacePicker";
import { SETTINGS } from "../settings/names";
import { AssigneePicker, PriorityPicker, ProjectPicker } from "../tasks/pickers";
import { MODES } from "./badges";
import { changes, type Draft, draftOf, presetWorkspace, whole } from "./draft";
import { ScheduleFields } from "./ScheduleFields";

/** With `saved` it edits that one. Otherwise it makes a new one, from `preset` if there is one. */
export type Editing = { saved?: Automation; preset?: Partial<Draft> };

type Props = Editing & { onSaved: (saved: SavedAutomation) => void; onClose: () => void };

/** A new one follows the usual project and its default agent, until the user chooses. */
type Form = Partial<Draft> & { workspace?: string };

export function Editor({ saved, preset, onSaved, onClose }: Props): ReactNode {
  const { project: _project, assignee: _assignee, ...blank } = draftOf();
  const draftKey = saved ? `automation:${saved.name}` : `new-automation:${preset?.name ?? ""}`;
  const form = useDraft<Form>(draftKey, saved ? draftOf(saved) : { ...blank, ...preset });
  const { workspace: chosenWorkspace, ...typed } = form.value;
  const change = form.edit;
  const sets =
    <K extends keyof Draft>(key: K) =>
    (value: Draft[K]): void =>
      change({ [key]: value });

  const usualProject = useUsualProject();
  const project = typed.project ?? usualProject;
  const draft: Draft = { ...draftOf(), project, assignee: useDefaultAgent(project), ...typed };
  const inherited = useInherited(project);
  const lead = useLeadAgent(draft.assignee);
  const team = useRead("ListTeams", {}).data?.some(({ name }) => name === draft.assignee) ?? false;
  // One that exists stays where it works, unless it moves to another project.
  const workspace = useWorkspace(
    project,
    project !== saved?.project,
    chosenWorkspace ?? presetWorkspace(draft, saved),
  );

  const attached = useFileDraft(draftKey);
  const settings = { chosen: draft.settings, onChange: sets("settings"), inherited };
  const isOn = (key: SettingKey): boolean =>
    (draft.settings[key] ?? inherited.find((one) => one.key === key)?.value) === "on";
  const turn = (key: SettingKey, on: boolean): void =>
    change({ settings: { ...draft.settings, [key]: on ? "on" : "off" } });

  const save = async (): Promise<void> => {
    if (attached.busy) throw invalid("A file is still being attached.", "Save once it is listed.");
    const final = {
      ...draft,
      settings: { ...draft.settings, workspace: workspace.settings.workspace ?? "" },
      attachments: [...draft.attachments, ...attached.files],
    };
    onSaved(
      await (saved
        ? command("EditAutomation", changes(saved, final))
        : command("AddAutomation", whole(final))),
    );
  };
  const setting = (key: SettingKey): ReactNode => (
    <span className="loop-toggle">
      <Toggle label={SETTINGS[key].name} on={isOn(key)} onChange={(on) => turn(key, on)} />
      {SETTINGS[key].name}
    </span>
  );

  return (
    <FormModal
      title={saved ? `Edit ${saved.name}` : "New automation"}
      submit={saved ? "Save" : "Add automation"}
      wide
      draft={{ ...together(form, attached), keepable: true }}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="automation-form">
        <Field label="Name">
          {(id) => <Input id={id} placeholder="Nightly tests" value={draft.name} onText={sets("name")} />}
        </Field>
        <div className="automation-group">
          <Field label="Prompt">
            {(id) => (
              <TextBox
                id={id}
                rows={3}
                placeholder="What should the agent do each time?"
                value={draft.prompt}
                onText={sets("prompt")}
                onPaste={attached.onPaste}
              />
            )}
          </Field>
          <Attachments
            files={draft.attachments}
            onRemove={(gone) =>
              change({ attachments: draft.attachments.filter((file) => !gone.includes(file)) })
            }
          />
          <DraftFiles of={attached} />
          <ProblemNote problem={attached.problem} onDismiss={attached.dismiss} />
          <div className="new-task-options">
            <ProjectPicker value={project} onChange={sets("project")} />
            <AskPicker ask={isOn("read_only")} onChange={(on) => turn("read_only", on)} />
            {project && <WorkspacePicker {...workspace} choose={(chosen) => change({ workspace: chosen })} />}
            <PriorityPicker value={draft.priority} onChange={sets("priority")} />
            <AttachButton to={attached} small />
          </div>
          <div className="new-task-options">
            <AssigneePicker
              value={draft.assignee}
              onChange={(assignee) => change({ assignee, ...NO_CHOICE })}
            />
            <ModelChips agent={lead} value={{ model: draft.model, effort: draft.effort }} onChange={change} />
            <MoreButton {...settings} />
          </div>
          <LoopOptions {...settings} team={team} project={project} unattended />
          <MoreSettings {...settings} />
        </div>
        <ul className="card" aria-label="Triggers">
          <Trigger label="On a schedule" on={draft.scheduled} onChange={sets("scheduled")}>
            <ScheduleFields cron={draft.cron} zone={draft.zone} onChange={change} />
          </Trigger>
          <Trigger label="On a webhook call" on={draft.webhook} onChange={sets("webhook")}>
            <p className="field-hint">
              {saved?.webhook
                ? "It keeps its URL and its secret."
                : "You get a URL on this machine and a secret when you save."}
            </p>
          </Trigger>
          <Trigger label="When files change" on={draft.watching} onChange={sets("watching")}>
            <Input
              aria-label="Files to watch"
              mono
              placeholder="src/**/*.rs"
              value={draft.watch}
              onText={sets("watch")}
            />
            <p className="field-hint">A glob within the project. An agent’s own edits do not count.</p>
          </Trigger>
          <Trigger label="When a GitHub issue gets a label" on={draft.labelled} onChange={sets("labelled")}>
            <Input aria-label="Label" placeholder="agent" value={draft.label} onText={sets("label")} />
            <p className="field-hint">
              It fires once for each issue that is labelled from now on by someone with write access. The
              agent gets the issue with your prompt.
            </p>
          </Trigger>
        </ul>
        <div className="automation-group">
          <div className="row">
            <Segmented label="Each firing" value={draft.mode} options={MODES} onChange={sets("mode")} />
            <span className="field-hint">{MODES[draft.mode].hint}</span>
          </div>
          <div className="row">
            {setting("skip_while_active")}
            {draft.mode === "create_task" && setting("close_unchanged")}
          </div>
        </div>
      </div>
    </FormModal>
  );
}

type TriggerProps = { label: string; on: boolean; onChange: (on: boolean) => void; children: ReactNode };

function Trigger({ children, ...toggle }: TriggerProps): ReactNode {
  return (
    <li className="trigger">
      <div className="row">
        <span className="grow">{toggle.label}</span>
        <Toggle {...toggle} />
      </div>
      {toggle.on && children}
    </li>
  );
}
