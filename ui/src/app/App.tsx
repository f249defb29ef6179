import type { ReactNode } from "react";
import { TasksPage } from "../features/tasks/TasksPage";
import { useFirstLaunch } from "../features/welcome/firstLaunch";
import { Boundary } from "../kit/Boundary";
import { ProblemNote } from "../kit/ProblemNote";
import { useStore } from "../lib/store";
import { MenuBar } from "./MenuBar";
import { archiveDialog, dialog, doneDialog, gateDialog, palette, type Route, route } from "./route";
import { Sidebar } from "./Sidebar";
import { StatusBar } from "./StatusBar";
import {
  AddProjectDialog,
  AgentsPage,
  ArchiveDialog,
  AutomationsPage,
  ChatsPage,
  DoneDialog,
  GateDialog,
  InboxPage,
  NewBatchDialog,
  NewTaskDialog,
  Palette,
  SettingsPage,
  TaskPage,
  UsagePage,
  Welcome,
} from "./screens";
import { Toast } from "./Toast";
import "./frame.css";

export function App(): ReactNode {
  const at = useStore(route);
  const open = useStore(dialog);
  const gate = useStore(gateDialog);
  const archiving = useStore(archiveDialog);
  const unmerged = useStore(doneDialog);
  const sought = useStore(palette);
  const close = (): void => dialog.set(null);
  return (
    <div className="frame">
      <Sidebar at={at} />
      <main>
        <Boundary
          key={at.view === "task" ? at.task : at.view}
          fallback={(error, retry) => <ProblemNote problem={error} onDismiss={retry} />}
        >
          <View at={at} />
        </Boundary>
      </main>
      <StatusBar />
      <MenuBar at={at} />
      <Toast />
      {open === "new-task" && (
        <NewTaskDialog project={at.view === "tasks" ? at.project : undefined} onClose={close} />
      )}
      {open === "new-batch" && (
        <NewBatchDialog project={at.view === "tasks" ? at.project : undefined} onClose={close} />
      )}
      {open === "add-project" && <AddProjectDialog onClose={close} />}
      {sought !== null && <Palette initial={sought} onClose={() => palette.set(null)} />}
      {gate && <GateDialog key={gate.gate} {...gate} />}
      {archiving && <ArchiveDialog task={archiving} />}
      {unmerged && <DoneDialog {...unmerged} />}
    </div>
  );
}

function View({ at }: { at: Route }): ReactNode {
  switch (at.view) {
    case "inbox":
      return <InboxPage />;
    case "tasks":
      return <Home project={at.project} />;
    case "task":
      return <TaskPage id={at.task} openRun={at.run} changes={!!at.changes} thread={!!at.thread} />;
    case "chats":
      return <ChatsPage />;
    case "automations":
      return <AutomationsPage name={at.automation} />;
    case "agents":
      return <AgentsPage runtime={at.runtime} />;
    case "usage":
      return <UsagePage />;
    case "settings":
      return <SettingsPage at={at} />;
  }
}

function Home({ project }: { project: string | undefined }): ReactNode {
  const firstLaunch = useFirstLaunch();
  if (firstLaunch === undefined) return null;
  return firstLaunch ? <Welcome /> : <TasksPage key={project} project={project} />;
}
