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
import { SETTING_NAMES } from "./names";

type Group = "runs" | "loops" | "automations" | "gates" | "app";

/** Every other key is listed under Runs. */
const GROUPS: Partial<Record<SettingKey, Group>> = {
  until_done: "loops",
  check_command: "loops",
  audit_by_agent: "loops",
  max_spend_usd: "loops",
  daily_spend_usd: "loops",
  max_tokens: "loops",
  max_runtime_min: "loops",
  max_iterations: "loops",
  max_talk_turns: "loops",
  max_accept_checks: "loops",
  max_wait_min: "loops",
  max_window_percent: "loops",
  skip_while_active: "automations",
  close_unchanged: "automations",
  webhook_port: "automations",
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
  const name = SETTING_NAMES[key];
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
