import { type LucideIcon, Play, Repeat, ShieldQuestion, SlidersHorizontal, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Setting, SettingKey } from "../../api/generated";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button, IconButton } from "../../kit/Button";
import { Input } from "../../kit/fields";
import { Picker } from "../../kit/Picker";
import { Sentence } from "../../kit/Sentence";
import type { Chosen } from "../loops/LoopOptions";
import { type Group, inWords, isForTasks, SETTINGS } from "../settings/names";

/** These have controls of their own, where they apply. */
const SHOWN: SettingKey[] = [
  "read_only",
  "workspace",
  "until_done",
  "check_command",
  "max_spend_usd",
  "max_item_spend_usd",
  "max_iterations",
];

const ICONS: Partial<Record<Group, LucideIcon>> = { "Loops and caps": Repeat, Gates: ShieldQuestion };

type Props = {
  chosen: Chosen;
  onChange: (chosen: Chosen) => void;
  inherited: Setting[];
  /** Further settings that have controls of their own. */
  shown?: readonly SettingKey[];
};

const others = ({ inherited, shown = [] }: Props): Setting[] =>
  inherited.filter((one) => isForTasks(one) && ![...SHOWN, ...shown].includes(one.key));

/** Offers every other setting that a task can have. */
export function MoreButton(props: Props): ReactNode {
  const { chosen, onChange } = props;
  return (
    <ActionMenu
      trigger={
        <Button variant="quiet" small icon={SlidersHorizontal}>
          More
        </Button>
      }
      entries={others(props).map(
        ({ key, value, choices }) =>
          !(key in chosen) && {
            label: SETTINGS[key].name,
            icon: ICONS[SETTINGS[key].group] ?? Play,
            onSelect: () => onChange({ ...chosen, [key]: choices.length > 0 ? value : "" }),
          },
      )}
    />
  );
}

export function MoreSettings(props: Props): ReactNode {
  const { chosen, onChange } = props;
  return others(props).map(({ key, value: usual, choices, meaning }) => {
    const { [key]: value, ...rest } = chosen;
    if (value === undefined) return null;
    const { name } = SETTINGS[key];
    const set = (text: string): void => onChange({ ...chosen, [key]: text });
    return (
      <div key={key} className="more-setting">
        <span className="muted truncate">{name}</span>
        {choices.length > 0 ? (
          <Picker
            label={name}
            value={value}
            options={choices.map((one) => ({ value: one, label: inWords(one) }))}
            onChange={set}
          />
        ) : (
          <Input aria-label={name} placeholder={usual} value={value} onText={set} />
        )}
        <IconButton icon={X} small label={`Remove ${name}`} onClick={() => onChange(rest)} />
        <p className="field-hint">
          <Sentence text={meaning} />
        </p>
      </div>
    );
  });
}
