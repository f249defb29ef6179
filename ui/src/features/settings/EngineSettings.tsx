import type { ReactNode } from "react";
import type { Scope } from "../../api/generated";
import { useRead } from "../../api/read";
import { ProblemNote } from "../../kit/ProblemNote";
import { type Group, isForTasks, SETTINGS } from "./names";
import { SettingRow } from "./SettingRow";
import "./settings.css";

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
