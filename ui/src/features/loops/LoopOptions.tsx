import { ListChecks, Repeat, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import type { Setting, SettingKey } from "../../api/generated";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { Input, Toggle } from "../../kit/fields";
import { dollars } from "../../lib/format";
import "./loops.css";

/** Settings for one task, as typed. What is left out or blank is inherited. */
export type Chosen = Partial<Record<SettingKey, string>>;

export function filled(chosen: Chosen): Chosen {
  return Object.fromEntries(Object.entries(chosen).filter(([, value]) => value.trim()));
}

type Props = {
  chosen: Chosen;
  onChange: (chosen: Chosen) => void;
  inherited: Setting[];
  team: boolean;
  /** Empty is none. */
  project: string;
  /** It has a loop's default caps even if it is not one. */
  unattended?: boolean;
};

export function isLoop({ chosen, inherited, team }: Pick<Props, "chosen" | "inherited" | "team">): boolean {
  return team || (chosen.until_done ?? inherited.find(({ key }) => key === "until_done")?.value) === "on";
}

export function LoopOptions(props: Props): ReactNode {
  const { chosen, onChange, inherited, team, project, unattended } = props;
  const unchecked =
    !chosen.check_command && inherited.some(({ key, value }) => key === "check_command" && value === "off");
  const suggested = useRead("SuggestCheck", { project }, { off: !project, brief: true }).data;
  const loop = isLoop(props);
  const input = (key: SettingKey, label: string, hint: (value: string) => string): ReactNode => {
    const setting = inherited.find((one) => one.key === key);
    const value = (loop || unattended ? setting?.value_in_loop : setting?.value) ?? "off";
    return (
      <Input
        aria-label={label}
        title={label}
        placeholder={value === "off" ? label : hint(value)}
        value={chosen[key] ?? ""}
        onText={(text) => onChange({ ...chosen, [key]: text })}
      />
    );
  };
  return (
    <div className="new-task-options loop-options">
      <span className="loop-toggle" title={team ? "A team always works until done" : undefined}>
        <Toggle
          label="Until done"
          on={loop}
          onChange={(on) => team || onChange({ ...chosen, until_done: on ? "on" : "off" })}
        />
        Until done
      </span>
      <span className="chip-input loop-check">
        <ListChecks />
        {input("check_command", "Check command", (command) => command)}
        {unchecked && suggested && (
          <Button
            variant="quiet"
            small
            title="Suggested from the project’s files"
            onClick={() => onChange({ ...chosen, check_command: suggested })}
          >
            <span className="link">Use {suggested}</span>
          </Button>
        )}
      </span>
      <span className="chip-input">
        <Wallet />
        {input("max_spend_usd", "Spend cap", (usd) => `Up to ${dollars(Number(usd))}`)}
      </span>
      {loop && (
        <span className="chip-input">
          <Repeat />
          {input("max_iterations", "Iteration cap", (turns) => `Up to ${turns} turns`)}
        </span>
      )}
    </div>
  );
}
