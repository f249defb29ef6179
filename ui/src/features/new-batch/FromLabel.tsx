import { X } from "lucide-react";
import type { ReactNode } from "react";
import type { Action } from "../../api/action";
import { Button, IconButton } from "../../kit/Button";
import { Input } from "../../kit/fields";
import { edit, takeIssues } from "./draft";

type Props = { label: string; project: string; action: Action };

/** Makes the list from the open issues that have a label. */
export function FromLabel({ label, project, action }: Props): ReactNode {
  const list = (): void => {
    if (label.trim()) action.run(() => takeIssues(project, label.trim()));
  };
  return (
    <div className="row">
      <Input
        aria-label="Label"
        autoFocus
        placeholder={`A label on the GitHub issues of ${project}`}
        value={label}
        onText={(text) => edit({ label: text })}
        onKeyDown={(event) => {
          if (event.key !== "Enter" || event.keyCode === 229) return;
          event.preventDefault();
          list();
        }}
      />
      <Button disabled={!label.trim()} aria-busy={action.pending} onClick={list}>
        List the issues
      </Button>
      <IconButton icon={X} label="Do not use a label" onClick={() => edit({ label: undefined })} />
    </div>
  );
}
