import {
  CircleDot,
  ClipboardList,
  Eye,
  Folder,
  GraduationCap,
  Info,
  Layers,
  Repeat,
  Zap,
} from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { EditTask, TaskDetail } from "../../api/generated";
import { command, openLink } from "../../api/host";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { ProblemNote } from "../../kit/ProblemNote";
import { ModelChips } from "../agents/ModelPicker";
import { useLeadAgent } from "../agents/models";
import { numbered } from "../github/badges";
import { PullRequestMark } from "../github/PullRequestMark";
import { AfterPicker } from "../tasks/AfterPicker";
import { isClosed } from "../tasks/badges";
import { AgentPicker, AssigneePicker, assignee, PriorityPicker, StatusPicker } from "../tasks/pickers";
import { isQuiet, WARNINGS } from "../warnings/words";
import { requestStatus } from "./actions";
import { TitleEditor } from "./TitleEditor";

export function Properties({ task }: { task: TaskDetail }): ReactNode {
  const { automation, issue, pull_request, parent } = task;
  const chat = task.kind === "chat";
  const isOpen = !isClosed(task);
  const lead = useLeadAgent(task.assignee);
  const action = useAction();
  const edit = (change: Omit<EditTask, "task">): void =>
    action.run(() => command("EditTask", { task: task.id, ...change }));
  return (
    <div>
      <TitleEditor task={task} action={action} />
      <div className="task-properties">
        {!chat && (
          <StatusPicker
            value={task.status}
            onChange={(status) => action.run(() => requestStatus(task.id, status))}
          />
        )}
        {task.practice ? (
          <span className="task-folder marked" title="A script, which calls no model and costs nothing">
            <GraduationCap />
            {task.assignee}
          </span>
        ) : chat ? (
          <AgentPicker value={task.assignee} onChange={(name) => edit({ assignee: assignee(name) })} />
        ) : (
          <AssigneePicker value={task.assignee} onChange={(name) => edit({ assignee: assignee(name) })} />
        )}
        {!task.practice && (
          <ModelChips
            agent={lead}
            value={{ model: task.model ?? "", effort: task.effort ?? "" }}
            onChange={edit}
          />
        )}
        {!chat && <PriorityPicker value={task.priority} onChange={(priority) => edit({ priority })} />}
        <span className="task-folder marked" title={task.folder ?? undefined}>
          <Folder />
          <span className="truncate">{task.project ?? "Scratch folder"}</span>
        </span>
        {task.is_item && parent && (
          <Button
            variant="quiet"
            small
            icon={Layers}
            title="Its batch"
            onClick={() => go({ view: "task", task: parent })}
          >
            Item of {parent}
          </Button>
        )}
        {task.kind === "task" && !task.practice && (isOpen || task.after.length > 0) && (
          <AfterPicker task={task.id} value={task.after} onChange={(after) => edit({ after })} />
        )}
        {automation && (
          <Button
            variant="quiet"
            small
            icon={Zap}
            title="The automation that made it"
            onClick={() => go({ view: "automations", automation })}
          >
            <span className="picker-value truncate">Made by {automation}</span>
          </Button>
        )}
        {task.read_only && (
          <span className="task-folder marked" title="Its agent can change nothing">
            <Eye />
            Ask only
          </span>
        )}
        {task.planning && (
          <span className="task-folder marked" title="Its agent edits nothing until you accept its plan">
            <ClipboardList />
            Plan first
          </span>
        )}
        {issue && (
          <Button
            variant="quiet"
            small
            icon={CircleDot}
            title={issue}
            onClick={() => action.run(() => openLink(issue))}
          >
            {numbered("Issue", issue)}
          </Button>
        )}
        {pull_request && (
          <Button
            variant="quiet"
            small
            title={pull_request}
            onClick={() => action.run(() => openLink(pull_request))}
          >
            <PullRequestMark task={task} />
            {numbered("Pull request", pull_request)}
          </Button>
        )}
        {task.until_done && !task.is_item && (
          <span className="task-folder marked">
            <Repeat />
            Until done{task.iteration > 0 && `, turn ${task.iteration}`}
          </span>
        )}
        {task.warnings.filter(isQuiet).map(({ code, message }) => (
          <span key={code} className="task-folder marked" title={message}>
            <Info />
            {WARNINGS[code]}
          </span>
        ))}
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </div>
  );
}
