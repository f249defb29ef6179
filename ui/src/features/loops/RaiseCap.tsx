import { type ReactNode, useState } from "react";
import type { SettingKey, Task } from "../../api/generated";
import { lazyDialog } from "../../app/lazy";
import { Button } from "../../kit/Button";

const RaiseCapDialog = lazyDialog(() => import("./RaiseCapDialog").then((m) => m.RaiseCapDialog));

type Props = { task: Task; cap: SettingKey; suggested: string; variant: "primary" | "plain"; held?: boolean };

/** More money is at stake, so the new figure is shown before it applies. */
export function RaiseCap({ variant, held, ...about }: Props): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button variant={variant} held={held} onClick={() => setOpen(true)}>
        Raise the cap…
      </Button>
      {open && <RaiseCapDialog {...about} onClose={() => setOpen(false)} />}
    </>
  );
}
