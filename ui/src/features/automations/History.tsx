import { type ReactNode, useState } from "react";
import type { Firing } from "../../api/generated";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Clock, Cost } from "../../kit/figures";
import { Mark } from "../../kit/Mark";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { RESULTS, SOURCES } from "./badges";

const STEP = 50;

export function History({ name }: { name: string }): ReactNode {
  const [shown, setShown] = useState(STEP);
  const { data: firings, error } = useRead(
    "ListFirings",
    { automation: name, limit: shown + 1 },
    { keep: true },
  );
  return (
    <Section title="History">
      <ProblemNote problem={error} />
      {firings && (
        <ol className="card">
          {firings.length === 0 && (
            <li className="card-row faint">It has not fired yet. Try it with Run now.</li>
          )}
          {firings.slice(0, shown).map((firing) => (
            <Row key={firing.id} firing={firing} />
          ))}
        </ol>
      )}
      {firings && firings.length > shown && (
        <Button onClick={() => setShown(shown + STEP)}>Show earlier</Button>
      )}
    </Section>
  );
}

function Row({
  firing: { at, slot, source, task, result, message, summary, spend },
}: {
  firing: Firing;
}): ReactNode {
  const badge = RESULTS[result];
  return (
    <li className="inbox-row firing" data-result={result}>
      <Mark badge={badge} />
      <header>
        <div className="inbox-name">
          {" "}
          <span className="firing-result">{badge.label}</span>
          <span className="inbox-facts">
            <span>{SOURCES[source]}</span>
            {task && (
              <button type="button" className="link figure" onClick={() => go({ view: "task", task })}>
                {task}
              </button>
            )}
          </span>
        </div>{" "}
        <span className="inbox-figures">
          {spend && <Cost of={spend} hideZero />}
          <Clock time={result === "skipped" ? (slot ?? at) : at} />
        </span>
      </header>
      {!(result === "completed" && summary) && (
        <p className="selectable">
          <Sentence text={message} />
        </p>
      )}
      {summary && (
        <p className="selectable">
          <Sentence text={summary} />
        </p>
      )}
    </li>
  );
}
