import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { Scope, Setting, SettingKey } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { IconButton } from "../../kit/Button";
import { InPlaceInput } from "../../kit/fields";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";

const NAMES: Record<SettingKey, string> = {
  default_agent: "Default agent",
  max_concurrent_runs: "Runs at a time",
  idle_timeout_min: "Silence limit",
  agent_timeout_min: "Run time limit",
  reconnect_grace_min: "Wait for an offline runtime",
  workspace: "Where tasks work",
  base_branch: "Base branch",
  setup_command: "Set-up command",
  checkpoints: "Checkpoints",
  max_checkpoint_gb: "Space for checkpoints",
  until_done: "Work until done",
  check_command: "Check command",
  audit_by_agent: "Audit by an agent",
  max_spend_usd: "Spend cap",
  daily_spend_usd: "Daily spend cap",
  max_tokens: "Token cap",
  max_runtime_min: "Working time cap",
  max_iterations: "Iteration cap",
  max_talk_turns: "Talk cap",
  max_accept_checks: "Failed audits allowed",
  max_wait_min: "Longest wait",
  max_window_percent: "Share of a usage window",
  gate_mode: "When to ask",
  gate_hold_min: "Wait at a gate",
  trust_repo_config: "Trust repositories",
  notifications: "Notifications",
  keep_awake: "Keep the machine awake",
};

type Group = "runs" | "gates" | "app";

/** Every other key is listed under Runs. */
const GROUPS: Partial<Record<SettingKey, Group>> = {
  gate_mode: "gates",
  gate_hold_min: "gates",
  trust_repo_config: "gates",
  notifications: "app",
};

/** A group's rows, for a `card` list. */
export function EngineSettings({ group, project }: { group: Group; project?: string }): ReactNode {
  const scope: Scope = project ? { kind: "project", project } : { kind: "global" };
  const { data: settings, error } = useRead("ListSettings", { scope }, { keep: true });
  if (error)
    return (
      <li>
        <ProblemNote problem={error} />
      </li>
    );
  return settings
    ?.filter(({ key }) => (GROUPS[key] ?? "runs") === group)
    .map((setting) => <SettingRow key={`${project}/${setting.key}`} setting={setting} scope={scope} />);
}

function inWords(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll("_", " ");
}

function SettingRow({ setting, scope }: { setting: Setting; scope: Scope }): ReactNode {
  const action = useAction();
  const { key, value, choices } = setting;
  const name = NAMES[key];
  const set = (next: string | null, saved?: () => void): void =>
    action.run(() => command("SetSetting", { key, value: next, scope }).then(saved));
  const resets =
    scope.kind === "global" ? `Go back to the default, ${setting.default || "none"}` : "Use the global value";
  return (
    <li aria-label={name}>
      <div className="card-row">
        <div className="grow">
          <p className="row">
            <span className="setting-name">{name}</span>
            <code className="faint selectable truncate">{key}</code>
          </p>
          <p className="setting-meaning">
            <Sentence text={setting.meaning} />
          </p>
        </div>
        {setting.source === scope.kind && (
          <IconButton icon={Undo2} label={resets} onClick={() => set(null)} />
        )}
        <div className="setting-value">
          {setting.global_only && scope.kind !== "global" ? (
            <span className="faint">{value}, for all projects</span>
          ) : choices.length > 0 ? (
            <Picker
              label={name}
              value={value}
              options={choices.map((choice) => ({ value: choice, label: inWords(choice) }))}
              onChange={set}
            />
          ) : (
            <InPlaceInput
              aria-label={name}
              placeholder="Not set"
              value={value}
              onSave={(text, saved) => set(text.trim() || null, saved)}
            />
          )}
        </div>
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
}
