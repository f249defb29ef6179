import { LoaderCircle, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export type Tone = "neutral" | "accent" | "success" | "warning" | "danger";

/** How a state is shown. Colour never stands alone: it comes with an icon and a word. */
export type Look = { label: string; icon: LucideIcon; tone: Tone };

export function Mark({ look: { icon: Icon, tone } }: { look: Look }): ReactNode {
  return <Icon data-tone={tone} className={Icon === LoaderCircle ? "spinning" : undefined} />;
}

export function MarkedLabel({ look }: { look: Look }): ReactNode {
  return (
    <span className="marked">
      <Mark look={look} />
      <span className="truncate">{look.label}</span>
    </span>
  );
}
