import { ChevronRight, Layers, Sunrise } from "lucide-react";
import type { ReactNode } from "react";
import type { News, Task } from "../../api/generated";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Clock, Cost } from "../../kit/figures";
import { count } from "../../lib/format";
import { ProgressBar } from "../batch/Progress";
import { hasNews } from "./news";

/** It keeps its line when there is no news, so that the rows below do not jump when some comes. */
export function NewsCard({ news }: { news: News }): ReactNode {
  const { since, batches, completed, failed } = news;
  const facts = [
    completed > 0 && `${count(completed, "task")} completed`,
    failed > 0 && `${count(failed, "task")} failed`,
    !hasNews(news) && "Nothing has finished",
  ];
  return (
    <section className="card news" aria-label="Since you last looked">
      <header className="card-row">
        <Sunrise className="faint" />
        <h2 className="strong">
          {since ? (
            <>
              Since you looked at <Clock time={since} />
            </>
          ) : (
            "In the last day"
          )}
        </h2>
        <p className="grow truncate muted">{facts.filter(Boolean).join(", ")}</p>
        {news.cost_usd > 0 && (
          <span className="faint">
            Spent <Cost of={news} />
          </span>
        )}
      </header>
      {batches.map((batch) => (
        <BatchLine key={batch.id} batch={batch} />
      ))}
    </section>
  );
}

function BatchLine({ batch: then }: { batch: Task }): ReactNode {
  // News that has been seen is not read again, but the batch goes on.
  const { id, title, batch } = useRead("FindTask", { task: then.id }).data ?? then;
  if (!batch) return null;
  return (
    <button type="button" className="card-row" onClick={() => go({ view: "task", task: id })}>
      <Layers data-tone="accent" />
      <span className="truncate">{title}</span>
      <span className="figure faint">{id}</span>
      <ProgressBar of={batch} />
      <span className="figure muted">
        {batch.landed} of {batch.items} landed
      </span>
      <ChevronRight className="faint" />
    </button>
  );
}
