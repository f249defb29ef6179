import { type ReactNode, useState } from "react";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Field, Input, TextBox, Toggle } from "../../kit/fields";
import { LandingModal, SkipHooks } from "./LandingModal";
import { type SettleProps, submitByKey } from "./settle";
import { useLanding } from "./useLanding";

export function PullRequestDialog({ task, changes: { folder }, onDone, onClose }: SettleProps): ReactNode {
  const own = useRead("DraftPullRequest", { task: task.id }).data;
  const [title, setTitle] = useState<string>();
  const [body, setBody] = useState<string>();
  const [base, setBase] = useState("");
  const [draft, setDraft] = useState(false);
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
        {(id) => <Input id={id} value={title ?? own?.title ?? ""} onText={setTitle} />}
      </Field>
      <Field label="Description">
        {(id) => (
          <TextBox
            id={id}
            rows={6}
            value={body ?? own?.body ?? ""}
            onText={setBody}
            onKeyDown={submitByKey}
          />
        )}
      </Field>
      <div className="field-pair">
        <Field label="Into">
          {(id) => <Input id={id} mono placeholder={folder?.base ?? ""} value={base} onText={setBase} />}
        </Field>
        <Field label="Draft">{() => <Toggle label="Draft" on={draft} onChange={setDraft} />}</Field>
      </div>
    </LandingModal>
  );
}
