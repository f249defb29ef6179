import { type ReactNode, useState } from "react";
import type { TaskDetail } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { go } from "../../app/route";
import { Field } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { Picker } from "../../kit/Picker";
import { ModelPicker } from "../agents/ModelPicker";
import { NO_CHOICE, useLeadAgent } from "../agents/models";
import { assignee, useAgents } from "../tasks/pickers";

export function TryDialog({ task, onClose }: { task: TaskDetail; onClose: () => void }): ReactNode {
  const teams = useRead("ListTeams", {}).data ?? [];
  const tried = [task, ...task.alternatives];
  const options = [...useAgents(), ...teams].map(({ name }) => {
    const tries = tried.filter((one) => one.assignee === name).map(({ id }) => id);
    return { value: name, label: name, hint: tries.length > 0 ? `Tried in ${tries.join(", ")}` : "" };
  });
  const untried = options.find(({ hint }) => !hint) ?? options[0];
  const [name = untried?.value ?? "", setName] = useState<string>();
  const [choice, setChoice] = useState(NO_CHOICE);
  const agent = useLeadAgent(name);
  const model = { agent, source: agent?.name, value: choice, onChange: setChoice };

  const start = async (): Promise<void> => {
    const { id } = await command("TryTask", {
      task: task.id,
      assignee: assignee(name || null),
      model: choice.model || undefined,
      effort: choice.effort || undefined,
    });
    go({ view: "task", task: id });
  };
  return (
    <FormModal
      title={`Try ${task.id} with another agent`}
      submit="Start the try"
      onSubmit={start}
      onClose={onClose}
    >
      <p>
        A new task gets the same instruction, in a folder of its own that starts where {task.id} did. You can
        then compare the two.
      </p>
      <Field label="Agent">
        {(id) => (
          <Picker
            id={id}
            label="Agent"
            value={name}
            options={options}
            onChange={(next) => {
              setName(next);
              setChoice(NO_CHOICE);
            }}
          />
        )}
      </Field>
      <div className="field-pair">
        <Field label="Model">{(id) => <ModelPicker id={id} field="model" {...model} />}</Field>
        <Field label="Reasoning effort">{(id) => <ModelPicker id={id} field="effort" {...model} />}</Field>
      </div>
    </FormModal>
  );
}
