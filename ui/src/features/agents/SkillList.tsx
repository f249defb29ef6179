import { BookOpen, Plus, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Skill, SkillSource } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { dialog } from "../../app/route";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button } from "../../kit/Button";
import { FormModal } from "../../kit/Modal";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";

export function SkillList(): ReactNode {
  const { data: skills, error } = useRead("ListSkills", {});
  return (
    <Section
      title="Skills"
      note="Instructions that an agent loads when the work calls for them. Edit an agent to give it one."
      actions={
        <Button icon={Plus} onClick={() => dialog.set("new-skill")}>
          New skill
        </Button>
      }
    >
      <ProblemNote problem={error} />
      <ul className="card">
        {skills?.length === 0 && (
          <li className="card-row faint">No skills yet. Add a folder or a git repository with a SKILL.md.</li>
        )}
        {skills?.map((skill) => (
          <SkillRow key={skill.name} skill={skill} />
        ))}
      </ul>
    </Section>
  );
}

function origin(source: SkillSource): string {
  if (source.kind === "folder") return source.path;
  return [source.url, source.subfolder, source.reference].filter(Boolean).join(" · ");
}

function SkillRow({ skill }: { skill: Skill }): ReactNode {
  const [removing, setRemoving] = useState(false);
  const { name, description, agents } = skill;
  const facts = `${agents.length > 0 ? `Used by ${agents.join(", ")}` : "No agent has it"} · ${origin(skill.source)}`;
  return (
    <li className="card-row" aria-label={name}>
      <BookOpen className="team-mark" />
      <div className="grow">
        <p className="truncate" title={description}>
          <span className="strong">{name}</span> <span className="faint">{description}</span>
        </p>
        <p className="agents-facts truncate" title={facts}>
          {facts}
        </p>
      </div>
      <ActionMenu
        label={`More for skill ${name}`}
        entries={[{ label: "Remove…", icon: Trash2, danger: true, onSelect: () => setRemoving(true) }]}
      />
      {removing && (
        <FormModal
          title={`Remove ${name}?`}
          submit="Remove skill"
          danger
          onSubmit={() => command("RemoveSkill", { skill: name })}
          onClose={() => setRemoving(false)}
        >
          <p>Its agents lose it from their next run on. Its folder or repository is left alone.</p>
        </FormModal>
      )}
    </li>
  );
}
