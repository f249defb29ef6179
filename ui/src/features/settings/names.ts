import type { Setting, SettingKey } from "../../api/generated";

/** The headings of the Settings page, in order. */
export const SECTIONS = [
  "Runs",
  "Loops and caps",
  "Automations",
  "Gates",
  "This app",
  "Disk use",
  "Prices",
  "Shortcuts",
] as const;

export type Group = (typeof SECTIONS)[number];

export const SETTINGS: Record<SettingKey, { name: string; group: Group }> = {
  default_agent: { name: "Default agent", group: "Runs" },
  max_concurrent_runs: { name: "Runs at a time", group: "Runs" },
  idle_timeout_min: { name: "Silence limit", group: "Runs" },
  agent_timeout_min: { name: "Run time limit", group: "Runs" },
  reconnect_grace_min: { name: "Wait for an offline runtime", group: "Runs" },
  workspace: { name: "Where tasks work", group: "Runs" },
  read_only: { name: "Ask only", group: "Runs" },
  plan_first: { name: "Plan first", group: "Runs" },
  base_branch: { name: "Base branch", group: "Runs" },
  setup_command: { name: "Set-up command", group: "Runs" },
  checkpoints: { name: "Checkpoints", group: "Runs" },
  max_checkpoint_gb: { name: "Space for checkpoints", group: "Runs" },
  min_free_gb: { name: "Disk space to keep free", group: "Runs" },
  until_done: { name: "Work until done", group: "Loops and caps" },
  check_command: { name: "Check command", group: "Loops and caps" },
  audit_by_agent: { name: "Audit by an agent", group: "Loops and caps" },
  max_spend_usd: { name: "Spend cap", group: "Loops and caps" },
  max_item_spend_usd: { name: "Spend cap for a batch’s item", group: "Loops and caps" },
  daily_spend_usd: { name: "Daily spend cap", group: "Loops and caps" },
  max_tokens: { name: "Token cap", group: "Loops and caps" },
  max_runtime_min: { name: "Working time cap", group: "Loops and caps" },
  max_iterations: { name: "Iteration cap", group: "Loops and caps" },
  max_talk_turns: { name: "Talk cap", group: "Loops and caps" },
  max_accept_checks: { name: "Failed checks and audits", group: "Loops and caps" },
  max_wait_min: { name: "Longest wait", group: "Loops and caps" },
  max_window_percent: { name: "Share of a usage window", group: "Loops and caps" },
  paid_overage: { name: "Go on with paid credits", group: "Loops and caps" },
  skip_while_active: { name: "Skip while the last one is active", group: "Automations" },
  close_unchanged: { name: "Close a task that changed nothing", group: "Automations" },
  webhook_port: { name: "Webhook port", group: "Automations" },
  gate_mode: { name: "When to ask", group: "Gates" },
  gate_hold_min: { name: "Wait at a gate", group: "Gates" },
  trust_repo_config: { name: "Trust repositories", group: "Gates" },
  waived_guards: { name: "Protections to run without", group: "Gates" },
  sandbox: { name: "Sandbox", group: "Gates" },
  sandbox_open: { name: "Open in the sandbox", group: "Gates" },
  editor: { name: "Editor", group: "This app" },
  notifications: { name: "Notifications", group: "This app" },
  notify_command: { name: "Notify command", group: "This app" },
  keep_awake: { name: "Keep the machine awake", group: "This app" },
  time_zone: { name: "Time zone", group: "This app" },
};

/** Whether one task can have its own value, to any effect. */
export function isForTasks({ key, global_only }: Setting): boolean {
  return !global_only && key !== "default_agent" && SETTINGS[key].group !== "Automations";
}

export function inWords(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
}
