import { CalendarClock, CircleDashed, Cpu, Play } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Input, TextBox } from "../../kit/fields";
import { Modal } from "../../kit/Modal";
import { type Option, Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { useStore } from "../../lib/store";
import { AttachButton, DraftFiles } from "../attachments/Attachments";
import { useFileDraft } from "../attachments/draft";
import { filled, isLoop, LoopOptions } from "../loops/LoopOptions";
import { AfterPicker } from "../tasks/AfterPicker";
import { AssigneePicker, assignee, PriorityPicker, ProjectPicker, place } from "../tasks/pickers";
import { AskPicker } from "./AskPicker";
import { lastProject, useDefaultAgent, useInherited, useUsualProject } from "./defaults";
import { clearOptions, type Start, TASK_PLACEHOLDER, taskDraft, useOption } from "./draft";
import { MoreButton, MoreSettings } from "./MoreSettings";
import { StartTime } from "./StartTime";
import { useWorkspace, WorkspacePicker } from "./WorkspacePicker";
import { startTime } from "./when";
import "./new-task.css";

const STARTS: Option<Start>[] = [
  { value: "now", label: "Start now", icon: <Play /> },
  { value: "later", label: "Start later", icon: <CalendarClock /> },
  { value: "backlog", label: "Backlog", icon: <CircleDashed /> },
];

type Props = { project: string | undefined; onClose: () => void };

export function NewTaskDialog({ project: listed, onClose }: Props): ReactNode {
  const body = useStore(taskDraft);
  const [chosenProject = listed, setProject] = useOption("project");
  const [chosenAgent, setAgent] = useOption("agent");
  const [priority = "normal", setPriority] = useOption("priority");
  const [model = "", setModel] = useOption("model");
  const [start = "now", setStart] = useOption("start");
  const [when = "", setWhen] = useOption("when");
  const [chosen = {}, setChosen] = useOption("settings");
  const [chosenAsk, setAsk] = useOption("ask");
  const [after = [], setAfter] = useOption("after");
  const attached = useFileDraft("new-task");
  const action = useAction();

  const usual = useUsualProject();
  const project = chosenProject ?? usual;
  const defaultAgent = useDefaultAgent(project);
  const agent = chosenAgent === undefined ? defaultAgent : chosenAgent;

  const inherited = useInherited(project);
  const ask = chosenAsk ?? inherited.some(({ key, value }) => key === "read_only" && value === "on");
  const team = useRead("ListTeams", {}).data?.some(({ name }) => name === agent) ?? false;
  const workspace = useWorkspace(project, isLoop({ chosen, inherited, team }));

  const settings = { chosen, onChange: setChosen, inherited };

  const create = (): void => {
    if (!body.trim() || attached.busy) return;
    action.run(async () => {
      const task = await command("AddTask", {
        body,
        place: place(project),
        assignee: chosenAgent === undefined ? { kind: "default" } : assignee(chosenAgent),
        priority,
        after,
        model: model.trim() || undefined,
        settings: {
          ...(ask ? {} : { ...filled(chosen), ...workspace.settings }),
          read_only: chosenAsk === undefined ? undefined : ask ? "on" : "off",
        },
        attachments: attached.files,
        status: start === "backlog" ? "backlog" : undefined,
        start_at: start === "later" ? await startTime(when) : undefined,
      });
      taskDraft.set("");
      clearOptions();
      attached.remove(attached.files);
      lastProject.set(project);
      onClose();
      go({ view: "task", task: task.id });
    });
  };

  return (
    <Modal title="New task" wide onClose={onClose}>
      <form
        className="new-task"
        onSubmit={(event) => {
          event.preventDefault();
          create();
        }}
      >
        <TextBox
          className="new-task-text"
          aria-label="Task"
          autoFocus
          placeholder={TASK_PLACEHOLDER}
          rows={4}
          value={body}
          onText={taskDraft.set}
          onEnter={create}
          onPaste={attached.onPaste}
        />
        <DraftFiles of={attached} />
        <div className="new-task-options">
          <ProjectPicker value={project} onChange={setProject} />
          <AskPicker ask={ask} onChange={setAsk} />
          {project && !ask && <WorkspacePicker {...workspace} />}
          <AssigneePicker value={agent} onChange={setAgent} />
          <PriorityPicker value={priority} onChange={setPriority} />
          <Picker quiet label="Start" value={start} options={STARTS} onChange={setStart} />
          <AfterPicker value={after} onChange={setAfter} />
          <span className="chip-input">
            <Cpu />
            <Input aria-label="Model" placeholder="Agent’s model" value={model} onText={setModel} />
          </span>
          {!ask && <MoreButton {...settings} />}
        </div>
        {!ask && <LoopOptions {...settings} team={team} project={project} />}
        {!ask && <MoreSettings {...settings} />}
        {start === "later" && <StartTime text={when} onText={setWhen} />}
        <ProblemNote problem={attached.problem} onDismiss={attached.dismiss} />
        <ProblemNote problem={action.problem} />
        <footer>
          <span className="grow faint">
            <kbd>Enter</kbd> creates it, <kbd>Shift Enter</kbd> starts a new line
          </span>
          <AttachButton to={attached} />
          <Button type="submit" variant="primary" disabled={!body.trim()}>
            Create task
          </Button>
        </footer>
      </form>
    </Modal>
  );
}
