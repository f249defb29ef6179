import type { ReactNode } from "react";
import type { ReviewAction } from "../../api/generated";
import { DropDialog } from "../batch/DropDialog";
import { LandDialog } from "../batch/LandDialog";
import { FailedMergeDialog } from "./FailedMergeDialog";
import { MergeDialog } from "./MergeDialog";
import type { FailedMerge, MergeHandlers } from "./merge";
import { PullRequestDialog } from "./PullRequestDialog";
import { CommitDialog, DiscardDialog, type SettleProps } from "./settle";

type Props = SettleProps & MergeHandlers & { dialog: ReviewAction | FailedMerge };

/** Shows the dialog for one way to settle a task's work. */
export function SettleDialog({ dialog, ...props }: Props): ReactNode {
  const { task } = props;
  switch (dialog) {
    case "commit":
      return <CommitDialog {...props} />;
    case "merge":
      return task.is_item ? <LandDialog {...props} /> : <MergeDialog {...props} />;
    case "pr":
      return <PullRequestDialog {...props} />;
    case "discard":
      return task.is_item ? <DropDialog {...props} /> : <DiscardDialog {...props} />;
    default:
      return <FailedMergeDialog {...props} failed={dialog} />;
  }
}
