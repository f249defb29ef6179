import { Ellipsis, Folder, FolderSymlink, Pencil, Plus, Settings, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Project } from "../../api/generated";
import { useRead } from "../../api/read";
import { lazyDialog } from "../../app/lazy";
import { dialog, go } from "../../app/route";
import { ActionMenu, type MenuEntry, MenuItems, RowMenu } from "../../kit/ActionMenu";
import { IconButton } from "../../kit/Button";
import "./projects.css";

const RenameDialog = lazyDialog(() => import("./RenameProjectDialog").then((m) => m.RenameProjectDialog));
const MoveDialog = lazyDialog(() => import("./MoveProjectDialog").then((m) => m.MoveProjectDialog));
const RemoveDialog = lazyDialog(() => import("./RemoveProjectDialog").then((m) => m.RemoveProjectDialog));

export function ProjectNav({ current }: { current: string | undefined }): ReactNode {
  const projects = useRead("ListProjects", {}).data;
  return (
    <section className="projects" aria-label="Projects">
      <header>
        <h2>Projects</h2>
        <IconButton icon={Plus} label="Add a project" small onClick={() => dialog.set("add-project")} />
      </header>
      {projects?.length === 0 && <p>Add a folder to work in.</p>}
      <ul>
        {projects?.map((project) => (
          <Row key={project.path} project={project} open={project.name === current} />
        ))}
      </ul>
    </section>
  );
}

function Row({ project, open }: { project: Project; open: boolean }): ReactNode {
  const { name, path, open_tasks } = project;
  const [asked, ask] = useState<"rename" | "move" | "remove" | null>(null);
  const close = (): void => ask(null);
  const entries: MenuEntry[] = [
    { label: "Settings", icon: Settings, onSelect: () => go({ view: "settings", project: name }) },
    { label: "Rename…", icon: Pencil, onSelect: () => ask("rename") },
    { label: "Move…", icon: FolderSymlink, onSelect: () => ask("move") },
    { label: "Remove…", icon: X, danger: true, onSelect: () => ask("remove") },
  ];
  const row = (
    <button
      type="button"
      className="nav-item"
      data-row-focus
      title={path}
      aria-current={open ? "page" : undefined}
      onClick={() => go({ view: "tasks", project: name })}
    >
      <Folder />
      <span className="grow truncate">{name}</span>
      <span className="projects-count figure" title="Open tasks">
        {open_tasks ? open_tasks.toLocaleString() : ""}
      </span>
    </button>
  );
  return (
    <li>
      <RowMenu row={row}>
        <MenuItems entries={entries} />
      </RowMenu>
      <ActionMenu
        trigger={<IconButton icon={Ellipsis} small label={`More for ${name}`} />}
        entries={entries}
      />
      {asked === "rename" && <RenameDialog project={project} isOpen={open} onClose={close} />}
      {asked === "move" && <MoveDialog project={project} onClose={close} />}
      {asked === "remove" && <RemoveDialog project={project} isOpen={open} onClose={close} />}
    </li>
  );
}
