import type { ReactNode } from "react";
import type { TaskId } from "../../api/generated";
import { command } from "../../api/host";
import { archiveDialog } from "../../app/route";
import { FormModal } from "../../kit/Modal";

export function ArchiveDialog({ task }: { task: TaskId }): ReactNode {
  return (
    <FormModal
      title={`Stop and archive ${task}?`}
      submit="Stop and archive"
      danger
      onSubmit={() => command("EditTask", { task, archived: true })}
      onClose={() => archiveDialog.set(null)}
    >
      <p>Its run stops, and whatever it waits for is dropped. You can restore it and resume.</p>
    </FormModal>
  );
}
