import { type QueryFilters, useIsFetching } from "@tanstack/react-query";
import { FolderOpen } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useAction } from "../../api/action";
import type { Scope } from "../../api/generated";
import { openLogFolder } from "../../api/host";
import { cache, useRead } from "../../api/read";
import { go, type Route } from "../../app/route";
import { Button } from "../../kit/Button";
import { PageBody, PageHeader, Section } from "../../kit/Page";
import { Picker } from "../../kit/Picker";
import { ProblemNote } from "../../kit/ProblemNote";
import { Segmented } from "../../kit/Segmented";
import { useStore } from "../../lib/store";
import { GateRules } from "../gates/GateRules";
import { DiskUse } from "./DiskUse";
import { EngineSettings } from "./EngineSettings";
import { type Group, SECTIONS } from "./names";
import { Prices } from "./Prices";
import { Shortcuts } from "./Shortcuts";
import { StartAtLogin } from "./StartAtLogin";
import { theme } from "./theme";
import "./settings.css";

const THEMES = { system: { label: "System" }, light: { label: "Light" }, dark: { label: "Dark" } };

/** Measuring the disk can take seconds. */
const AWAITED: QueryFilters = { predicate: ({ queryKey }) => queryKey[0] !== "GetDiskUse" };

export function SettingsPage({ at }: { at: Extract<Route, { view: "settings" }> }): ReactNode {
  const projects = useRead("ListProjects", {}).data ?? [];
  const project = projects.find(({ name }) => name === at.project)?.name;
  const scope: Scope = project ? { kind: "project", project } : { kind: "global" };
  const loading = useIsFetching(AWAITED) > 0;
  const [reached, setReached] = useState<Route>();
  useEffect(() => {
    // What loads above it would push it out of sight again.
    if (!at.section || at === reached || cache.isFetching(AWAITED) || loading) return;
    const section = document.querySelector<HTMLElement>(`section[aria-label="${at.section}"]`);
    section?.scrollIntoView();
    section?.focus();
    setReached(at);
  }, [at, reached, loading]);
  const engine = (group: Group, note?: string): ReactNode => (
    <Section title={group} note={note}>
      <ul className="card">
        <EngineSettings group={group} scope={scope} />
      </ul>
    </Section>
  );
  const chosen = useStore(theme);
  const status = useRead("GetStatus", {}).data;
  const action = useAction();
  return (
    <>
      <PageHeader title="Settings">
        <Picker
          label="Scope"
          value={project ?? ""}
          onChange={(name) => go({ view: "settings", project: name })}
          options={[
            { value: "", label: "All projects" },
            ...projects.map(({ name }) => ({ value: name, label: name })),
          ]}
        />
      </PageHeader>
      <nav className="settings-sections" aria-label="Sections">
        {SECTIONS.map((section) => (
          <Button key={section} variant="quiet" small onClick={() => go({ ...at, section })}>
            {section}
          </Button>
        ))}
      </nav>
      <PageBody>
        {engine("Runs", project && `What you set here replaces the global value for tasks in ${project}.`)}
        {engine("Loops and caps")}
        {engine("Automations")}
        {engine("Gates", "Drover asks before what cannot be undone, and the sandbox holds in the rest.")}
        <GateRules project={project} />
        <Section title="This app">
          <ul className="card">
            <EngineSettings group="This app" scope={{ kind: "global" }} />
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
        <Shortcuts />
      </PageBody>
    </>
  );
}
