import { type ReactNode, useState } from "react";
import type { Run } from "../../api/generated";
import { type Bar, BarChart } from "../../kit/BarChart";
import { Section } from "../../kit/Page";
import { Segmented } from "../../kit/Segmented";
import { dollars, roundDollars, spend } from "../../lib/format";
import { runLook } from "../runs/looks";

const MODES = { each: { label: "Per run" }, running: { label: "Running total" } };

type Props = { runs: Run[]; colourOf: (agent: string) => string; onOpen: (run: Run) => void };

export function CostChart({ runs, colourOf, onOpen }: Props): ReactNode {
  const [mode, setMode] = useState<keyof typeof MODES>("each");
  const soFar = new Map<string, number>();
  const short = new Set<string>();
  const bars = runs.map((run, index): Bar => {
    const { agent, cost_usd, cost_at_least } = run;
    if (run.started_at) soFar.set(agent, (soFar.get(agent) ?? 0) + (cost_usd ?? 0));
    if (cost_at_least) short.add(agent);
    const total = [...soFar].map(([name, value]) => ({
      name,
      value,
      text: short.has(name) ? `at least ${dollars(value)}` : dollars(value),
    }));
    const own = [{ name: agent, value: cost_usd ?? 0, text: spend(run) }];
    return {
      tick: String(index + 1),
      title: `${mode === "each" ? "Run" : "Up to run"} ${index + 1}, ${runLook(run).label.toLowerCase()}`,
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
