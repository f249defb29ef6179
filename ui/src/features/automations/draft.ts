import type {
  AddAutomation,
  Attachment,
  Automation,
  AutomationMode,
  EditAutomation,
  Priority,
} from "../../api/generated";
import { invalid } from "../../api/problem";
import { localZone } from "../../lib/zone";
import { type Chosen, filled } from "../loops/LoopOptions";
import { assignee, place } from "../tasks/pickers";

/** An automation as it is typed. A trigger that is turned off keeps its text. */
export type Draft = {
  name: string;
  prompt: string;
  assignee: string | null;
  project: string;
  mode: AutomationMode;
  model: string;
  effort: string;
  priority: Priority;
  settings: Chosen;
  attachments: Attachment[];
  scheduled: boolean;
  cron: string;
  zone: string;
  webhook: boolean;
  watching: boolean;
  watch: string;
  labelled: boolean;
  label: string;
};

export function draftOf(saved?: Automation): Draft {
  return {
    name: saved?.name ?? "",
    prompt: saved?.prompt ?? "",
    assignee: saved?.assignee ?? null,
    project: saved?.project ?? "",
    mode: saved?.mode ?? "create_task",
    model: saved?.model ?? "",
    effort: saved?.effort ?? "",
    priority: saved?.priority ?? "normal",
    settings: saved?.settings ?? {},
    attachments: saved?.attachments ?? [],
    scheduled: !saved || !!saved.schedule,
    cron: saved?.schedule?.cron ?? "0 9 * * mon-fri",
    zone: saved?.schedule?.zone ?? localZone(),
    webhook: !!saved?.webhook,
    watching: !!saved?.watch,
    watch: saved?.watch ?? "",
    labelled: !!saved?.label,
    label: saved?.label ?? "",
  };
}

/** A worktree lacks the uncommitted file that fires a trigger, and nobody merges the work of a mere run. */
function needsProjectFolder({ watching, mode }: Draft): boolean {
  return watching || mode === "run_only";
}

/** Where it works unless the user chooses. One that is saved stays put, unless this edit gives it cause to move. */
export function presetWorkspace(draft: Draft, saved?: Automation): string | undefined {
  const neededBefore = saved?.project === draft.project && needsProjectFolder(draftOf(saved));
  return needsProjectFolder(draft) && !neededBefore ? "in_place" : saved?.settings.workspace;
}

export function whole(draft: Draft): AddAutomation {
  const { name, prompt, mode, priority, webhook, scheduled, cron, zone, watching, watch, labelled, label } =
    draft;
  // The engine reads an empty one as no trigger, which is not what its switch says.
  if (scheduled && !cron.trim()) throw invalid("The schedule is empty.", "Choose one, or turn it off.");
  if (watching && !watch.trim())
    throw invalid("No files are named.", "Write a glob like “src/**/*.rs”, or turn the trigger off.");
  if (labelled && !label.trim())
    throw invalid("No label is named.", "Write its name, or turn the trigger off.");
  return {
    name,
    prompt,
    mode,
    priority,
    webhook,
    assignee: assignee(draft.assignee),
    place: place(draft.project),
    model: draft.model.trim(),
    effort: draft.effort,
    settings: filled(draft.settings),
    attachments: draft.attachments,
    cron: scheduled ? cron : "",
    zone: scheduled ? zone : undefined,
    watch: watching ? watch : "",
    label: labelled ? label.trim() : "",
  };
}

/** Only what the user changed. Sending `webhook: true` again would replace the secret. */
export function changes(saved: Automation, draft: Draft): EditAutomation {
  const before: Record<string, unknown> = whole(draftOf(saved));
  const changed = Object.entries(whole(draft)).filter(
    ([key, value]) => JSON.stringify(value) !== JSON.stringify(before[key]),
  );
  return { automation: saved.name, ...Object.fromEntries(changed) };
}
