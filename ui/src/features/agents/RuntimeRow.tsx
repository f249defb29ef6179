import { FileCog, Trash2 } from "lucide-react";
import { type ReactNode, useState } from "react";
import { join } from "shlex";
import { useAction } from "../../api/action";
import type { Runtime } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { ActionMenu } from "../../kit/ActionMenu";
import { CommandLine } from "../../kit/Copy";
import { Field, Input, Toggle } from "../../kit/fields";
import { MarkedLabel } from "../../kit/Mark";
import { FormModal } from "../../kit/Modal";
import { ProblemNote } from "../../kit/ProblemNote";
import { Sentence } from "../../kit/Sentence";
import { useTextDraft } from "../../lib/draft";
import { account, health, isAbsent, isRegistered, remedy } from "./health";
import { RemoveDialog } from "./RemoveDialog";
import { TrialResult, TryButton } from "./Trial";

const reveal = (row: HTMLElement | null): void => {
  row?.scrollIntoView({ block: "center" });
};

export function RuntimeRow({ runtime, sought }: { runtime: Runtime; sought: boolean }): ReactNode {
  const [locating, setLocating] = useState(false);
  const path = useTextDraft(`runtime-path:${runtime.name}`, runtime.path_override ?? "");
  const [removing, setRemoving] = useState(false);
  const action = useAction();
  const { name, title, problem } = runtime;
  const trial = useRead("ListTrials", {}).data?.find((other) => other.runtime === name);
  const fix = remedy(runtime);
  const executable = runtime.path ?? runtime.path_override;
  return (
    <li className="runtime" aria-label={title} data-sought={sought} ref={sought ? reveal : undefined}>
      <div className="card-row">
        <span className="strong truncate">{title}</span>
        <span className="grow truncate faint figure">{runtime.version}</span>
        <MarkedLabel badge={health(runtime)} />
        {runtime.online && <TryButton runtime={runtime} trial={trial} />}
        <Toggle
          label={`Use ${title}`}
          on={runtime.enabled}
          onChange={(enabled) => action.run(() => command("EditRuntime", { runtime: name, enabled }))}
        />
        <ActionMenu
          label={`More for runtime ${title}`}
          entries={[
            { label: "Set the path…", icon: FileCog, onSelect: () => setLocating(true) },
            isRegistered(runtime) && {
              label: "Remove…",
              icon: Trash2,
              danger: true,
              onSelect: () => setRemoving(true),
            },
          ]}
        />
      </div>
      <div className="runtime-details agents-facts selectable">
        {executable && (
          <div className="row">
            <code className="truncate" title={executable}>
              {executable} {join(runtime.args)}
            </code>
            {runtime.path_override && !isRegistered(runtime) && <span className="tag">Set by you</span>}
          </div>
        )}
        {runtime.online && !problem && <p>{account(runtime)}</p>}
        {problem && runtime.enabled && !isAbsent(runtime) && (
          <p className="muted">
            <Sentence text={`${problem.message} ${problem.advice}`} />
          </p>
        )}
        {fix && (
          <div>
            <CommandLine command={fix} />
          </div>
        )}
        {trial && <TrialResult trial={trial} />}
      </div>
      <ProblemNote problem={action.problem} onDismiss={action.dismiss} />
      {locating && (
        <FormModal
          title={`Path of ${title}`}
          submit="Save"
          onSubmit={() => command("EditRuntime", { runtime: name, path: path.value })}
          draft={path}
          onClose={() => setLocating(false)}
        >
          <Field label="Executable" hint="Leave it empty to use the one on your PATH.">
            {(id) => (
              <Input id={id} mono placeholder={runtime.path ?? ""} value={path.value} onText={path.set} />
            )}
          </Field>
        </FormModal>
      )}
      {removing && (
        <RemoveDialog
          of={{ kind: "runtime", name }}
          title={`Remove ${title}?`}
          submit="Remove runtime"
          onSubmit={(replacement) => command("RemoveRuntime", { runtime: name, replacement })}
          onClose={() => setRemoving(false)}
        >
          <p>Drover forgets the command. The program itself is not touched.</p>
        </RemoveDialog>
      )}
    </li>
  );
}
