import { CircleCheck } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useAction } from "../../api/action";
import { command } from "../../api/host";
import { Button } from "../../kit/Button";
import { ProblemNote } from "../../kit/ProblemNote";

type Props = {
  /** Counts the saves of the field. A result is about one value, so the next save takes it away. */
  saves: number;
  /** Pressing Test leaves the field, which saves it. This waits for that, and says whether it went well. */
  isSaved: () => Promise<boolean>;
};

/** Runs the notify command once, and shows how that went. */
export function NotifyTest({ saves, isSaved }: Props): ReactNode {
  const { run, pending, problem } = useAction();
  const [tested, setTested] = useState<number>();
  const test = async (): Promise<void> => {
    setTested(saves);
    if (await isSaved()) await command("TestNotifyCommand", {});
    else setTested(undefined);
  };
  return (
    <>
      <Button aria-busy={pending} onClick={() => run(test)}>
        Test
      </Button>
      {tested === saves && (
        <div className="setting-result">
          <ProblemNote problem={problem} />
          {!problem && (
            <p className="row muted" role="status">
              {!pending && <CircleCheck data-tone="success" />}
              {pending ? "Running your command…" : "Your command has run, and reported no fault."}
            </p>
          )}
        </div>
      )}
    </>
  );
}
