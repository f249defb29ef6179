import { Folder, Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import type { Project } from "../../api/generated";
import { command } from "../../api/host";
import { useRead } from "../../api/read";
import { dialog, go } from "../../app/route";
import { IconButton } from "../../kit/Button";
import { FormModal } from "../../kit/Modal";
import "./projects.css";

export function ProjectNav({ current }: { current: string | undefined }): ReactNode {
  const projects = useRead("ListProjects", {}).data;
  const [removing, setRemoving] = useState<Project | null>(null);
  return (
    <section className="projects" aria-label="Projects">
      <header>
        <h2>Projects</h2>
        <IconButton icon={Plus} label="Add a project" small onClick={() => dialog.set("add-project")} />
      </header>
      {projects?.length === 0 && <p>Add a folder to work in.</p>}
      <ul>
        {projects?.map((project) => (
          <li key={project.name}>
            <button
              type="button"
              className="nav-item"
              title={project.path}
              aria-current={project.name === current ? "page" : undefined}
              onClick={() => go({ view: "tasks", project: project.name })}
            >
              <Folder />
              <span className="grow truncate">{project.name}</span>
              <span className="projects-count figure" title="Open tasks">
                {project.open_tasks || ""}
              </span>
            </button>
            <IconButton
              icon={X}
              label={`Remove ${project.name}`}
              small
              onClick={() => setRemoving(project)}
            />
          </li>
        ))}
      </ul>
      {removing && (
        <FormModal
          title={`Remove ${removing.name}?`}
          submit="Remove project"
          danger
          onClose={() => setRemoving(null)}
          onSubmit={async () => {
            await command("RemoveProject", { project: removing.name });
            if (removing.name === current) go({ view: "tasks" });
          }}
        >
          <p>
            Its tasks are archived and their runs stop. Nothing in <code>{removing.path}</code> is touched.
          </p>
        </FormModal>
      )}
    </section>
  );
}
