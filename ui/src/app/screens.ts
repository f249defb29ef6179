// The views and dialogs that the first screen does not wait for.

import { lazyDialog, lazyView } from "./lazy";

export const AgentsPage = lazyView(async () => (await import("../features/agents/AgentsPage")).AgentsPage);
export const AutomationsPage = lazyView(
  async () => (await import("../features/automations/AutomationsPage")).AutomationsPage,
);
export const ChatsPage = lazyView(async () => (await import("../features/chats/ChatsPage")).ChatsPage);
export const InboxPage = lazyView(async () => (await import("../features/inbox/InboxPage")).InboxPage);
export const SettingsPage = lazyView(
  async () => (await import("../features/settings/SettingsPage")).SettingsPage,
);
export const TaskPage = lazyView(async () => (await import("../features/task/TaskPage")).TaskPage);
export const UsagePage = lazyView(async () => (await import("../features/usage/UsagePage")).UsagePage);
export const Welcome = lazyView(async () => (await import("../features/welcome/Welcome")).Welcome);

export const AddProjectDialog = lazyDialog(
  async () => (await import("../features/projects/AddProjectDialog")).AddProjectDialog,
);
export const ArchiveDialog = lazyDialog(
  async () => (await import("../features/task/ArchiveDialog")).ArchiveDialog,
);
export const DoneDialog = lazyDialog(async () => (await import("../features/task/DoneDialog")).DoneDialog);
export const GateDialog = lazyDialog(async () => (await import("../features/gates/GateDialog")).GateDialog);
export const NewBatchDialog = lazyDialog(
  async () => (await import("../features/new-batch/NewBatchDialog")).NewBatchDialog,
);
export const NewTaskDialog = lazyDialog(
  async () => (await import("../features/new-task/NewTaskDialog")).NewTaskDialog,
);
export const Palette = lazyDialog(async () => (await import("../features/palette/Palette")).Palette);
