import type { ReactNode } from "react";
import type { TaskDetail } from "../../api/generated";
import { hint } from "../../lib/shortcuts";
import { WakeLater } from "../wakeups/WakeLater";
import type { Tabs } from "./tabs";

export function TabBar({ task, tabs }: { task: TaskDetail; tabs: Tabs }): ReactNode {
  const { current, first } = tabs;
  return (
    <nav className="task-tabs" aria-label="Task">
      {first !== "thread" && (
        <button type="button" aria-current={current === first} onClick={tabs.showFirst}>
          {first === "report" ? "Report" : "Plan"}
        </button>
      )}
      <button type="button" aria-current={current === "thread"} onClick={tabs.showThread}>
        {task.kind === "chat" ? "Chat" : "Thread"}
      </button>
      {tabs.latestRun && (
        <button
          type="button"
          title={hint("Transcript", "transcript")}
          aria-current={current === "transcript"}
          onClick={tabs.showTranscript}
        >
          Transcript
        </button>
      )}
      {tabs.hasChanges && (
        <button
          type="button"
          title={hint("Changes", "changes")}
          aria-current={current === "changes"}
          onClick={tabs.showChanges}
        >
          Changes
        </button>
      )}
      <WakeLater task={task} />
    </nav>
  );
}
