import { Bot, Crown, Plus, X } from "lucide-react";
import type { ReactNode } from "react";
import type { Member, Team } from "../../api/generated";
import { command } from "../../api/host";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button, IconButton } from "../../kit/Button";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { useDraft } from "../../lib/draft";
import { useAgents } from "../tasks/pickers";

export function TeamDialog({ team, onClose }: { team?: Team; onClose: () => void }): ReactNode {
  const draft = useDraft(`team:${team?.name ?? ""}`, {
    name: team?.name ?? "",
    members: team?.members ?? [],
  });
  const { name, members } = draft.value;
  const setMembers = (members: Member[]): void => draft.edit({ members });
  const others = useAgents().filter((agent) => !members.some((member) => member.agent === agent.name));
  const without = (member: Member): Member[] => members.filter((other) => other !== member);
  const save = (): Promise<Team> =>
    team ? command("EditTeam", { team: team.name, name, members }) : command("AddTeam", { name, members });
  return (
    <FormModal
      title={team ? `Edit ${team.name}` : "New team"}
      submit={team ? "Save" : "Add team"}
      wide
      draft={draft}
      onSubmit={save}
      onClose={onClose}
    >
      <Field label="Name">
        {(id) => <Input id={id} placeholder="pair" value={name} onText={(name) => draft.edit({ name })} />}
      </Field>
      <ol className="team-members" aria-label="Members">
        {members.map((member, seat) => (
          <li key={member.agent} data-row={`member:${member.agent}`}>
            <span className="row">
              <span className="strong truncate">{member.agent}</span>
              {seat === 0 && <span className="tag">Leader</span>}
            </span>
            <Input
              aria-label={`Role of ${member.agent}`}
              placeholder="Its role, which every member is told"
              data-row-focus
              value={member.role}
              onText={(role) => setMembers(members.with(seat, { ...member, role }))}
            />
            {seat === 0 ? (
              <span />
            ) : (
              <IconButton
                icon={Crown}
                label={`Make ${member.agent} the leader`}
                onClick={() => setMembers([member, ...without(member)])}
              />
            )}
            <IconButton
              icon={X}
              label={`Remove ${member.agent}`}
              onClick={() => setMembers(without(member))}
            />
          </li>
        ))}
      </ol>
      <div className="row">
        {others.length > 0 && (
          <ActionMenu
            trigger={<Button icon={Plus}>Add a member</Button>}
            entries={others.map(({ name: agent }) => ({
              label: agent,
              icon: Bot,
              onSelect: () => setMembers([...members, { agent, role: "" }]),
            }))}
          />
        )}
        <span className="field-hint">The leader takes each turn that no post hands to another member.</span>
      </div>
    </FormModal>
  );
}
