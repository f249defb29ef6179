import { type ReactNode, useState } from "react";
import { join } from "shlex";
import type { Agent, Runtime } from "../../api/generated";
import { command } from "../../api/host";
import { cache } from "../../api/read";
import { Field, Input, TextBox } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { splitCommandLine } from "../../lib/commandLine";
import { useDraft } from "../../lib/draft";
import { parseCount } from "../../lib/numbers";
import { useAgents } from "../tasks/pickers";
import { EnvEditor } from "./EnvEditor";
import { envChanges, envRows } from "./env";
import { health } from "./health";
import { ModelPicker } from "./ModelPicker";
import { NO_CHOICE } from "./models";
import { SkillPicker } from "./SkillPicker";

type Props = { agent?: Agent; runtimes: Runtime[]; onClose: () => void };

export function AgentDialog({ agent, runtimes, onClose }: Props): ReactNode {
  const saved = {
    name: agent?.name ?? "",
    runtime: agent?.runtime ?? (runtimes.find(({ online }) => online) ?? runtimes[0])?.name ?? "",
    model: agent?.model ?? "",
    effort: agent?.effort ?? "",
    limit: String(agent?.max_concurrent_runs ?? ""),
    instructions: agent?.instructions ?? "",
    args: join(agent?.args ?? []),
    fallback: agent?.fallback ?? "",
    skills: {} as Record<string, boolean>,
  };
  const draft = useDraft(`agent:${saved.name}`, saved);
  const { name, runtime, model, effort, limit, instructions, args, fallback, skills } = draft.value;
  const others = useAgents().filter((other) => other.name !== agent?.name);
  const [storedEnv] = useState(agent?.env ?? []);
  // Values may be secrets, so the variables are no part of the saved draft.
  const [env, setEnv] = useState(envRows(storedEnv));
  const isEnvEdited = JSON.stringify(env) !== JSON.stringify(envRows(storedEnv));
  const models = {
    source: runtime === agent?.runtime ? agent.name : runtime,
    value: { model, effort },
    onChange: draft.edit,
  };

  const save = async (): Promise<Agent> => {
    const fields = {
      name,
      runtime,
      model,
      effort,
      instructions,
      fallback: fallback === saved.fallback ? undefined : fallback,
      env: envChanges(storedEnv, env),
      skills,
      args: splitCommandLine(args, "Extra arguments"),
      max_concurrent_runs: parseCount(limit, "Runs at a time"),
    };
    if (!agent) return command("AddAgent", fields);
    const edited = await command("EditAgent", { agent: agent.name, ...fields });
    // With another runtime or other variables, it has other models.
    cache.removeQueries({ queryKey: ["ListModels", { agent: agent.name }] });
    return edited;
  };

  return (
    <FormModal
      title={agent ? `Edit ${agent.name}` : "New agent"}
      submit={agent ? "Save" : "Add agent"}
      wide
      draft={{ dirty: draft.dirty || isEnvEdited, clear: draft.clear }}
      onSubmit={save}
      onClose={onClose}
    >
      <div className="field-pair">
        <Field label="Name">
          {(id) => (
            <Input id={id} placeholder="reviewer" value={name} onText={(name) => draft.edit({ name })} />
          )}
        </Field>
        <Field label="Runtime">
          {(id) => (
            <Picker
              id={id}
              label="Runtime"
              value={runtime}
              onChange={(runtime) =>
                draft.edit({
                  runtime,
                  ...(runtime === saved.runtime ? { model: saved.model, effort: saved.effort } : NO_CHOICE),
                })
              }
              options={runtimes.map((one) => ({
                value: one.name,
                label: one.title,
                hint: health(one).label,
              }))}
            />
          )}
        </Field>
        <Field label="Model">{(id) => <ModelPicker id={id} field="model" {...models} />}</Field>
        <Field label="Reasoning effort">{(id) => <ModelPicker id={id} field="effort" {...models} />}</Field>
        <Field label="Runs at a time">
          {(id) => (
            <Input
              id={id}
              inputMode="numeric"
              placeholder="No limit of its own"
              value={limit}
              onText={(limit) => draft.edit({ limit })}
            />
          )}
        </Field>
        <Field
          label="Fallback"
          hint="Takes its work while its provider is at a usage limit or cannot be reached."
        >
          {(id) => (
            <Picker
              id={id}
              label="Fallback"
              value={fallback}
              onChange={(fallback) => draft.edit({ fallback })}
              options={[
                { value: "", label: "None" },
                ...others.map((other) => ({ value: other.name, label: other.name, hint: other.runtime })),
              ]}
            />
          )}
        </Field>
      </div>
      <Field label="Instructions">
        {(id) => (
          <TextBox
            id={id}
            rows={3}
            placeholder="Given to the agent with every task"
            value={instructions}
            onText={(instructions) => draft.edit({ instructions })}
          />
        )}
      </Field>
      <SkillPicker
        attached={agent?.skills ?? []}
        changes={skills}
        onChanges={(skills) => draft.edit({ skills })}
      />
      <Field
        label="Extra arguments"
        hint="Added to the CLI’s command line. Put quotes around one that has spaces."
      >
        {(id) => <Input id={id} mono value={args} onText={(args) => draft.edit({ args })} />}
      </Field>
      <EnvEditor rows={env} onRows={setEnv} />
    </FormModal>
  );
}
