import type { ReactNode } from "react";
import type { BatchPreview } from "../../api/generated";
import { useRead } from "../../api/read";
import { Field, Input } from "../../kit/fields";
import { ProblemNote } from "../../kit/ProblemNote";
import { useSettled } from "../../lib/useSettled";
import type { Chosen } from "../loops/LoopOptions";
import { edit } from "./draft";
import { offered, type Term } from "./terms";

type Props = { project: string; items: number; preview: BatchPreview; typed: Chosen };

/** The night's budget, and the commands that judge and prepare its work. */
export function TermFields({ project, items, preview, typed }: Props): ReactNode {
  // An item's cap follows the budget.
  const budget = useSettled(typed.max_spend_usd === undefined ? "" : typed.max_spend_usd.trim() || "off");
  const budgeted = useRead(
    "PreviewBatch",
    { project, items, settings: { max_spend_usd: budget } },
    { off: !budget, keep: true, brief: true },
  );
  const shown = { ...offered(budgeted.data ?? preview), ...typed };
  const field = (key: Term, label: string, placeholder: string, hint: string): ReactNode => (
    <Field label={label} hint={hint}>
      {(id) => (
        <Input
          id={id}
          mono={key.endsWith("command")}
          placeholder={placeholder}
          value={shown[key]}
          onText={(text) => edit({ settings: { ...typed, [key]: text } })}
        />
      )}
    </Field>
  );
  const origin = (key: Term, found: string | null): string =>
    found && shown[key] === found ? " Found in the project." : "";
  const checkHint = shown.check_command.trim()
    ? `Each item must pass.${origin("check_command", preview.found_check)}`
    : "With none, nothing keeps broken work from landing.";
  const setUpHint = `Prepares each worktree.${origin("setup_command", preview.found_setup)}`;
  return (
    <>
      <div className="batch-terms">
        {field("max_spend_usd", "Budget", "No cap", "US dollars in all")}
        {field("max_item_spend_usd", "Cap for one item", "No cap", "US dollars")}
        {field("check_command", "Check command", "None", checkHint)}
        {field("setup_command", "Set-up command", "None", setUpHint)}
      </div>
      <ProblemNote problem={budgeted.error} />
    </>
  );
}
