import { ArrowUp } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { IconButton } from "../../kit/Button";
import { TextBox } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";
import { useDraft } from "../../lib/draft";
import { savedText, useStore } from "../../lib/store";
import { AttachButton, DraftFiles } from "../attachments/Attachments";
import { useFileDraft } from "../attachments/draft";
import { AskPicker } from "../new-task/AskPicker";
import { useDefaultAgent, useUsualProject } from "../new-task/defaults";
import { AgentPicker, assignee, ProjectPicker, place, useAgents } from "../tasks/pickers";

const draft = savedText("draft:new-chat");

/** They stay for the next chat. A project or an agent that is not chosen, or is gone, is the usual one. */
type Choices = { ask: boolean; project?: string; agent?: string };

export function NewChat(): ReactNode {
  const text = useStore(draft);
  const choices = useDraft<Choices>("new-chat", { ask: false });
  const { ask } = choices.value;
  const attached = useFileDraft("new-chat");
  const ready = (text.trim() !== "" || attached.files.length > 0) && !attached.busy;
  const action = useAction();
  const usualProject = useUsualProject();
  const projects = useRead("ListProjects", {}).data;
  const chosenProject = choices.value.project;
  const isGone = !!chosenProject && projects?.every(({ name }) => name !== chosenProject);
  const project = chosenProject === undefined || isGone ? usualProject : chosenProject;
  const usualAgent = useDefaultAgent(project);
  const names = useAgents().map(({ name }) => name);
  // The default can be a team, which takes no chats.
  const agent =
    [choices.value.agent, usualAgent].find((name) => name && names.includes(name)) ?? names[0] ?? null;

  const start = (): void => {
    if (!ready) return;
    action.run(async () => {
      const chat = await command("Chat", {
        assignee: assignee(agent),
        place: place(project),
        text,
        new: true,
        read_only: ask,
        attachments: attached.files,
      });
      draft.set("");
      attached.remove(attached.files);
      go({ view: "task", task: chat.id });
    });
  };
  return (
    <section className="section" aria-label="New chat">
      <div className="new-chat">
        <TextBox
          className="new-chat-text"
          aria-label="First message"
          placeholder={`Ask ${agent ?? "an agent"} anything…`}
          rows={2}
          autoFocus
          value={text}
          onText={draft.set}
          onEnter={start}
          onPaste={attached.onPaste}
          onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
        />
        <DraftFiles of={attached} />
        <footer>
          <AgentPicker value={agent} onChange={(chosen) => choices.edit({ agent: chosen })} />
          <ProjectPicker value={project} onChange={(chosen) => choices.edit({ project: chosen })} />
          <AskPicker ask={ask} onChange={(chosen) => choices.edit({ ask: chosen })} />
          <span className="grow" />
          <AttachButton to={attached} />
          <IconButton
            icon={ArrowUp}
            label="Start the chat"
            title="Start the chat (Enter)"
            variant={ready ? "primary" : "quiet"}
            disabled={!ready}
            onClick={start}
          />
        </footer>
      </div>
      <ProblemNote problem={attached.problem} onDismiss={attached.dismiss} />
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </section>
  );
}
