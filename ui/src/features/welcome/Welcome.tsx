import { GraduationCap } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent } from "react";
import icon from "../../../../icons/icon.svg";
import { useAction } from "../../api/action";
import type { Runtime } from "../../api/generated";
import { command, query } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { CommandLine } from "../../kit/Copy";
import { TextBox } from "../../kit/fields";
import { MarkedLabel } from "../../kit/Mark";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { useDraft } from "../../lib/draft";
import { useStore } from "../../lib/store";
import { CheckAgain } from "../agents/CheckAgain";
import { account, health, remedy } from "../agents/health";
import { issueFields, splitAddress } from "../github/issueText";
import { TASK_PLACEHOLDER, taskDraft } from "../new-task/draft";
import { FolderInput } from "../projects/FolderInput";
import { AssigneePicker, assignee, place, useAgents } from "../tasks/pickers";
import { startTour } from "../tour/start";
import { FallbackOffer } from "./FallbackOffer";
import "./welcome.css";

/** An assignee of null is nobody, and none at all is the default agent. */
type Choices = { folder: string; chosen?: string | null };

export function Welcome(): ReactNode {
  const { data: runtimes = [], error } = useRead("ListRuntimes", {});
  const body = useStore(taskDraft);
  const choices = useDraft<Choices>("welcome", { folder: "" });
  const { folder, chosen } = choices.value;
  const agents = useAgents();
  const [check, setUp, create, tour] = [useAction(), useAction(), useAction(), useAction()];
  const noneFound = runtimes.length > 0 && !runtimes.some(({ online }) => online);

  const found = runtimes.some((runtime) => runtime.probing)
    ? ""
    : runtimes.flatMap(({ name, online }) => (online ? name : [])).join();
  const addAgents = useEffectEvent(() => setUp.run(() => command("AddDefaultAgents", {})));
  useEffect(() => {
    if (found) addAgents();
  }, [found]);

  const start = (): void => {
    if (!body.trim()) return;
    create.run(async () => {
      // A quick typist can be here before the last CLI has been checked.
      if (agents.length === 0) await command("AddDefaultAgents", {});
      const near = folder.trim() || undefined;
      const { address, note } = splitAddress(body);
      const issue = address ? await query("ReadIssue", { text: address, near }) : null;
      const task = await command("AddTask", {
        ...(issue ? issueFields(issue, note) : { body }),
        place:
          near && (!issue || issue.project === near)
            ? { kind: "around", folder: near, adopt: "always" }
            : place(issue?.project ?? ""),
        assignee: chosen === undefined ? { kind: "default" } : assignee(chosen),
      });
      taskDraft.set("");
      choices.clear();
      go({ view: "task", task: task.id });
    });
  };

  return (
    <div className="page-scroll">
      <div className="welcome">
        <header>
          <img src={icon} alt="" width={48} height={48} />
          <div>
            <h1>Welcome to Drover</h1>
            <p className="muted">
              It runs your coding agents while you are away, and always says where they stand.
            </p>
          </div>
        </header>
        <div className="card-row welcome-tour">
          <GraduationCap data-tone="accent" />
          <p className="grow muted">
            {noneFound && "No agent CLI yet? "}See the whole cycle in a minute, with a practice agent that
            costs nothing.
          </p>
          <Button variant={noneFound ? "primary" : "plain"} onClick={() => tour.run(startTour)}>
            Take the tour
          </Button>
        </div>
        <ProblemNote problem={tour.problem} />
        <Section
          title="Your agent CLIs"
          note={
            noneFound
              ? "Install one in a terminal, and it shows up here."
              : "Each built-in one that is found becomes an agent."
          }
          actions={<CheckAgain action={check} />}
        >
          <ProblemNote problem={error ?? check.problem ?? setUp.problem} />
          <ul className="card">
            {runtimes.map((runtime) => (
              <FoundRuntime key={runtime.name} runtime={runtime} />
            ))}
          </ul>
          <FallbackOffer runtimes={runtimes} />
        </Section>
        <Section title="Pick a folder" note="The agent works in it. Leave it empty for a scratch folder.">
          <FolderInput path={folder} onPath={(folder) => choices.edit({ folder })} />
        </Section>
        <Section title="Write a first task">
          <TextBox
            aria-label="Task"
            placeholder={TASK_PLACEHOLDER}
            rows={2}
            value={body}
            onText={taskDraft.set}
            onEnter={start}
          />
          <ProblemNote problem={create.problem} />
          <div className="row">
            <AssigneePicker
              value={chosen === undefined ? (agents.find((agent) => agent.is_default)?.name ?? null) : chosen}
              onChange={(chosen) => choices.edit({ chosen })}
            />
            <span className="grow" />
            <Button variant={noneFound ? "plain" : "primary"} disabled={!body.trim()} onClick={start}>
              Create task
            </Button>
          </div>
        </Section>
      </div>
    </div>
  );
}

function FoundRuntime({ runtime }: { runtime: Runtime }): ReactNode {
  const add = useAction();
  const hasAgent = useAgents().some((agent) => agent.runtime === runtime.name);
  // Drover starts a known ACP agent only once the user has chosen it.
  const isOffered = runtime.proof !== null && runtime.online && !runtime.probing && !hasAgent && !add.problem;
  const addAgent = (): unknown =>
    add.run(() => command("AddAgent", { name: runtime.name, runtime: runtime.name }));
  const fix = remedy(runtime);
  const note =
    (add.problem ?? runtime.problem)?.message ?? (runtime.online && !runtime.probing ? account(runtime) : "");
  return (
    <li className="welcome-runtime" aria-label={runtime.title}>
      <span className="strong truncate">{runtime.title}</span>
      <MarkedLabel badge={health(runtime)} />
      {fix ? (
        <CommandLine command={fix} />
      ) : isOffered ? (
        <Button onClick={addAgent}>Add as an agent</Button>
      ) : (
        <span className="agents-facts truncate" title={note}>
          {note}
        </span>
      )}
    </li>
  );
}
