import { ChevronRight, type LucideIcon } from "lucide-react";
import type { ReactNode, Ref } from "react";
import { hint } from "../lib/shortcuts";
import { Sentence } from "./Sentence";
import "./page.css";

export function PageHeader({ title, children }: { title: ReactNode; children?: ReactNode }): ReactNode {
  return (
    <header className="page-header">
      <h1>{title}</h1>
      {children}
    </header>
  );
}

type CrumbProps = { label: string; title?: string; onClick: () => void };

/** Starts a page's title with the way back to its list. */
export function Crumb({ label, title = hint("Back to the list", "back"), onClick }: CrumbProps): ReactNode {
  return (
    <>
      <button type="button" className="crumb truncate" title={title} onClick={onClick}>
        {label}
      </button>
      <ChevronRight className="faint" />
    </>
  );
}

type BodyProps = { children: ReactNode; ref?: Ref<HTMLDivElement>; wide?: boolean };

/** A scrolling column of a readable width, or `wide` for rows with long titles. */
export function PageBody({ children, ref, wide }: BodyProps): ReactNode {
  return (
    <div className="page-scroll" ref={ref}>
      <div className="page-column" data-wide={wide}>
        {children}
      </div>
    </div>
  );
}

type SectionProps = { title: string; note?: string; actions?: ReactNode; children: ReactNode };

export function Section({ title, note, actions, children }: SectionProps): ReactNode {
  return (
    <section className="section" aria-label={title} tabIndex={-1}>
      <header>
        <div className="grow">
          <h2>{title}</h2>
          {note && (
            <p className="muted">
              <Sentence text={note} />
            </p>
          )}
        </div>
        {actions}
      </header>
      {children}
    </section>
  );
}

type EmptyProps = { icon: LucideIcon; title: string; next: string; children?: ReactNode };

export function Empty({ icon: Icon, title, next, children }: EmptyProps): ReactNode {
  return (
    <div className="empty">
      <Icon />
      <h3>{title}</h3>
      <p>{next}</p>
      {children}
    </div>
  );
}
