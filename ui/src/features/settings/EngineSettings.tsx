import { Undo2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { Scope, Setting } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { IconButton } from "../../kit/Button";
import { InPlaceInput } from "../../kit/InPlaceInput";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { useAgents } from "../tasks/pickers";
import { type Group, inWords, isForTasks, SETTINGS } from "./names";
import "./settings.css";

const RESETS = { project: "Use the global value", task: "Use the project’s or the global value" };

/** A group's rows, for a `card` list. */
export function EngineSettings({ group, scope }: { group: Group; scope: Scope }): ReactNode {
  const { data: settings, error } = useRead("ListSettings", { scope }, { keep: true });
  if (error)
    return (
      <li>
        <ProblemNote problem={error} />
      </li>
    );
  return settings
    ?.filter(
      (setting) => SETTINGS[setting.key].group === group && (scope.kind !== "task" || isForTasks(setting)),
    )
    .map((setting) => (
      <SettingRow key={JSON.stringify([scope, setting.key])} setting={setting} scope={scope} />
    ));
}

function SettingRow({ setting, scope }: { setting: Setting; scope: Scope }): ReactNode {
  const action = useAction();
  const { key, value, choices } = setting;
  const { name } = SETTINGS[key];
  const set = (next: string | null, saved?: () => void): void =>
    action.run(() => command("SetSetting", { key, value: next, scope }).then(saved));
  const resets =
    scope.kind === "global" ? `Go back to the default, ${setting.default || "none"}` : RESETS[scope.kind];
  return (
    <li aria-label={name}>
      <div className="card-row">
        <div className="grow">
          <p className="row">
            <span className="setting-name">{name}</span>
            <code className="faint selectable truncate">{key}</code>
            {scope.kind === "task" && setting.source === "project" && (
              <span className="tag">From the project</span>
            )}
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
              list={key === "default_agent" || key === "time_zone" ? key : undefined}
              value={setting.source === "default" && value === "off" ? "" : value}
              onSave={(text, saved) => set(text.trim() || null, saved)}
            />
          )}
          {key === "default_agent" && <AgentNames id={key} />}
          {key === "time_zone" && (
            <Suggestions id={key} values={[setting.default, ...Intl.supportedValuesOf("timeZone")]} />
          )}
        </div>
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
}

function AgentNames({ id }: { id: string }): ReactNode {
  return <Suggestions id={id} values={useAgents().map(({ name }) => name)} />;
}

function Suggestions({ id, values }: { id: string; values: string[] }): ReactNode {
  return (
    <datalist id={id}>
      {values.map((value) => (
        <option key={value} value={value} />
      ))}
    </datalist>
  );
}
