import { type ReactNode, useState } from "react";
import type { Dependency } from "../../api/generated";
import { useRead } from "../../api/read";
import { Field } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";

type Props = {
  of: Dependency;
  title: string;
  submit: string;
  onSubmit: (replacement: string | undefined) => Promise<unknown>;
  onClose: () => void;
  children: ReactNode;
};

const LISTED_MAX = 8;

/** Confirms that an agent, a team or a runtime goes. It lists what uses it, and offers another in its place. */
export function RemoveDialog({ of, onSubmit, children, ...modal }: Props): ReactNode {
  const { data, error } = useRead("GetDependents", { of });
  const [replacement, setReplacement] = useState("");
  const users = data
    ? [
        ...data.automations.map((name) => `Automation ${name}`),
        ...data.teams.map((name) => `Team ${name}`),
        ...data.agents.map((name) => `Agent ${name}`),
        ...data.tasks.map(({ id, title }) => `${id} ${title}`),
      ]
    : [];
  const options = data?.replacements.map((name) => ({ value: name, label: name })) ?? [];
  return (
    <FormModal {...modal} danger onSubmit={() => onSubmit(replacement || undefined)}>
      {children}
      <ProblemNote problem={error} />
      {users.length > 0 && (
        <>
          <p className="strong">It is used by</p>
          <ul aria-label="Used by">
            {users.slice(0, LISTED_MAX).map((user) => (
              <li key={user} className="truncate">
                {user}
              </li>
            ))}
            {users.length > LISTED_MAX && <li className="faint">and {users.length - LISTED_MAX} more</li>}
          </ul>
          <Field label="Replace with" hint="Whatever is left stuck shows in Needs you.">
            {(id) => (
              <Picker
                id={id}
                label="Replace with"
                value={replacement}
                options={[{ value: "", label: "Nothing" }, ...options]}
                onChange={setReplacement}
              />
            )}
          </Field>
        </>
      )}
    </FormModal>
  );
}
