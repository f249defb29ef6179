import { TriangleAlert } from "lucide-react";
import { type ReactNode, useMemo, useRef } from "react";
import type { ChangedFile, Warning } from "../../api/generated";
import { soughtWarning } from "../../app/route";
import { Button } from "../../kit/Button";
import { count } from "../../lib/format";
import { hint, useShortcuts } from "../../lib/shortcuts";

/** Goes round the warnings that are in these files. */
export function NextWarning({ of, files }: { of: Warning[]; files: ChangedFile[] }): ReactNode {
  const warnings = useMemo(
    () => of.filter(({ file }) => files.some(({ path }) => path === file)),
    [of, files],
  );
  const presses = useRef(0);
  const showNext = (): void => soughtWarning.set(warnings[presses.current++ % warnings.length] ?? null);
  useShortcuts({ next_warning: warnings.length > 0 && showNext });
  if (warnings.length === 0) return null;
  const label = `Go to the next of ${count(warnings.length, "warning")}`;
  return (
    <Button variant="quiet" aria-label={label} title={hint(label, "next_warning")} onClick={showNext}>
      <TriangleAlert data-tone={warnings.some(({ strong }) => strong) ? "danger" : "warning"} />
      {warnings.length.toLocaleString()}
    </Button>
  );
}
