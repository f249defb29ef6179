import { type ReactNode, useState } from "react";
import { join } from "shlex";
import type { Agent, Runtime } from "../../api/generated";
import { command } from "../../api/host";
import { Field, Input, TextBox } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { parseCount } from "../../lib/numbers";
import { splitWords } from "../../lib/words";
import { useAgents } from "../tasks/pickers";
import { EnvEditor } from "./EnvEditor";
import { envChanges, envRows } from "./env";
import { health } from "./health";
import { SkillPicker } from "./SkillPicker";

type Props = { agent?: Agent; runtimes: Runtime[]; onClose: () => void };

export function AgentDialog({ agent, runtimes, onClose }: Props): ReactNode {
  const [name, setName] = useState(agent?.name ?? "");
  const [runtime, setRuntime] = useState(
    agent?.runtime ?? (runtimes.find(({ online }) => online) ?? runtimes[0])?.name ?? "",
  );
  const [model, setModel] = useState(agent?.model ?? "");
  const [limit, setLimit] = useState(String(agent?.max_concurrent_runs ?? ""));
  const [instructions, setInstructions] = useState(agent?.instructions ?? "");
  const [args, setArgs] = useState(join(agent?.args ?? []));
  const [fallback, setFallback] = useState(agent?.fallback ?? "");
  const others = useAgents().filter((other) => other.name !== agent?.name);
  const [skills, setSkills] = useState(new Map<string, boolean>());
  const [storedEnv] = useState(agent?.env ?? []);
  const [env, setEnv] = useState(envRows(storedEnv));

  const save = async (): Promise<Agent> => {
    const fields = {
      name,
      runtime,
      model,
      instructions,
      fallback: fallback === (agent?.fallback ?? "") ? undefined : fallback,
      env: envChanges(storedEnv, env),
      skills: Object.fromEntries(skills),
      args: splitWords(args, "Extra arguments"),
      max_concurrent_runs: parseCount(limit, "Runs at a time"),
    };
    return agent ? command("EditAgent", { agent: agent.name, ...fields }) : command("AddAgent", fields);
  };

  return (
    <FormModal
      title={agent ? `Edit ${agent.name}` : "New agent"}
      submit={agent ? "Save" : "Add agent"}
      wide
      onSubmit={save}
      onClose={onClose}
    >
      <div className="field-pair">
        <Field label="Name">
          {(id) => <Input id={id} placeholder="reviewer" value={name} onText={setName} />}
        </Field>
        <Field label="Runtime">
          {(id) => (
            <Picker
              id={id}
              label="Runtime"
              value={runtime}
              onChange={setRuntime}
              options={runtimes.map((one) => ({
                value: one.name,
                label: one.title,
                hint: health(one).label,
              }))}
            />
          )}
        </Field>
        <Field label="Model">
          {(id) => <Input id={id} placeholder="The CLI’s default" value={model} onText={setModel} />}
        </Field>
        <Field label="Runs at a time">
          {(id) => (
            <Input
              id={id}
              inputMode="numeric"
              placeholder="No limit of its own"
              value={limit}
              onText={setLimit}
            />
          )}
        </Field>
      </div>
      <Field
        label="Fallback"
        hint="Takes its work while its provider is at a usage limit or cannot be reached."
      >
        {(id) => (
          <Picker
            id={id}
            label="Fallback"
            value={fallback}
            onChange={setFallback}
            options={[
              { value: "", label: "None" },
              ...others.map((other) => ({ value: other.name, label: other.name, hint: other.runtime })),
            ]}
          />
        )}
      </Field>
      <Field label="Instructions">
        {(id) => (
          <TextBox
            id={id}
            rows={3}
            placeholder="Given to the agent with every task"
            value={instructions}
            onText={setInstructions}
          />
        )}
      </Field>
      <SkillPicker attached={agent?.skills ?? []} changes={skills} onChanges={setSkills} />
      <Field
        label="Extra arguments"
        hint="Added to the CLI’s command line. Put quotes around one that has spaces."
      >
        {(id) => <Input id={id} mono value={args} onText={setArgs} />}
      </Field>
      <EnvEditor rows={env} onRows={setEnv} />
    </FormModal>
  );
}
