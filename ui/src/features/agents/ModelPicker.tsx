import { Popover } from "@base-ui/react/popover";
import { Brain, ChevronDown, Cpu } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Agent } from "../../api/generated";
import { Button } from "../../kit/Button";
import { ModelList } from "./ModelList";
import type { ModelChoice } from "./models";
import "../../kit/popup.css";
import "./models.css";

export type ModelProps = {
  /** Which half of the choice it edits. */
  field: keyof ModelChoice;
  value: ModelChoice;
  onChange: (value: ModelChoice) => void;
  /** The agent or the runtime whose CLI is asked. Left out, it is the default agent. */
  source: string | undefined;
  /** The agent that an empty choice is left to. Without one, it is left to the CLI. */
  agent?: Agent;
};

const LOOKS = {
  model: { label: "Model", icon: Cpu, unset: "Default model" },
  effort: { label: "Reasoning effort", icon: Brain, unset: "Default effort" },
};

/** The CLI is started only once the list is opened. `quiet` is for rows of properties. */
export function ModelPicker({
  id,
  quiet,
  ...props
}: ModelProps & { id?: string; quiet?: boolean }): ReactNode {
  const { field, value, onChange, agent } = props;
  const [open, setOpen] = useState(false);
  const { label, icon, unset } = LOOKS[field];
  const present = value[field] || agent?.[field];
  const isInherited = !value[field] && !!present;
  const choose = (choice: ModelChoice): void => {
    setOpen(false);
    if (choice.model !== value.model || choice.effort !== value.effort) onChange(choice);
  };
  return (
    <Popover.Root open={open} onOpenChange={setOpen}>
      <Popover.Trigger
        id={id}
        role="combobox"
        aria-label={label}
        title={isInherited ? `${label}, as set for ${agent?.name}` : label}
        render={<Button variant={quiet ? "quiet" : "plain"} small={quiet} icon={quiet ? icon : undefined} />}
      >
        <span className="picker-value truncate">
          {present || (quiet ? unset : "The CLI’s default")}
          {present && quiet && field === "effort" && " effort"}
        </span>
        {!quiet && <ChevronDown className="faint" />}
      </Popover.Trigger>
      <Popover.Portal>
        <Popover.Positioner className="popup-layer" align="start" sideOffset={4}>
          <Popover.Popup className="popup multi-picker model-list" aria-label={`Choose the ${field}`}>
            <ModelList {...props} onChange={choose} />
          </Popover.Popup>
        </Popover.Positioner>
      </Popover.Portal>
    </Popover.Root>
  );
}

/** Both halves of the choice, for a task's row of properties. */
export function ModelChips(props: Omit<ModelProps, "field" | "source">): ReactNode {
  return (
    <>
      <ModelPicker quiet field="model" source={props.agent?.name} {...props} />
      <ModelPicker quiet field="effort" source={props.agent?.name} {...props} />
    </>
  );
}
