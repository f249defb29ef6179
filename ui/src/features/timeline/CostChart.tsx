import { type ReactNode, useState } from "react";
import type { Run, Spend } from "../../api/generated";
import { type Bar, BarChart } from "../../kit/BarChart";
import { Section } from "../../kit/Page";
import { Segmented } from "../../kit/Segmented";
import { roundDollars, spend } from "../../lib/format";
import { runBadge } from "../runs/badges";

const MODES = { each: { label: "Per run" }, running: { label: "Running total" } };

type Props = { runs: Run[]; colourOf: (agent: string) => string; onOpen: (run: Run) => void };

function plus(one: Spend, other?: Spend): Spend {
  if (!other) return one;
  return {
    cost_usd: one.cost_usd + other.cost_usd,
    cost_at_least: one.cost_at_least || other.cost_at_least,
    cost_guessed: one.cost_guessed || other.cost_guessed,
  };
}

export function CostChart({ runs, colourOf, onOpen }: Props): ReactNode {
  const [mode, setMode] = useState<keyof typeof MODES>("each");
  const soFar = new Map<string, Spend>();
  const bars = runs.map((run, index): Bar => {
    if (run.started_at) soFar.set(run.agent, plus(run, soFar.get(run.agent)));
    const total = [...soFar].map(([name, sum]) => ({ name, value: sum.cost_usd, text: spend(sum) }));
    const own = [{ name: run.agent, value: run.cost_usd, text: spend(run) }];
    return {
      tick: String(index + 1),
      title: `${mode === "each" ? "Run" : "Up to run"} ${index + 1}, ${runBadge(run).label.toLowerCase()}`,
      parts: (mode === "each" ? own : total).map((part) => ({ ...part, colour: colourOf(part.name) })),
      onOpen: () => onOpen(run),
    };
  });
  return (
    <Section
      title="Cost"
      actions={<Segmented label="Show" value={mode} options={MODES} onChange={setMode} />}
    >
      <BarChart label={`Cost, ${MODES[mode].label.toLowerCase()}`} bars={bars} format={roundDollars} />
    </Section>
  );
}
