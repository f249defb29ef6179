import { CalendarClock, CircleDashed, Play } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { useAction } from "../../api/action";
import type { SettingKey } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { Modal } from "../../kit/Modal";
import { type Option, Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { together } from "../../lib/draft";
import { useStore } from "../../lib/store";
import { ModelChips } from "../agents/ModelPicker";
import { NO_CHOICE, useLeadAgent } from "../agents/models";
import { AttachButton, DraftFiles } from "../attachments/Attachments";
import { useFileDraft } from "../attachments/draft";
import { issueFields } from "../github/issueText";
import { type Chosen, filled, isLoop, LoopOptions } from "../loops/LoopOptions";
import { AfterPicker } from "../tasks/AfterPicker";
import { AssigneePicker, assignee, PriorityPicker, ProjectPicker, place } from "../tasks/pickers";
import { AccessPicker } from "./AskPicker";
import { lastProject, useDefaultAgent, useInherited } from "./defaults";
import { TASK_PLACEHOLDER, taskDraft } from "./draft";
import { IssuePreview } from "./IssuePreview";
import { MoreButton, MoreSettings } from "./MoreSettings";
import { type Access, type Start, useChosenProject, useTaskOptions } from "./options";
import { StartTime } from "./StartTime";
import { useIssue } from "./useIssue";
import { useWorkspace, WorkspacePicker } from "./WorkspacePicker";
import { startTime } from "./when";
import "./new-task.css";

const STARTS: Option<Start>[] = [
  { value: "now", label: "Start now", icon: <Play /> },
  { value: "later", label: "Start later", icon: <CalendarClock /> },
  { value: "backlog", label: "Backlog", icon: <CircleDashed /> },
];

const ACCESS_SETTINGS: Record<Access, Chosen> = {
  work: { read_only: "off", plan_first: "off" },
  plan: { read_only: "off", plan_first: "on" },
  ask: { read_only: "on", plan_first: "off" },
};

type Props = { project: string | undefined; onClose: () => void };

export function NewTaskDialog({ project: listed, onClose }: Props): ReactNode {
  const body = useStore(taskDraft);
  const chosenProject = useChosenProject(listed);
  const lookup = useIssue(body, chosenProject);
  const found = lookup.state === "found" ? lookup : undefined;
  const existing = found?.issue.task;
  const project = found?.issue.project ?? chosenProject;
  const { options, choose, hasChoices, discard, reset, remember } = useTaskOptions(project, !!found);
  const { model = "", effort = "", priority = "normal", start = "now", when = "", after = [] } = options;
  const attached = useFileDraft("new-task");
  const action = useAction();

  const defaultAgent = useDefaultAgent(project);
  const agent = options.agent === undefined ? defaultAgent : options.agent;
  const lead = useLeadAgent(agent);
  const team = useRead("ListTeams", {}).data?.some(({ name }) => name === agent) ?? false;

  const inherited = useInherited(project);
  const isOn = (key: SettingKey): boolean => inherited.some((one) => one.key === key && one.value === "on");
  const access = options.access ?? (isOn("read_only") ? "ask" : isOn("plan_first") ? "plan" : "work");
  const ask = access === "ask";
  const chosen = options.settings ?? {};
  const workspace = useWorkspace(project, !!found || isLoop({ chosen, inherited, team }), options.workspace);
  const settings = {
    chosen,
    onChange: (next: Chosen) => choose({ settings: next }),
    inherited,
    shown: ["plan_first"] as const,
  };

  const content = together(attached, { dirty: body.trim() !== "", clear: () => taskDraft.set("") });
  // Options alone are kept without a question, but they go with a text that is discarded.
  const draft = { ...together(content, { dirty: false, clear: discard }), keepable: true };
  const create = (): void =>
    action.run(async () => {
      const task = await command("AddTask", {
        ...(found ? issueFields(found.issue, found.note) : { body }),
        place: place(project),
        assignee: options.agent === undefined ? { kind: "default" } : assignee(options.agent),
        priority,
        after,
        model: model || undefined,
        effort: effort || undefined,
        settings: {
          ...(ask ? {} : { ...filled(chosen), ...workspace.settings }),
          ...(options.access && ACCESS_SETTINGS[options.access]),
        },
        attachments: attached.files,
        status: start === "backlog" ? "backlog" : undefined,
        start_at: start === "later" ? await startTime(when) : undefined,
      });
      content.clear();
      remember();
      lastProject.set(project);
      onClose();
      go({ view: "task", task: task.id });
    });

  // A text that is submitted while its issue is being read waits here. An edit calls that off.
  const [waiting, setWaiting] = useState<string>();
  const isReading = lookup.state === "reading";
  const endWait = useEffectEvent(() => {
    setWaiting(undefined);
    if (waiting === body && lookup.state !== "failed" && !existing && !attached.busy) create();
  });
  useEffect(() => {
    if (waiting !== undefined && !isReading) endWait();
  }, [waiting, isReading]);

  const submit = (): void => {
    if (!body.trim() || attached.busy) return;
    if (existing) {
      // A note or an attachment has gone to nobody, so it stays as a draft.
      if (!found.note && !attached.dirty) draft.clear();
      onClose();
      go({ view: "task", task: existing });
    } else if (isReading || lookup.state === "failed") {
      if (lookup.state === "failed") lookup.retry();
      setWaiting(body);
    } else {
      create();
    }
  };

  return (
    <Modal title="New task" wide draft={draft} onClose={onClose}>
      <form
        className="new-task"
        onSubmit={(event) => {
          event.preventDefault();
          submit();
        }}
      >
        <TextBox
          className="new-task-text"
          aria-label="Task"
          autoFocus
          placeholder={`${TASK_PLACEHOLDER} Or paste the address of a GitHub issue.`}
          rows={lookup.state === "none" ? 4 : 2}
          value={body}
          onText={taskDraft.set}
          onEnter={submit}
          onPaste={attached.onPaste}
        />
        <IssuePreview lookup={lookup} />
        <DraftFiles of={attached} />
        <div className="new-task-options">
          <ProjectPicker value={project} onChange={(project) => choose({ project })} />
          <AccessPicker value={access} onChange={(access) => choose({ access })} />
          {project && !ask && (
            <WorkspacePicker value={workspace.value} choose={(workspace) => choose({ workspace })} />
          )}
          <PriorityPicker value={priority} onChange={(priority) => choose({ priority })} />
          <Picker
            quiet
            label="Start"
            value={start}
            options={STARTS}
            onChange={(start) => choose({ start })}
          />
          <AfterPicker value={after} onChange={(after) => choose({ after })} />
        </div>
        <div className="new-task-options">
          <AssigneePicker value={agent} onChange={(agent) => choose({ agent, ...NO_CHOICE })} />
          <ModelChips agent={lead} value={{ model, effort }} onChange={choose} />
          {!ask && <MoreButton {...settings} />}
        </div>
        {!ask && <LoopOptions {...settings} team={team} project={project} />}
        {!ask && <MoreSettings {...settings} />}
        {start === "later" && <StartTime text={when} onText={(when) => choose({ when })} />}
        <ProblemNote problem={attached.problem} onDismiss={attached.dismiss} />
        <ProblemNote problem={action.problem} />
        <footer>
          <span className="grow faint">
            <kbd>Enter</kbd> {existing ? "opens" : "creates"} it, <kbd>Shift Enter</kbd> starts a new line
          </span>
          {hasChoices && (
            <Button variant="quiet" title="Go back to the project’s defaults" onClick={reset}>
              Reset options
            </Button>
          )}
          <AttachButton to={attached} />
          <Button
            type="submit"
            variant="primary"
            disabled={!body.trim() || attached.busy}
            aria-busy={action.pending || waiting === body}
          >
            {existing ? `Open ${existing}` : "Create task"}
          </Button>
        </footer>
      </form>
    </Modal>
  );
}
