import { CircleStop, Clock3, Zap } from "lucide-react";
import type { ReactNode } from "react";
import type { Timing } from "../../api/generated";
import { type Option, Picker } from "../../kit/Picker";

const OPTIONS: Option<Timing>[] = [
  { value: "now", label: "During this run", icon: <Zap />, hint: "At its next step" },
  { value: "after_run", label: "After this run", icon: <Clock3 /> },
  { value: "interrupt", label: "Interrupt and send", icon: <CircleStop /> },
];

type Props = { value: Timing; steerable: boolean; onChange: (timing: Timing) => void };

export function TimingPicker({ value, steerable, onChange }: Props): ReactNode {
  const options = OPTIONS.filter((option) => steerable || option.value !== "now");
  const shown = value === "now" && !steerable ? "after_run" : value;
  return <Picker quiet label="When to send" value={shown} options={options} onChange={onChange} />;
}
