import { Plus, Trash2, Users } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Team } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { dialog } from "../../app/route";
import { ActionMenu } from "../../kit/ActionMenu";
import { Button } from "../../kit/Button";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { RemoveDialog } from "./RemoveDialog";
import { TeamDialog } from "./TeamDialog";

export function TeamList(): ReactNode {
  const { data: teams, error } = useRead("ListTeams", {});
  return (
    <Section
      title="Teams"
      note="A team takes turns on a task until it is done. Its members stand in for each other, and audit each other’s work."
      actions={
        <Button icon={Plus} onClick={() => dialog.set("new-team")}>
          New team
        </Button>
      }
    >
      <ProblemNote problem={error} />
      <ul className="card">
        {teams?.length === 0 && (
          <li className="card-row faint">No teams yet. Pair two providers to work through a usage limit.</li>
        )}
        {teams?.map((team) => (
          <TeamRow key={team.name} team={team} />
        ))}
      </ul>
    </Section>
  );
}

function TeamRow({ team }: { team: Team }): ReactNode {
  const [open, setOpen] = useState<"edit" | "remove" | null>(null);
  const members = team.members.map(({ agent }, seat) => (seat === 0 ? `${agent} (leader)` : agent));
  return (
    <li className="card-row" aria-label={team.name}>
      <Users className="team-mark" />
      <div className="grow">
        <p className="strong truncate">{team.name}</p>
        <p className="agents-facts truncate">{members.join(" · ") || "No members"}</p>
      </div>
      <Button onClick={() => setOpen("edit")}>Edit</Button>
      <ActionMenu
        label={`More for team ${team.name}`}
        entries={[{ label: "Remove…", icon: Trash2, danger: true, onSelect: () => setOpen("remove") }]}
      />
      {open === "edit" && <TeamDialog team={team} onClose={() => setOpen(null)} />}
      {open === "remove" && (
        <RemoveDialog
          of={{ kind: "team", name: team.name }}
          title={`Remove ${team.name}?`}
          submit="Remove team"
          onSubmit={(replacement) => command("RemoveTeam", { team: team.name, replacement })}
          onClose={() => setOpen(null)}
        >
          <p>Unless you replace it, its open tasks are left with no assignee. Its agents stay.</p>
        </RemoveDialog>
      )}
    </li>
  );
}
