import { type ReactNode, useState } from "react";
import type { TaskId } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Field, Input, TextBox, Toggle } from "../../kit/fields";
import { type Draft, useDraft } from "../../lib/draft";
import { numbered } from "../github/badges";
import { Warnings } from "../warnings/Warnings";
import { loud } from "../warnings/words";
import { KeptHint } from "./CommitMessage";
import { Paths } from "./fileLabels";
import { LandingModal, SkipHooks } from "./LandingModal";
import type { SettleProps } from "./settle";
import { UnsentNote } from "./UnsentNote";
import { useLanding } from "./useLanding";

/** `title` and `body` are left out until the user edits the suggested ones. */
type Form = { title?: string; body?: string; base: string; draft: boolean };

/** Opens a pull request, or pushes to the one that is open. */
export function PullRequestDialog({ task, changes, onDone, onClose }: SettleProps): ReactNode {
  // The task has an open one before the reply comes, which must not change the dialog.
  const [openUrl] = useState(task.pull_request_status?.state === "open" ? task.pull_request : null);
  // It is kept until the pull request is open, so the dialog closes without asking.
  const form = useDraft<Form>(`pull-request:${task.id}`, { base: "", draft: false });
  const { title, body, base, draft } = form.value;
  const [keepsGreen, setKeepsGreen] = useState(!!openUrl && !!task.pull_request_status?.keep_green);
  const [skipsHooks, setSkipsHooks] = useState(false);
  const landing = useLanding(task.id);
  const submit = async (): Promise<void> => {
    const opened = await command("OpenPullRequest", {
      task: task.id,
      ...(!openUrl && { title, body, base: base.trim() || undefined, draft }),
      skip_hooks: skipsHooks,
      keep_green: keepsGreen,
    });
    form.clear();
    onDone({ text: `${opened.updated ? "Pushed to" : "Opened"} ${opened.url}` });
  };
  // Of a pull request that Drover does not follow, only `gh` can tell whether it is still open.
  const mayBeOpen = !!task.pull_request && !task.pull_request_status;
  return (
    <LandingModal
      task={task}
      title={openUrl ? `Push to ${numbered("pull request", openUrl)}` : `Pull request for ${task.id}`}
      submit={openUrl || mayBeOpen ? "Push" : "Push and open"}
      wide
      landing={landing}
      onSubmit={() => landing.run(submit)}
      aside={<SkipHooks on={skipsHooks} onChange={setSkipsHooks} />}
      onClose={onClose}
    >
      <p>
        Commits the work and pushes <span className="mono">{changes.folder?.branch}</span>.{" "}
        {mayBeOpen && "A pull request that is still open keeps its text."}
      </p>
      <UnsentNote task={task.id} />
      <Warnings of={loud(task.warnings).toSorted((a, b) => Number(b.strong) - Number(a.strong))} />
      {openUrl ? (
        <Paths title="Files that the task changes" paths={changes.files.map(({ path }) => path)} />
      ) : (
        <Fields task={task.id} form={form} usualBase={changes.folder?.base ?? ""} />
      )}
      {/* No agent is sent to fix a batch's pull request. */}
      {!task.batch && <KeepGreen on={keepsGreen} onChange={setKeepsGreen} />}
    </LandingModal>
  );
}

function KeepGreen({ on, onChange }: { on: boolean; onChange: (on: boolean) => void }): ReactNode {
  return (
    <div className="keep-green">
      <label className="row">
        <input type="checkbox" checked={on} onChange={() => onChange(!on)} />
        Keep it green
      </label>
      <p className="field-hint">
        The agent fixes failed checks, review comments and conflicts. Tick this to have its fixes pushed
        without asking, unless they fail the check or have a strong warning.
      </p>
    </div>
  );
}

function Fields({
  task,
  form,
  usualBase,
}: {
  task: TaskId;
  form: Draft<Form>;
  usualBase: string;
}): ReactNode {
  const own = useRead("DraftPullRequest", { task }).data;
  const { title, body, base, draft } = form.value;
  return (
    <>
      <Field label="Title">
        {(id) => (
          <Input id={id} value={title ?? own?.title ?? ""} onText={(text) => form.edit({ title: text })} />
        )}
      </Field>
      <Field label="Description">
        {(id) => (
          <TextBox
            id={id}
            rows={6}
            value={body ?? own?.body ?? ""}
            onText={(text) => form.edit({ body: text })}
          />
        )}
      </Field>
      {(title ?? body) !== undefined && (
        <KeptHint onReset={() => form.edit({ title: undefined, body: undefined })} />
      )}
      <div className="field-pair">
        <Field label="Into">
          {(id) => (
            <Input
              id={id}
              mono
              placeholder={usualBase}
              value={base}
              onText={(text) => form.edit({ base: text })}
            />
          )}
        </Field>
        <Field label="Draft">
          {() => <Toggle label="Draft" on={draft} onChange={(on) => form.edit({ draft: on })} />}
        </Field>
      </div>
    </>
  );
}
