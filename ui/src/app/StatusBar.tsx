import { CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import type { ReactNode } from "react";

import { asProblem } from "../api/problem";
import { useRead } from "../api/read";
import { QUARTER_HOUR, useReadAgain } from "../api/useReadAgain";
import { ProviderStatus } from "../features/loops/ProviderStatus";
import { Cost } from "../kit/figures";
import { type Badge, MarkedLabel } from "../kit/Mark";
import { MINUTE } from "../lib/format";
import { go } from "./route";

const ALIVE: Badge = { label: "Engine running", icon: CircleCheck, tone: "success" };
const GONE: Badge = { label: "Engine not running", icon: CircleAlert, tone: "danger" };

export function StatusBar(): ReactNode {
  const { data: status, error, refetch } = useRead("GetStatus", {});
  // No change announces midnight, which resets today's spend, or the end of a provider's usage window.
  useReadAgain(status?.providers.length ? MINUTE : QUARTER_HOUR, refetch);
  return (
    <footer className="status-bar">
      {error ? (
        <MarkedLabel badge={{ ...GONE, label: `${asProblem(error).message} ${asProblem(error).advice}` }} />
      ) : (
        status && (
          <>
            <MarkedLabel badge={status.engine.alive ? ALIVE : GONE} />
            {status.engine.alive && status.runs_working > 0 ? (
              <MarkedLabel
                badge={{ label: `${status.runs_working} working`, icon: LoaderCircle, tone: "accent" }}
              />
            ) : (
              <span>Nothing working</span>
            )}
            {status.runs_queued > 0 && <span>{status.runs_queued} queued</span>}
            {status.providers.map((provider) => (
              <ProviderStatus key={provider.agents.join()} provider={provider} />
            ))}
            <button type="button" onClick={() => go({ view: "usage" })}>
              Estimated today <Cost of={status.spend_today} />
            </button>
          </>
        )
      )}
    </footer>
  );
}
