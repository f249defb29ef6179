import type { ReactNode } from "react";
import type { BatchReport, ItemReport } from "../../api/generated";
import { Cost } from "../../kit/figures";
import { Section } from "../../kit/Page";
import { duration } from "../../lib/format";
import { type Lane, LaneChart } from "../timeline/LaneChart";
import { itemBadge, openItem } from "./ItemRow";
import { inOrder } from "./order";

const start = ({ spans }: ItemReport): number => Date.parse(spans[0]?.from ?? "");

/** A lane for each item that has started, in the order in which they did. */
export function NightTimeline({ report }: { report: BatchReport }): ReactNode {
  const whole = { from: Date.parse(report.from), to: Date.parse(report.to) };
  const lanes: Lane[] = inOrder(report)
    .filter(({ spans }) => spans.length > 0)
    .sort((a, b) => start(a) - start(b))
    .map(({ task, spans, commits }) => ({
      key: task.id,
      badge: itemBadge(task),
      number: task.id,
      name: task.title,
      title: task.title,
      spans,
      landings: commits.map(({ at }) => at),
      end: <Cost of={task} hideZero />,
      onOpen: () => openItem(task, false),
    }));
  if (lanes.length === 0) return null;
  return (
    <Section
      title="The night"
      actions={<span className="field-hint">{duration(whole.to - whole.from)}</span>}
    >
      <LaneChart label="Items over time" whole={whole} now={whole.to} lanes={lanes} />
    </Section>
  );
}
