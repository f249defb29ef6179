import { Inbox } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import type { InboxItem, InboxKind } from "../../api/generated";
import { useRead } from "../../api/read";
import { useListPlace } from "../../app/listPlace";
import { go } from "../../app/route";
import { useSelectRow } from "../../app/selection";
import { Button } from "../../kit/Button";
import { Empty, PageBody, PageHeader, Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { useShortcuts } from "../../lib/shortcuts";
import { InboxRow } from "./InboxRow";
import { NewsCard } from "./NewsCard";
import { hasNews } from "./news";
import { useNews } from "./useNews";

const SECTIONS: Record<InboxKind, string> = {
  gate: "Approvals",
  question: "Questions",
  plan: "Plans to accept",
  pull_request: "Pull requests",
  batch: "Batches",
  landing: "Held up",
  wakeup_expired: "Expired wake-ups",
  notice: "Questions",
  trust: "Questions",
  sandbox: "Paused by the sandbox",
  low_disk: "Paused for disk space",
  taken_over: "In your terminal",
  cap: "Paused by a cap",
  error: "Problems",
  automation: "Problems",
  runtime_offline: "Problems",
  notify_command: "Problems",
  stalled: "Problems",
  review: "Ready for review",
};

export function InboxPage(): ReactNode {
  const { data, error } = useRead("GetInbox", {});
  const { news, isPending } = useNews();
  const titles = [...new Set(data?.map(({ kind }) => SECTIONS[kind]))];
  const rank = ({ kind }: InboxItem): number => titles.indexOf(SECTIONS[kind]);
  // The news is above the rows, and must not push them down after they show.
  const items = isPending ? undefined : data?.toSorted((a, b) => rank(a) - rank(b));
  const [cursor, setCursor] = useState<string>();
  const remember = useListPlace(
    "inbox",
    items?.map(({ key }) => key),
  );
  const index = items?.findIndex(({ key }) => key === cursor) ?? -1;
  useSelectRow(items?.[index]?.task?.id, items?.[index]?.gate?.id);

  const page = useRef<HTMLDivElement>(null);
  const move = (by: number) => (): void =>
    page.current?.querySelectorAll<HTMLElement>(".inbox-title")[Math.max(index + by, 0)]?.focus();
  useShortcuts({ next_row: move(1), previous_row: move(-1) });

  const row = (item: InboxItem, position: number): ReactNode => (
    <InboxRow
      key={item.key}
      item={item}
      position={position + (news?.batches.length ?? 0)}
      selected={item.key === cursor}
      onFocus={() => {
        setCursor(item.key);
        remember(item.key);
      }}
    />
  );
  return (
    <>
      <PageHeader title="Needs you" />
      <ProblemNote problem={error} />
      {items?.length === 0 && news && hasNews(news) && (
        <div>
          <PageBody wide>
            <NewsCard news={news} />
          </PageBody>
        </div>
      )}
      {items?.length === 0 && (
        <Empty
          icon={Inbox}
          title="Nothing needs you"
          next="Approvals, questions, failures and finished work come here. You can close the window: the work goes on."
        >
          <Button onClick={() => go({ view: "tasks" })}>See the tasks</Button>
        </Empty>
      )}
      {items && items.length > 0 && (
        <PageBody ref={page} wide>
          {news && <NewsCard news={news} />}
          {titles.map((title) => (
            <Section key={title} title={title}>
              <ul className="card inbox">
                {items.map((item, position) => SECTIONS[item.kind] === title && row(item, position))}
              </ul>
            </Section>
          ))}
        </PageBody>
      )}
    </>
  );
}
