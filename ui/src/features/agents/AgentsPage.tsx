import type { ReactNode } from "react";
import { useRead } from "../../api/read";
import { dialog } from "../../app/route";
import { PageBody, PageHeader } from "../../kit/Page";
import { useStore } from "../../lib/store";
import { AgentDialog } from "./AgentDialog";
import { AgentList } from "./AgentList";
import { RuntimeList } from "./RuntimeList";
import { SandboxSection } from "./SandboxSection";
import { SkillDialog } from "./SkillDialog";
import { SkillList } from "./SkillList";
import { TeamDialog } from "./TeamDialog";
import { TeamList } from "./TeamList";
import "./agents.css";

/** `runtime` is the one that the user came to look at. */
export function AgentsPage({ runtime }: { runtime: string | undefined }): ReactNode {
  const open = useStore(dialog);
  const runtimes = useRead("ListRuntimes", {}).data;
  const close = (): void => dialog.set(null);
  return (
    <>
      <PageHeader title="Agents" />
      <PageBody>
        <AgentList />
        <TeamList />
        <SkillList />
        <RuntimeList sought={runtime} />
        <SandboxSection />
      </PageBody>
      {open === "new-agent" && runtimes && <AgentDialog runtimes={runtimes} onClose={close} />}
      {open === "new-team" && <TeamDialog onClose={close} />}
      {open === "new-skill" && <SkillDialog onClose={close} />}
    </>
  );
}
