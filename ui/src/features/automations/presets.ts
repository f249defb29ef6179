import { BookOpenText, FlaskConical, type LucideIcon, Newspaper, PackageCheck } from "lucide-react";
import type { Draft } from "./draft";

export const SCHEDULES: { cron: string; label: string }[] = [
  { cron: "0 * * * *", label: "Hourly" },
  { cron: "0 2 * * *", label: "Nightly" },
  { cron: "0 9 * * *", label: "Daily" },
  { cron: "0 9 * * mon-fri", label: "Weekdays" },
  { cron: "0 9 * * mon", label: "Weekly" },
  { cron: "0 9 1 * *", label: "Monthly" },
];

export type Preset = {
  icon: LucideIcon;
  does: string;
  when: string;
  draft: Partial<Draft> & { name: string };
};

export const PRESETS: Preset[] = [
  {
    icon: FlaskConical,
    does: "Runs the tests, and fixes what has broken.",
    when: "Every night",
    draft: {
      name: "Nightly tests",
      cron: "0 2 * * *",
      settings: { close_unchanged: "on" },
      prompt:
        "Run the whole test suite. If a test fails, find the cause and fix it; never skip or weaken a test. If all pass, change nothing and say so.",
    },
  },
  {
    icon: PackageCheck,
    does: "Takes the safe updates, and lists the rest.",
    when: "Every Monday",
    draft: {
      name: "Update dependencies",
      cron: "0 9 * * mon",
      settings: { close_unchanged: "on" },
      prompt:
        "Update the dependencies to their latest compatible versions. Run the tests, and fix what breaks. List the major updates that you left, each with what it would take.",
    },
  },
  {
    icon: Newspaper,
    does: "Sums up the latest commits, and flags risks.",
    when: "On weekday mornings",
    draft: {
      name: "Morning digest",
      cron: "0 9 * * mon-fri",
      mode: "run_only",
      prompt:
        "Sum up the commits since the last working day in a few lines. Point out anything that looks risky or untested. Change no files.",
    },
  },
  {
    icon: BookOpenText,
    does: "Corrects the docs where the code has moved on.",
    when: "Every month",
    draft: {
      name: "Keep the docs true",
      cron: "0 9 1 * *",
      settings: { close_unchanged: "on" },
      prompt:
        "Compare the README and the docs with the code, starting with what changed in the last month. Correct what is no longer true. If all of it holds, change nothing.",
    },
  },
];
