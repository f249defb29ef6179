import { CalendarClock, CircleDashed, Cpu, Folder, FolderX, Play } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { Priority } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Input, TextBox } from "../../kit/fields";
import { Modal } from "../../kit/Modal";
import { type Option, Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { savedText, useStore } from "../../lib/store";
import { type Chosen, filled, isLoop, LoopOptions } from "../loops/LoopOptions";
import { AssigneePicker, assignee, PriorityPicker } from "../tasks/pickers";
import { TASK_PLACEHOLDER, taskDraft } from "./draft";
import { StartTime } from "./StartTime";
import { useWorkspace, WorkspacePicker } from "./WorkspacePicker";
import { startTime } from "./when";
import "./new-task.css";

type Start = "now" | "later" | "backlog";

const STARTS: Option<Start>[] = [
  { value: "now", label: "Start now", icon: <Play /> },
  { value: "later", label: "Start later", icon: <CalendarClock /> },
  { value: "backlog", label: "Backlog", icon: <CircleDashed /> },
];

const lastProject = savedText("last-project");

type Props = { project: string | undefined; onClose: () => void };

export function NewTaskDialog({ project: listed, onClose }: Props): ReactNode {
  const body = useStore(taskDraft);
  const projects = useRead("ListProjects", {}).data ?? [];
  const [chosenProject, setProject] = useState(listed);
  const [chosenAgent, setAgent] = useState<string | null>();
  const [priority, setPriority] = useState<Priority>("normal");
  const [model, setModel] = useState("");
  const [start, setStart] = useState<Start>("now");
  const [when, setWhen] = useState("");
  const [chosen, setChosen] = useState<Chosen>({});
  const action = useAction();

  const usual = projects.find(({ name }) => name === lastProject.get()) ?? projects[0];
  const project = chosenProject ?? usual?.name ?? "";
  const defaultAgent = useDefaultAgent(project);
  const agent = chosenAgent === undefined ? defaultAgent : chosenAgent;

  const inherited =
    useRead("ListSettings", { scope: project ? { kind: "project", project } : { kind: "global" } }).data ??
    [];
  const team = useRead("ListTeams", {}).data?.some(({ name }) => name === agent) ?? false;
  const workspace = useWorkspace(project, isLoop({ chosen, inherited, team }));

  const create = (): void => {
    if (!body.trim()) return;
    action.run(async () => {
      const task = await command("AddTask", {
        body,
        place: project ? { kind: "project", project } : { kind: "scratch" },
        assignee: chosenAgent === undefined ? { kind: "default" } : assignee(chosenAgent),
        priority,
        model: model.trim() || undefined,
        settings: { ...filled(chosen), ...workspace.settings },
        status: start === "backlog" ? "backlog" : undefined,
        start_at: start === "later" ? startTime(when, new Date()).toISOString() : undefined,
      });
      taskDraft.set("");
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
          placeholder={TASK_PLACEHOLDER}
          rows={4}
          value={body}
          onText={taskDraft.set}
          onEnter={create}
        />
        <div className="new-task-options">
          <Picker
            quiet
            label="Project"
            value={project}
            onChange={setProject}
            options={[
              ...projects.map(({ name }) => ({ value: name, label: name, icon: <Folder /> })),
              { value: "", label: "No project", icon: <FolderX />, hint: "A scratch folder" },
            ]}
          />
          {project && <WorkspacePicker {...workspace} />}
          <AssigneePicker value={agent} onChange={setAgent} />
          <PriorityPicker value={priority} onChange={setPriority} />
          <Picker quiet label="Start" value={start} options={STARTS} onChange={setStart} />
          <span className="chip-input">
            <Cpu />
            <Input aria-label="Model" placeholder="Agent’s model" value={model} onText={setModel} />
          </span>
        </div>
        <LoopOptions chosen={chosen} onChange={setChosen} inherited={inherited} team={team} />
        {start === "later" && <StartTime text={when} onText={setWhen} />}
        <ProblemNote problem={action.problem} />
        <footer>
          <span className="grow faint">
            <kbd>Enter</kbd> creates it, <kbd>Shift Enter</kbd> starts a new line
          </span>
          <Button type="submit" variant="primary" disabled={!body.trim()}>
            Create task
          </Button>
        </footer>
      </form>
    </Modal>
  );
}

/** Who would take a task that names no agent. A project can have a default of its own. */
function useDefaultAgent(project: string): string | null {
  const overall = useRead("ListAgents", {}).data?.find((agent) => agent.is_default);
  const settings = useRead("ListSettings", {
    scope: project ? { kind: "project", project } : { kind: "global" },
  });
  const own = settings.data?.find(({ key, source }) => key === "default_agent" && source === "project");
  return own?.value ?? overall?.name ?? null;
}
