import { Command as Menu } from "cmdk";
import { MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import type { Excerpt, Hit, HitPlace } from "../../api/generated";
import { Mark } from "../../kit/Mark";
import { STATUSES } from "../tasks/badges";
import { hitKey } from "./hits";

const PLACES: Partial<Record<HitPlace["kind"], string>> = {
  instruction: "Instruction",
  post: "Thread",
  transcript: "Transcript",
};

/** Any more could push the word itself out of the row. */
const LEAD_CHARS = 40;

type Props = { hit: Hit; disabled: boolean; onSelect: () => void };

export function HitItem({ hit, ...item }: Props): ReactNode {
  const { task, title, kind, status, archived, place, excerpt } = hit;
  const where = PLACES[place.kind];
  return (
    <Menu.Item className="popup-item palette-hit" value={hitKey(hit)} {...item}>
      {kind === "chat" ? <MessageSquare /> : <Mark badge={STATUSES[status]} />}
      <span className="grow">
        <span className="row">
          <span className="figure faint">{task}</span>
          <span className="grow truncate">
            {place.kind === "title" ? <MarkedTitle title={title} found={excerpt.found} /> : title}
          </span>
          <span className="faint figure">
            {archived ? "Archived" : kind === "chat" ? "Chat" : STATUSES[status].label}
          </span>
        </span>
        {where && (
          <span className="row palette-excerpt">
            <span className="tag">{where}</span>
            <Around {...excerpt} />
          </span>
        )}
      </span>
    </Menu.Item>
  );
}

function MarkedTitle({ title, found }: { title: string; found: string }): ReactNode {
  const start = found ? title.indexOf(found) : -1;
  if (start < 0) return title;
  return (
    <>
      {title.slice(0, start)}
      <mark>{found}</mark>
      {title.slice(start + found.length)}
    </>
  );
}

function Around({ before, found, after }: Excerpt): ReactNode {
  const lead = [...before];
  return (
    <span className="truncate">
      {lead.length > LEAD_CHARS ? `…${lead.slice(-LEAD_CHARS).join("")}` : before}
      <mark>{found}</mark>
      {after}
    </span>
  );
}
