import { type ReactNode, useRef } from "react";
import type { TaskId } from "../../api/generated";
import { Modal } from "../../kit/Modal";
import { Section } from "../../kit/Page";
import { EngineSettings } from "./EngineSettings";

export function TaskSettings({ task, onClose }: { task: TaskId; onClose: () => void }): ReactNode {
  const body = useRef<HTMLDivElement>(null);
  return (
    <Modal title={`Settings for ${task}`} wide onClose={onClose} initialFocus={() => body.current}>
      <div className="modal-body task-settings" ref={body} tabIndex={-1}>
        <p>What you set here replaces the project’s and the global value, for this task alone.</p>
        {(["Loops and caps", "Gates", "Runs"] as const).map((group) => (
          <Section key={group} title={group}>
            <ul className="card">
              <EngineSettings group={group} scope={{ kind: "task", task }} />
            </ul>
          </Section>
        ))}
      </div>
    </Modal>
  );
}
