import { type QueryFilters, useIsFetching } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useAction } from "../../api/action";
import { openLogFolder } from "../../api/host";
import { cache, useRead } from "../../api/read";
import { Button } from "../../kit/Button";
import { PageBody, PageHeader, Section } from "../../kit/Page";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { MOD } from "../../lib/shortcuts";
import { useStore } from "../../lib/store";
import { GateRules } from "../gates/GateRules";
import { DiskUse } from "./DiskUse";
import { EngineSettings } from "./EngineSettings";
import { Prices } from "./Prices";
import { StartAtLogin } from "./StartAtLogin";
import { theme } from "./theme";
import "./settings.css";

const THEMES = { system: { label: "System" }, light: { label: "Light" }, dark: { label: "Dark" } };

/** Measuring the disk can take seconds. */
const AWAITED: QueryFilters = { predicate: ({ queryKey }) => queryKey[0] !== "GetDiskUse" };

const SHORTCUTS = {
  "New task": ["C"],
  "Go to a view": [`${MOD} 1–7`],
  "Search tasks": ["/"],
  "Next or previous task or file": ["J", "K"],
  "Write a message": ["R"],
  "Thread or transcript": ["T"],
  "Thread or changes": ["D"],
  "Show or hide the run log": ["L"],
  Back: ["Esc"],
  Rerun: [`${MOD} R`],
  Stop: [`${MOD} .`],
  Pause: [`${MOD} P`],
  Resume: [`${MOD} Shift P`],
  Approve: [`${MOD} Shift A`],
  Deny: [`${MOD} Shift D`],
};

export function SettingsPage({ section }: { section: string | undefined }): ReactNode {
  const projects = useRead("ListProjects", {}).data ?? [];
  const [scope, setScope] = useState("");
  const project = projects.find(({ name }) => name === scope)?.name;
  const loading = useIsFetching(AWAITED) > 0;
  const [reached, setReached] = useState<string>();
  useEffect(() => {
    // What loads above it would push it out of sight again.
    if (!section || section === reached || cache.isFetching(AWAITED) || loading) return;
    document.querySelector(`section[aria-label="${section}"]`)?.scrollIntoView();
    setReached(section);
  }, [section, reached, loading]);
  const chosen = useStore(theme);
  const status = useRead("GetStatus", {}).data;
  const action = useAction();
  return (
    <>
      <PageHeader title="Settings">
        <Picker
          label="Scope"
          value={project ?? ""}
          onChange={setScope}
          options={[
            { value: "", label: "All projects" },
            ...projects.map(({ name }) => ({ value: name, label: name })),
          ]}
        />
      </PageHeader>
      <PageBody>
        <Section
          title="Runs"
          note={project && `What you set here replaces the global value for tasks in ${project}.`}
        >
          <ul className="card">
            <EngineSettings group="runs" project={project} />
          </ul>
        </Section>
        <Section title="Loops and caps">
          <ul className="card">
            <EngineSettings group="loops" project={project} />
          </ul>
        </Section>
        <Section title="Gates" note="They guard against an agent’s mistakes. They are not a sandbox.">
          <ul className="card">
            <EngineSettings group="gates" project={project} />
          </ul>
        </Section>
        <GateRules project={project} />
        <Section title="This app">
          <ul className="card">
            <EngineSettings group="app" />
            <StartAtLogin />
            <li className="card-row">
              <span className="grow setting-name">Theme</span>
              <Segmented
                label="Theme"
                value={chosen === "light" || chosen === "dark" ? chosen : "system"}
                options={THEMES}
                onChange={(next) => theme.set(next === "system" ? "" : next)}
              />
            </li>
            <li className="card-row">
              <div className="grow">
                <p className="setting-name">Data folder</p>
                <p className="mono faint truncate selectable">{status?.engine.data_folder}</p>
              </div>
              <Button icon={FolderOpen} onClick={() => action.run(openLogFolder)}>
                Open the log folder
              </Button>
            </li>
          </ul>
          <ProblemNote problem={action.problem} />
        </Section>
        <DiskUse />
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
