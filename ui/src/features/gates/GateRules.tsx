import { ShieldCheck, ShieldQuestion, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import type { RuleEffect } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Button, IconButton } from "../../kit/Button";
import { Input } from "../../kit/fields";
import { type Badge, MarkedLabel } from "../../kit/Mark";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { useDraft } from "../../lib/draft";
import { reveal } from "./reveal";
import "./gates.css";

const EFFECTS: Record<RuleEffect, Badge> = {
  ask: { label: "Always ask", icon: ShieldQuestion, tone: "warning" },
  allow: { label: "Always allow", icon: ShieldCheck, tone: "success" },
};

/** With a project, the rules that hold in it, and new rules are its own. */
export function GateRules({ project }: { project: string | undefined }): ReactNode {
  const { data: all = [], error } = useRead("ListGateRules", {});
  const rules = all.filter((rule) => !project || !rule.project || rule.project === project);
  const draft = useDraft<{ effect: RuleEffect; pattern: string }>(`gate-rule:${project ?? ""}`, {
    effect: "ask",
    pattern: "",
  });
  const { effect, pattern } = draft.value;
  const action = useAction();
  return (
    <Section
      title="Gate rules"
      note="A rule is a command, where `*` stands for anything, or `write:PATH`, `delete:PATH` or `tool:NAME`."
    >
      <ul className="card">
        {rules.map((rule) => (
          <li key={rule.id} className="card-row">
            <span className="gate-rule-effect row">
              <MarkedLabel badge={EFFECTS[rule.effect]} />
            </span>
            <code className="grow long-text selectable">{reveal(rule.pattern)}</code>
            <span className="faint">{rule.project ?? "All projects"}</span>
            <IconButton
              icon={Trash2}
              label={`Remove ${rule.pattern}`}
              small
              onClick={() => action.run(() => command("RemoveGateRule", { rule: rule.id }))}
            />
          </li>
        ))}
        <li>
          <form
            className="card-row"
            onSubmit={(event) => {
              event.preventDefault();
              action.run(() =>
                command("AddGateRule", { effect, pattern, project }).then(() => draft.edit({ pattern: "" })),
              );
            }}
          >
            <Segmented
              label="Effect"
              value={effect}
              options={EFFECTS}
              onChange={(chosen) => draft.edit({ effect: chosen })}
            />
            <div className="grow">
              <Input
                aria-label="Rule"
                mono
                placeholder={effect === "ask" ? "npm run migrate *" : "git push origin feature/*"}
                value={pattern}
                onText={(text) => draft.edit({ pattern: text })}
              />
            </div>
            <Button type="submit" disabled={!pattern.trim()}>
              Add rule
            </Button>
          </form>
        </li>
      </ul>
      <ProblemNote problem={action.problem ?? error} onDismiss={action.dismiss} />
    </Section>
  );
}
