import { type ReactNode, useState } from "react";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Field, Input, TextBox, Toggle } from "../../kit/fields";
import { useDraft } from "../../lib/draft";
import { KeptHint } from "./CommitMessage";
import { LandingModal, SkipHooks } from "./LandingModal";
import type { SettleProps } from "./settle";
import { useLanding } from "./useLanding";

/** `title` and `body` are left out until the user edits the suggested ones. */
type Form = { title?: string; body?: string; base: string; draft: boolean };

export function PullRequestDialog({ task, changes: { folder }, onDone, onClose }: SettleProps): ReactNode {
  const own = useRead("DraftPullRequest", { task: task.id }).data;
  // It is kept until the pull request is open, so the dialog closes without asking.
  const form = useDraft<Form>(`pull-request:${task.id}`, { base: "", draft: false });
  const { title, body, base, draft } = form.value;
  const [skipsHooks, setSkipsHooks] = useState(false);
  const landing = useLanding(task.id);
  const submit = async (): Promise<void> => {
    const opened = await command("OpenPullRequest", {
      task: task.id,
      title,
      body,
      base: base.trim() || undefined,
      draft,
      skip_hooks: skipsHooks,
    });
    form.clear();
    onDone({ text: `${opened.updated ? "Pushed to" : "Opened"} ${opened.url}` });
  };
  return (
    <LandingModal
      task={task}
      title={`Pull request for ${task.id}`}
      submit={task.pull_request ? "Push" : "Push and open"}
      wide
      landing={landing}
      onSubmit={() => landing.run(submit)}
      aside={<SkipHooks on={skipsHooks} onChange={setSkipsHooks} />}
      onClose={onClose}
    >
      <p>
        Commits the work and pushes <span className="mono">{folder?.branch}</span>.{" "}
        {task.pull_request && "A pull request that is still open keeps its text."}
      </p>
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
              placeholder={folder?.base ?? ""}
              value={base}
              onText={(text) => form.edit({ base: text })}
            />
          )}
        </Field>
        <Field label="Draft">
          {() => <Toggle label="Draft" on={draft} onChange={(on) => form.edit({ draft: on })} />}
        </Field>
      </div>
    </LandingModal>
  );
}
