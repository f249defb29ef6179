import { type Store, savedText } from "../../lib/store";

/** The text of the task being written, shared by the dialog, the palette and the first-launch page. */
export const taskDraft: Store<string> = savedText("draft:new-task");

export const TASK_PLACEHOLDER = "What should the agent do?";
