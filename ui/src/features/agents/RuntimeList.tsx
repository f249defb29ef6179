import { Plus } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { splitCommandLine } from "../../lib/commandLine";
import { useDraft } from "../../lib/draft";
import { CheckAgain } from "./CheckAgain";
import { RuntimeRow } from "./RuntimeRow";

export function RuntimeList({ sought }: { sought: string | undefined }): ReactNode {
  const { data: runtimes, error } = useRead("ListRuntimes", {});
  const [registering, setRegistering] = useState(false);
  const action = useAction();
  return (
    <Section
      title="Runtimes"
      note="The agent CLIs on this machine."
      actions={
        <>
          <CheckAgain action={action} />
          <Button icon={Plus} onClick={() => setRegistering(true)}>
            ACP command
          </Button>
        </>
      }
    >
      <ProblemNote problem={error ?? action.problem} />
      <ul className="card">
        {runtimes?.map((runtime) => (
          <RuntimeRow key={runtime.name} runtime={runtime} sought={runtime.name === sought} />
        ))}
      </ul>
      {registering && <RegisterDialog onClose={() => setRegistering(false)} />}
    </Section>
  );
}

function RegisterDialog({ onClose }: { onClose: () => void }): ReactNode {
  const draft = useDraft("new-runtime", { name: "", line: "" });
  const { name, line } = draft.value;
  return (
    <FormModal
      title="Register an ACP command"
      submit="Register"
      draft={draft}
      onSubmit={async () => command("AddRuntime", { name, command: splitCommandLine(line, "Command") })}
      onClose={onClose}
    >
      <p>Any program that speaks the Agent Client Protocol on its standard input and output.</p>
      <Field label="Name">
        {(id) => (
          <Input id={id} placeholder="my-agent" value={name} onText={(name) => draft.edit({ name })} />
        )}
      </Field>
      <Field label="Command" hint="Put quotes around a path that has spaces or backslashes.">
        {(id) => (
          <Input
            id={id}
            mono
            placeholder="my-agent --acp"
            value={line}
            onText={(line) => draft.edit({ line })}
          />
        )}
      </Field>
    </FormModal>
  );
}
