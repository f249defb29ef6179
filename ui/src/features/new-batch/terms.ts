// A batch's budget and commands: what the fields show, and the settings that this amounts to.

import type { BatchPreview } from "../../api/generated";
import type { Chosen } from "../loops/LoopOptions";

export const TERMS = ["max_spend_usd", "max_item_spend_usd", "check_command", "setup_command"] as const;

export type Term = (typeof TERMS)[number];

/** Returns what each field holds until the user types in it. */
export function offered(preview: BatchPreview): Record<Term, string> {
  const sum = (usd: number | null): string => (usd === null ? "" : usd.toFixed(2));
  return {
    max_spend_usd: sum(preview.max_spend_usd),
    max_item_spend_usd: sum(preview.max_item_spend_usd),
    check_command: preview.check_command ?? preview.found_check ?? "",
    setup_command: preview.setup_command ?? preview.found_setup ?? "",
  };
}

/** A command that was found applies only if it is sent, and a term that the user has cleared is off. */
export function toSettings(typed: Chosen, preview: BatchPreview): Chosen {
  const settings: Chosen = {};
  if (preview.found_check) settings.check_command = preview.found_check;
  if (preview.found_setup) settings.setup_command = preview.found_setup;
  for (const [key, text] of Object.entries(typed) as [Term, string][]) {
    if (text.trim()) settings[key] = text;
    else if (TERMS.includes(key)) settings[key] = "off";
  }
  return settings;
}
