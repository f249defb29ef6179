import type { ReactNode } from "react";
import type { Task } from "../../api/generated";

/** Names the tasks that come after one that is about to be discarded. */
export function Dependants({ title, tasks }: { title: string; tasks: Task[] }): ReactNode {
  if (tasks.length === 0) return null;
  return (
    <section className="paths" aria-label={title}>
      <h3>{title}</h3>
      <ul className="selectable">
        {tasks.map(({ id, title }) => (
          <li key={id} className="row">
            <span className="figure faint">{id}</span> {title}
          </li>
        ))}
      </ul>
    </section>
  );
}
