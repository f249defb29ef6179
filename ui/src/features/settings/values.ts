// A setting's value in words, for the window. The engine calls every unset value `off`.

import type { Setting, SettingKey } from "../../api/generated";
import { inWords } from "./names";

/** What `off` comes to, where that is not simply the absence of a limit. */
const WHEN_OFF: Partial<Record<SettingKey, string>> = {
  default_agent: "Automatic",
  base_branch: "The current one",
  setup_command: "None",
  check_command: "None",
  max_item_spend_usd: "Automatic",
  webhook_port: "A free one",
  waived_guards: "None",
  sandbox_open: "None",
  editor: "Automatic",
  notify_command: "None",
};

export function describe({ key, choices }: Setting, value: string): string {
  if (choices.length > 0) return inWords(value);
  return value === "off" ? (WHEN_OFF[key] ?? "No limit") : value;
}

/** What applies while this scope leaves the setting empty. */
export function describeInherited(setting: Setting): string {
  const { value, value_in_loop, inherited, source } = setting;
  if (source === "default" && value_in_loop !== value) return `${value_in_loop} for a loop`;
  return describe(setting, inherited);
}
