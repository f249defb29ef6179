import { Eye, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { type Option, Picker } from "../../kit/Picker";

const OPTIONS: Option<"work" | "ask">[] = [
  { value: "work", label: "May edit", icon: <Pencil /> },
  { value: "ask", label: "Ask only", icon: <Eye />, hint: "Changes nothing, waits for nothing" },
];

export function AskPicker({ ask, onChange }: { ask: boolean; onChange: (ask: boolean) => void }): ReactNode {
  return (
    <Picker
      quiet
      label="Access"
      value={ask ? "ask" : "work"}
      options={OPTIONS}
      onChange={(value) => onChange(value === "ask")}
    />
  );
}
