import { Plus, Zap } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { Automation } from "../../api/generated";
import { useRead } from "../../api/read";
import { useListPlace } from "../../app/listPlace";
import { go } from "../../app/route";
import { Button } from "../../kit/Button";
import { Ago, Clock } from "../../kit/figures";
import { Mark, MarkedLabel } from "../../kit/Mark";
import { Empty, PageBody, PageHeader, Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { automationBadge, RESULTS, triggerWords, trouble } from "./badges";
import { Controls } from "./Controls";
import type { Editing } from "./Editor";
import { PRESETS } from "./presets";

export function AutomationList({ onEdit }: { onEdit: (editing: Editing) => void }): ReactNode {
  const { data: automations, error } = useRead("ListAutomations", {});
  const remember = useListPlace(
    "automations",
    automations?.map(({ name }) => name),
  );
  const presets = PRESETS.filter(({ draft }) => automations?.every(({ name }) => name !== draft.name));
  return (
    <>
      <PageHeader title="Automations">
        <Button variant="primary" icon={Plus} onClick={() => onEdit({})}>
          New automation
        </Button>
      </PageHeader>
      <PageBody>
        <ProblemNote problem={error} />
        {automations?.length === 0 && (
          <Empty
            icon={Zap}
            title="Work that starts itself"
            next="Give an agent a prompt to run on a schedule, on a webhook call, when files change or when an issue gets a label. It fires while Drover is running, even with the window closed."
          />
        )}
        {automations && automations.length > 0 && (
          <ul className="card" aria-label="Automations">
            {automations.map((saved) => (
              <Row
                key={saved.name}
                automation={saved}
                onEdit={() => onEdit({ saved })}
                onFocus={() => remember(saved.name)}
              />
            ))}
          </ul>
        )}
        {presets.length > 0 && (
          <Section title="Start from a preset">
            <div className="presets">
              {presets.map(({ icon: Icon, does, when, draft }) => (
                <button
                  key={draft.name}
                  type="button"
                  className="preset"
                  onClick={() => onEdit({ preset: draft })}
                >
                  <Icon />
                  <span className="strong">{draft.name}</span> <span className="muted">{does}</span>{" "}
                  <span className="field-hint">{when}</span>
                </button>
              ))}
            </div>
          </Section>
        )}
      </PageBody>
    </>
  );
}

type RowProps = { automation: Automation; onEdit: () => void; onFocus: () => void };

function Row({ automation, onEdit, onFocus }: RowProps): ReactNode {
  const { name, paused, next_at, last } = automation;
  const action = useAction();
  const [triggers, fault] = [triggerWords(automation), trouble(automation)];
  return (
    <li className="automation-row" aria-label={name} data-row={name} onFocus={onFocus}>
      <div className="card-row">
        <button
          type="button"
          className="automation-open grow"
          data-row-focus
          onClick={() => go({ view: "automations", automation: name })}
        >
          <Mark badge={automationBadge(automation)} />
          <span className="strong truncate">{name}</span>{" "}
          <span className="automation-last">
            {last ? (
              <>
                <MarkedLabel badge={RESULTS[last.result]} /> <Ago time={last.at} />
              </>
            ) : (
              "Not run yet"
            )}
          </span>
          <span className="automation-triggers truncate" title={triggers}>
            {triggers}
          </span>
          <span className="automation-next">
            {paused
              ? "Paused"
              : next_at && (
                  <>
                    Next <Clock time={next_at} />
                  </>
                )}
          </span>
        </button>
        <Controls automation={automation} action={action} onEdit={onEdit} inRow />
      </div>
      {fault && (
        <p className="automation-fault selectable" data-tone="danger">
          <Sentence text={fault} />
        </p>
      )}
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
    </li>
  );
}
