import { type ReactNode, useState } from "react";
import { ticksUpTo } from "../lib/scale";
import "./chart.css";

/** `text` is the value as people read it, which can say more than its height: "at least $2.00". */
export type Part = { name: string; value: number; text: string; colour: string };

export type Bar = { tick: string; title: string; parts: Part[]; onOpen?: () => void };

type Props = { label: string; bars: Bar[]; format: (value: number) => string };

const TICKS_MAX = 10;
const STEPS: Record<string, number> = { ArrowLeft: -1, ArrowRight: 1 };

const sum = ({ parts }: Bar): number => parts.reduce((total, { value }) => total + value, 0);

/** Stacked bars. Pointing at one, or reaching it with the arrow keys, reads it out. */
export function BarChart({ label, bars, format }: Props): ReactNode {
  const [pointed, setPointed] = useState<number>();
  const ticks = ticksUpTo(bars.reduce((most, bar) => Math.max(most, sum(bar)), 0));
  const top = ticks.at(-1) || 1;
  const every = Math.ceil(bars.length / TICKS_MAX);
  const read = pointed === undefined ? undefined : bars[pointed];
  const told = read && [read.title, ...read.parts.map(({ name, text }) => `${name} ${text}`)].join(", ");
  return (
    <div className="chart">
      <div className="chart-axis figure" aria-hidden>
        {ticks.map((tick) => (
          <span key={tick}>{format(tick)}</span>
        ))}
      </div>
      <div
        className="chart-plot"
        role="slider"
        tabIndex={0}
        aria-label={label}
        aria-valuemin={1}
        aria-valuemax={bars.length}
        aria-valuenow={(pointed ?? bars.length - 1) + 1}
        aria-valuetext={told}
        data-dense={bars.length > 60}
        onFocus={() => setPointed(pointed ?? bars.length - 1)}
        onBlur={() => setPointed(undefined)}
        onMouseLeave={() => setPointed(undefined)}
        onClick={() => read?.onOpen?.()}
        onKeyDown={({ key }) => {
          if (key === "Enter") read?.onOpen?.();
          setPointed(Math.min(Math.max((pointed ?? 0) + (STEPS[key] ?? 0), 0), bars.length - 1));
        }}
      >
        {ticks.map((tick) => (
          <i key={tick} style={{ bottom: `${(tick / top) * 100}%` }} />
        ))}
        {bars.map((bar, index) => (
          // biome-ignore lint/a11y/noStaticElementInteractions: the arrow keys do the same.
          <div
            key={bar.title}
            className="chart-bar"
            data-pointed={index === pointed}
            onMouseEnter={() => setPointed(index)}
          >
            {bar.parts
              .filter(({ value }) => value > 0)
              .map(({ name, value, colour }) => (
                <b key={name} style={{ height: `${(value / top) * 100}%`, background: colour }} />
              ))}
            {(bars.length - 1 - index) % every === 0 && <span className="figure">{bar.tick}</span>}
            {index === pointed && <Reading bar={bar} side={index < bars.length / 2 ? "right" : "left"} />}
          </div>
        ))}
      </div>
    </div>
  );
}

function Reading({ bar: { title, parts }, side }: { bar: Bar; side: "left" | "right" }): ReactNode {
  return (
    <div className="chart-reading" data-side={side}>
      <p className="strong">{title}</p>
      {parts.length === 0 && <p className="faint">No runs</p>}
      {parts.map(({ name, text, colour }) => (
        <p key={name} className="row">
          <Swatch colour={colour} />
          <span className="grow truncate muted">{name}</span>
          <span className="figure">{text}</span>
        </p>
      ))}
    </div>
  );
}

export function Swatch({ colour }: { colour: string }): ReactNode {
  return <span className="swatch" style={{ background: colour }} />;
}
