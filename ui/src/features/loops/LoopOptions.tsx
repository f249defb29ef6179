import { ListChecks, Repeat, Wallet } from "lucide-react";
import type { ReactNode } from "react";
import type { Setting, SettingKey } from "../../api/generated";
import { Input, Toggle } from "../../kit/fields";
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
  /** It has a loop's default caps even if it is not one. */
  unattended?: boolean;
};

export function isLoop({ chosen, inherited, team }: Omit<Props, "onChange">): boolean {
  return team || (chosen.until_done ?? inherited.find(({ key }) => key === "until_done")?.value) === "on";
}

export function LoopOptions(props: Props): ReactNode {
  const { chosen, onChange, inherited, team, unattended } = props;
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
      </span>
      <span className="chip-input">
        <Wallet />
        {input("max_spend_usd", "Spend cap", (usd) => `Up to $${usd}`)}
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
