import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

/** How a state is shown. Colour never stands alone: it comes with an icon and a word. */
export type Badge = { label: string; icon: LucideIcon; tone: Tone };

export function Mark({ badge: { icon: Icon, tone } }: { badge: Badge }): ReactNode {
  return <Icon data-tone={tone} className={Icon === LoaderCircle ? "spinning" : undefined} />;
}

export function MarkedLabel({ badge }: { badge: Badge }): ReactNode {
  return (
    <span className="marked">
      <Mark badge={badge} />
      <span className="truncate">{badge.label}</span>
    </span>
  );
}
