import {
  CircleAlert,
  CircleCheck,
  CirclePause,
  CircleStop,
  LoaderCircle,
  SkipForward,
  Zap,
  ZapOff,
} from "lucide-react";
import type { Automation, AutomationMode, FiringResult, FiringSource, Schedule } from "../../api/generated";
import type { Badge } from "../../kit/Mark";
import { localZone } from "../../lib/zone";

export const RESULTS: Record<FiringResult, Badge> = {
  active: { label: "Active", icon: LoaderCircle, tone: "accent" },
  completed: { label: "Completed", icon: CircleCheck, tone: "success" },
  failed: { label: "Failed", icon: CircleAlert, tone: "danger" },
  stopped: { label: "Stopped", icon: CircleStop, tone: "neutral" },
  skipped: { label: "Skipped", icon: SkipForward, tone: "neutral" },
};

export const SOURCES: Record<FiringSource, string> = {
  schedule: "Schedule",
  webhook: "Webhook",
  files: "File change",
  label: "Label",
  manual: "Run now",
};

export const MODES: Record<AutomationMode, { label: string; hint: string }> = {
  create_task: { label: "Makes a task", hint: "It goes to Tasks, for you to review." },
  run_only: { label: "Only runs", hint: "It stays out of Tasks. Its result is in the history." },
};

/** Why it does not fire as it should. */
export function trouble({ paused, problem }: Automation): string | null {
  return paused === "failures" ? "Paused after too many failures in a row." : problem;
}

export function automationBadge(automation: Automation): Badge {
  if (trouble(automation)) return { label: "Not firing", icon: ZapOff, tone: "danger" };
  return automation.paused
    ? { label: "Paused", icon: CirclePause, tone: "neutral" }
    : { label: "On", icon: Zap, tone: "accent" };
}

export function scheduleWords({ words, zone }: Schedule): string {
  return zone === localZone() ? words : `${words} (${zone})`;
}

export function triggerWords({ schedule, webhook, watch, label }: Automation): string {
  const triggers = [
    schedule && scheduleWords(schedule),
    webhook && "On a webhook call",
    watch && `On changes to ${watch}`,
    label && `On issues labelled ${label}`,
  ];
  return triggers.filter(Boolean).join(" · ") || "Only when you run it";
}
