import { FolderOpen } from "lucide-react";
import type { ReactNode } from "react";
import { useAction } from "../../api/action";
import { openLogFolder } from "../../api/host";
import { useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { PageBody, PageHeader, Section } from "../../kit/Page";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { MOD } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { EngineSettings } from "./EngineSettings";
import { Prices } from "./Prices";
import { theme } from "./theme";
import "./settings.css";

const THEMES = { system: { label: "System" }, light: { label: "Light" }, dark: { label: "Dark" } };

const SHORTCUTS = {
  "New task": ["C"],
  "Go to a view": [`${MOD} 1–4`],
  "Search tasks": ["/"],
  "Next or previous task": ["J", "K"],
  "Write a message": ["R"],
  "Thread or transcript": ["T"],
  "Show or hide the run log": ["L"],
  Back: ["Esc"],
};

export function SettingsPage(): ReactNode {
  const chosen = useStore(theme);
  const status = useRead("GetStatus", {}).data;
  const action = useAction();
  return (
    <>
      <PageHeader title="Settings" />
      <PageBody>
        <EngineSettings />
        <Section title="This app">
          <div className="card">
            <div className="card-row">
              <span className="grow setting-name">Theme</span>
              <Segmented
                label="Theme"
                value={chosen === "light" || chosen === "dark" ? chosen : "system"}
                options={THEMES}
                onChange={(next) => theme.set(next === "system" ? "" : next)}
              />
            </div>
            <div className="card-row">
              <div className="grow">
                <p className="setting-name">Data folder</p>
                <p className="mono faint truncate selectable">{status?.engine.data_folder}</p>
              </div>
              <Button icon={FolderOpen} onClick={() => action.run(openLogFolder)}>
                Open the log folder
              </Button>
            </div>
          </div>
          <ProblemNote problem={action.problem} />
        </Section>
        <Prices />
        <Section title="Shortcuts">
          <dl className="card shortcuts">
            {Object.entries(SHORTCUTS).map(([does, keys]) => (
              <div key={does} className="row">
                <dt className="grow muted">{does}</dt>
                {keys.map((key) => (
                  <dd key={key}>
                    <kbd>{key}</kbd>
                  </dd>
                ))}
              </div>
            ))}
          </dl>
        </Section>
      </PageBody>
    </>
  );
}
