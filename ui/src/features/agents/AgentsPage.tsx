import type { ReactNode } from "react";
import { PageBody, PageHeader } from "../../kit/Page";
import { AgentList } from "./AgentList";
import { RuntimeList } from "./RuntimeList";
import { SkillList } from "./SkillList";
import { TeamList } from "./TeamList";
import "./agents.css";

/** `runtime` is the one that the user came to look at. */
export function AgentsPage({ runtime }: { runtime: string | undefined }): ReactNode {
  return (
    <>
      <PageHeader title="Agents" />
      <PageBody>
        <AgentList />
        <TeamList />
        <SkillList />
        <RuntimeList sought={runtime} />
      </PageBody>
    </>
  );
}
