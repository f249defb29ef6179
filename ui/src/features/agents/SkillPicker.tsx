import type { ReactNode } from "react";
import { useRead } from "../../api/read";
import { Field, Toggle } from "../../kit/fields";

/** `changes` holds only what was switched, so that saving undoes nothing that was done elsewhere. */
type Props = {
  attached: string[];
  changes: Record<string, boolean>;
  onChanges: (changes: Record<string, boolean>) => void;
};

export function SkillPicker({ attached, changes, onChanges }: Props): ReactNode {
  const { data: skills = [] } = useRead("ListSkills", {});
  if (skills.length === 0) return null;
  return (
    <Field label="Skills">
      {(id) => (
        <ul id={id} className="skill-picker">
          {skills.map(({ name, description }) => (
            <li key={name} className="row">
              <Toggle
                label={`Skill ${name}`}
                on={Object.hasOwn(changes, name) ? !!changes[name] : attached.includes(name)}
                onChange={(on) => onChanges({ ...changes, [name]: on })}
              />
              <span className="truncate" title={description}>
                {name} <span className="faint">{description}</span>
              </span>
            </li>
          ))}
        </ul>
      )}
    </Field>
  );
}
