import { RefreshCw } from "lucide-react";
import type { ReactNode } from "react";
import type { Action } from "../../api/action";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";

export function CheckAgain({ action }: { action: Action }): ReactNode {
  return (
    <Button icon={RefreshCw} onClick={() => action.run(() => command("ProbeRuntimes", {}))}>
      {action.pending ? "Checking…" : "Check again"}
    </Button>
  );
}
