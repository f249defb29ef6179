import {
  Bot,
  ChartColumn,
  Inbox,
  ListTodo,
  type LucideIcon,
  MessagesSquare,
  Settings,
  Zap,
} from "lucide-react";
import type { Route } from "./route";

/** In the order of the sidebar and of their shortcuts. */
export const VIEWS: { view: Exclude<Route["view"], "task">; label: string; icon: LucideIcon }[] = [
  { view: "inbox", label: "Needs you", icon: Inbox },
  { view: "tasks", label: "Tasks", icon: ListTodo },
  { view: "chats", label: "Chats", icon: MessagesSquare },
  { view: "automations", label: "Automations", icon: Zap },
  { view: "agents", label: "Agents", icon: Bot },
  { view: "usage", label: "Usage", icon: ChartColumn },
  { view: "settings", label: "Settings", icon: Settings },
];
