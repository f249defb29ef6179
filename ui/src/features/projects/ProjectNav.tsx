import { Ellipsis, Folder, FolderSymlink, Pencil, Plus, Settings, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Project } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { dialog, go } from "../../app/route";
import { ActionMenu, type MenuEntry, MenuItems, RowMenu } from "../../kit/ActionMenu";
import { IconButton } from "../../kit/Button";
import { Field, Input } from "../../kit/fields";
import { FormModal } from "../../kit/Modal";
import { MoveProjectDialog } from "./MoveProjectDialog";
import "./projects.css";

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
  const [newName, setNewName] = useState<string>();
  const [moving, setMoving] = useState(false);
  const [removing, setRemoving] = useState(false);
  const entries: MenuEntry[] = [
    { label: "Settings", icon: Settings, onSelect: () => go({ view: "settings", project: name }) },
    { label: "Rename…", icon: Pencil, onSelect: () => setNewName(name) },
    { label: "Move…", icon: FolderSymlink, onSelect: () => setMoving(true) },
    { label: "Remove…", icon: X, danger: true, onSelect: () => setRemoving(true) },
  ];
  const row = (
    <button
      type="button"
      className="nav-item"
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
      {newName !== undefined && (
        <FormModal
          title={`Rename ${name}`}
          submit="Rename"
          onClose={() => setNewName(undefined)}
          onSubmit={async () => {
            const renamed = await command("AddProject", { path, name: newName });
            if (open) go({ view: "tasks", project: renamed.name });
          }}
        >
          <Field label="Name" hint="The folder keeps its name.">
            {(id) => <Input id={id} value={newName} onText={setNewName} />}
          </Field>
        </FormModal>
      )}
      {moving && <MoveProjectDialog project={project} onClose={() => setMoving(false)} />}
      {removing && (
        <FormModal
          title={`Remove ${name}?`}
          submit="Remove project"
          danger
          onClose={() => setRemoving(false)}
          onSubmit={async () => {
            await command("RemoveProject", { project: name });
            if (open) go({ view: "tasks" });
          }}
        >
          <p>
            Its tasks are archived and their runs stop. Nothing in <code>{path}</code> is touched.
          </p>
        </FormModal>
      )}
    </li>
  );
}
