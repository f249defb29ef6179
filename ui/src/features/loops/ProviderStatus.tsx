import { Hourglass, StepForward } from "lucide-react";
import type { ReactNode } from "react";
import type { Provider } from "../../api/generated";
import { command } from "../../api/host";
import { attempt } from "../../app/Toast";
import { ActionMenu } from "../../kit/ActionMenu";
import { Countdown } from "../../kit/figures";
import { weekdayClock } from "../../lib/format";
import "./loops.css";

/** A provider's hold, or else its fullest usage window, for the status bar. */
export function ProviderStatus({
  provider: { title, runtime, agents, hold: whole, model_holds, windows },
}: {
  provider: Provider;
}): ReactNode {
  const hold = whole ?? model_holds[0]?.hold;
  if (hold) {
    const models = [...new Set(model_holds.map((held) => held.models))].join(", ");
    const limit = whole ? "is at its limit, resets" : `is at its limit for ${models}, resets`;
    const lift = (): void => attempt(() => command("LiftHold", { provider: agents[0] ?? runtime }));
    const trigger = (
      <button type="button" className="provider marked" title={hold.words}>
        <Hourglass data-tone="warning" />
        {title} {hold.cause === "usage_limit" ? limit : "is unreachable, next try"}
        <Countdown to={hold.until} />
      </button>
    );
    return (
      <ActionMenu trigger={trigger} entries={[{ label: "Try it now", icon: StepForward, onSelect: lift }]} />
    );
  }
  const fullest = windows.toSorted((a, b) => b.used_percent - a.used_percent)[0];
  if (!fullest) return null;
  const all = windows.map(
    ({ name, used_percent, resets_at }) =>
      `${name}: ${Math.round(used_percent)}% used${resets_at ? `, resets ${weekdayClock(resets_at)}` : ""}`,
  );
  return (
    <span className="provider truncate" title={all.join("\n")}>
      {title} <span className="figure">{Math.round(fullest.used_percent)}%</span> of {fullest.name}
      {fullest.resets_at && (
        <>
          , resets <Countdown to={fullest.resets_at} />
        </>
      )}
    </span>
  );
}
