import { ClipboardList, Eye, Pencil } from "lucide-react";
import type { ReactNode } from "react";
import { type Option, Picker } from "../../kit/Picker";
import type { Access } from "./options";

const OPTIONS: Option<Access>[] = [
  { value: "work", label: "May edit", icon: <Pencil /> },
  { value: "plan", label: "Plan first", icon: <ClipboardList />, hint: "Edits once you accept its plan" },
  { value: "ask", label: "Ask only", icon: <Eye />, hint: "Changes nothing, waits for nothing" },
];

export function AccessPicker(props: { value: Access; onChange: (access: Access) => void }): ReactNode {
  return <Picker quiet label="Access" options={OPTIONS} {...props} />;
}

/** For a chat or an automation, which does not plan first. */
export function AskPicker({ ask, onChange }: { ask: boolean; onChange: (ask: boolean) => void }): ReactNode {
  return (
    <Picker
      quiet
      label="Access"
      value={ask ? "ask" : "work"}
      options={OPTIONS.filter(({ value }) => value !== "plan")}
      onChange={(value) => onChange(value === "ask")}
    />
  );
}
