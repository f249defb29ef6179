import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import type { Automation, SavedAutomation, Schedule, SettingKey, Time } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { CommandLine } from "../../kit/Copy";
import { Countdown } from "../../kit/figures";
import { FormModal } from "../../kit/Modal";
import { Crumb, PageBody, PageHeader } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { TypedText } from "../../kit/TypedText";
import { weekdayClock } from "../../lib/format";
import { useShortcuts } from "../../lib/shortcuts";
import { Attachments } from "../attachments/Attachments";
import { SETTINGS } from "../settings/names";
import { MODES, scheduleWords, triggerWords, trouble } from "./badges";
import { Controls } from "./Controls";
import type { Editing } from "./Editor";
import { History } from "./History";

type Saved = { onSaved: (saved: SavedAutomation) => void };

export function AutomationPage({
  name,
  onEdit,
  onSaved,
}: Saved & { name: string; onEdit: (editing: Editing) => void }): ReactNode {
  const { data, error } = useRead("GetAutomation", { automation: name });
  const automation = error ? undefined : data;
  const action = useAction();
  const back = (): void => go({ view: "automations" });
  useShortcuts({ back });
  const fault = automation && trouble(automation);
  const advice =
    automation?.paused === "failures" ? "The history says why. Resume it once that is mended." : "";
  return (
    <>
      <PageHeader
        title={
          <>
            <Crumb label="Automations" onClick={back} />
            <span className="truncate">{name}</span>
            {automation?.paused && <span className="tag">Paused</span>}
          </>
        }
      >
        {automation && (
          <Controls automation={automation} action={action} onEdit={() => onEdit({ saved: automation })} />
        )}
      </PageHeader>
      <PageBody>
        <ProblemNote problem={error} />
        {automation && (
          <>
            <div className="section">
              <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
              <ProblemNote problem={fault && { code: "refused", message: fault, advice }} />
              <Facts automation={automation} onSaved={onSaved} />
            </div>
            <History name={name} />
          </>
        )}
      </PageBody>
    </>
  );
}

function Coming({ schedule: { cron, zone }, next }: { schedule: Schedule; next: Time }): ReactNode {
  const later = useRead("PreviewSchedule", { cron, zone, from: next, count: 2 }).data?.coming ?? [];
  return (
    <Fact label="Next">
      <span>
        {weekdayClock(next)}, <Countdown to={next} />
      </span>
      <span className="faint truncate">Then {later.map(weekdayClock).join(" · ")}</span>
    </Fact>
  );
}

function Facts({ automation, onSaved }: Saved & { automation: Automation }): ReactNode {
  const { name, prompt, schedule, next_at, webhook, watch, label, assignee, model, project, mode } =
    automation;
  const { workspace, ...settings } = automation.settings;
  const [replacing, setReplacing] = useState(false);
  const where = [
    assignee || "No assignee",
    model,
    automation.effort && `${automation.effort} effort`,
    project ?? "Scratch folder",
    workspace === "worktree" && "In a worktree",
    MODES[mode].label,
  ];
  const own = Object.entries(settings).map(([key, value]) => `${SETTINGS[key as SettingKey].name}: ${value}`);
  return (
    <dl className="card automation-facts selectable">
      <Fact label="Prompt">
        <div className="automation-prompt">
          <TypedText text={prompt} />
          <Attachments files={automation.attachments} />
        </div>
      </Fact>
      {schedule && (
        <Fact label="Schedule">
          <span title={schedule.cron}>{scheduleWords(schedule)}</span>
        </Fact>
      )}
      {schedule && next_at && <Coming schedule={schedule} next={next_at} />}
      {webhook && (
        <Fact label="Webhook">
          <CommandLine command={webhook} />
          <Button small onClick={() => setReplacing(true)}>
            New secret…
          </Button>
          {replacing && (
            <FormModal
              title="Replace the secret?"
              submit="Replace secret"
              danger
              onClose={() => setReplacing(false)}
              onSubmit={() => command("EditAutomation", { automation: name, webhook: true }).then(onSaved)}
            >
              <p>Calls with the old secret are refused from now on. The URL stays the same.</p>
            </FormModal>
          )}
        </Fact>
      )}
      {watch && (
        <Fact label="Files">
          <code className="quoted">{watch}</code>
        </Fact>
      )}
      {label && (
        <Fact label="Label">
          <code className="quoted">{label}</code>
          <span className="faint truncate">Set on an issue by someone with write access</span>
        </Fact>
      )}
      {!schedule && !webhook && !watch && !label && <Fact label="Starts">{triggerWords(automation)}</Fact>}
      <Fact label="Work">{where.filter(Boolean).join(" · ")}</Fact>
      {own.length > 0 && <Fact label="Settings">{own.join(" · ")}</Fact>}
    </dl>
  );
}

function Fact({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    <div className="card-row">
      <dt>{label}</dt>
      <dd className="grow">{children}</dd>
    </div>
  );
}
