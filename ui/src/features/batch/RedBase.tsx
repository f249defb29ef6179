import type { ReactNode } from "react";
import type { TaskId } from "../../api/generated";
import { useRead } from "../../api/read";
import { Markdown } from "../../kit/Markdown";
import { Section } from "../../kit/Page";

/** Shows what the check printed on the base, which is the last thing that Drover posted. */
export function RedBase({ batch }: { batch: TaskId }): ReactNode {
  const post = useRead("GetThread", { task: batch }).data?.findLast(({ author }) => author === "drover");
  return (
    post && (
      <Section title="The check on the base">
        <Markdown text={post.text} />
      </Section>
    )
  );
}
