import {
  CirclePause,
  CircleStop,
  Folder,
  FolderOpen,
  FolderPlus,
  GraduationCap,
  Keyboard,
  Layers,
  Monitor,
  Moon,
  Play,
  Plus,
  RefreshCw,
  Settings,
  SquarePen,
  Sun,
  Zap,
} from "lucide-react";
import { command, openLogFolder } from "../../api/host";
import { useRead } from "../../api/read";
import type { Command, CommandGroup } from "../../app/commands";
import { type Dialog, dialog, go } from "../../app/route";
import { announce, attempt } from "../../app/Toast";
import { VIEWS } from "../../app/views";
import { count } from "../../lib/format";
import { SECTIONS, SETTINGS } from "../settings/names";
import { theme } from "../settings/theme";
import { startTour } from "../tour/start";

const tries = (work: () => Promise<unknown>) => (): void => attempt(work);
const all = (type: "PauseAll" | "StopAll", did: string): (() => void) =>
  tries(async () => announce(`${did} ${count((await command(type, {})).length, "task")}.`));

const makes = (label: string, view: "agents" | "automations" | "chats", form: Dialog | null): Command => ({
  label,
  icon: Plus,
  also: "add create",
  rare: true,
  onSelect: () => {
    go({ view });
    dialog.set(form);
  },
});

const ACTIONS: Command[] = [
  {
    label: "New task",
    icon: SquarePen,
    shortcut: "new_task",
    also: "add create",
    onSelect: () => dialog.set("new-task"),
  },
  {
    label: "New batch",
    icon: Layers,
    shortcut: "new_batch",
    also: "add create backlog list night import plan",
    onSelect: () => dialog.set("new-batch"),
  },
  {
    label: "Add a project…",
    icon: FolderPlus,
    shortcut: "add_project",
    also: "new folder",
    onSelect: () => dialog.set("add-project"),
  },
  makes("New chat", "chats", null),
  makes("New automation…", "automations", "new-automation"),
  makes("New agent…", "agents", "new-agent"),
  makes("New team…", "agents", "new-team"),
  makes("New skill…", "agents", "new-skill"),
  { label: "Pause all", icon: CirclePause, onSelect: all("PauseAll", "Paused") },
  { label: "Stop all", icon: CircleStop, rare: true, onSelect: all("StopAll", "Stopped") },
  { label: "Take the tour", icon: GraduationCap, also: "practice help", onSelect: tries(startTour) },
  {
    label: "Look for agent CLIs again",
    icon: RefreshCw,
    also: "doctor runtimes",
    rare: true,
    onSelect: tries(() => command("ProbeRuntimes", {}).then(() => go({ view: "agents" }))),
  },
  { label: "Light theme", icon: Sun, rare: true, onSelect: () => theme.set("light") },
  { label: "Dark theme", icon: Moon, rare: true, onSelect: () => theme.set("dark") },
  { label: "System theme", icon: Monitor, rare: true, onSelect: () => theme.set("") },
  { label: "Open the log folder", icon: FolderOpen, rare: true, onSelect: tries(openLogFolder) },
];

/** The commands that do not depend on what is on screen. */
export function useEverywhere(): CommandGroup[] {
  const projects = useRead("ListProjects", {}).data ?? [];
  const automations = useRead("ListAutomations", {}).data ?? [];
  const places: Command[] = [
    ...VIEWS.map(({ view, label, icon }) => ({
      label,
      icon,
      shortcut: view,
      also: "go to",
      onSelect: () => go({ view }),
    })),
    ...projects.map(({ name: project }) => ({
      label: `Project: ${project}`,
      icon: Folder,
      rare: true,
      onSelect: () => go({ view: "tasks", project }),
    })),
    ...automations.map(({ name: automation }) => ({
      label: `Automation: ${automation}`,
      icon: Zap,
      rare: true,
      onSelect: () => go({ view: "automations", automation }),
    })),
    ...SECTIONS.map((section) => ({
      label: `Settings: ${section}`,
      icon: section === "Shortcuts" ? Keyboard : Settings,
      rare: true,
      onSelect: () => go({ view: "settings", section }),
    })),
    ...Object.entries(SETTINGS).map(([key, { name, group: section }]) => ({
      label: `Setting: ${name}`,
      icon: Settings,
      also: key,
      rare: true,
      onSelect: () => go({ view: "settings", section }),
    })),
  ];
  const firings = automations.map(({ name: automation }) => ({
    label: `Run now: ${automation}`,
    icon: Play,
    rare: true,
    onSelect: tries(() =>
      command("RunAutomation", { automation }).then(() => go({ view: "automations", automation })),
    ),
  }));
  return [
    { heading: "Go to", commands: places },
    { heading: "Do", commands: [...ACTIONS, ...firings] },
  ];
}
