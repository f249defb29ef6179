use std::path::Path;

use crate::FolderKind;

codes! {
    /// When a folder that is in no project becomes one.
    pub enum Adopt {
        Always = "always",
        InRepository = "in_repository",
        Never = "never",
    }
}

plain! {
    pub struct Project {
        pub name: String,
        /// The folder's real path.
        pub path: String,
        pub open_tasks: u32,
        /// It was in a git repository when it was added or last worked in.
        pub in_repository: bool,
        /// Where a new task works, unless it chooses for itself.
        pub workspace: FolderKind,
        /// What to propose for a loop or an automation.
        pub unattended_workspace: FolderKind,
        /// The files in it that can give agent CLIs hooks or MCP servers.
        pub repo_config: Vec<String>,
        /// It has such files, and the user has not yet said whether to trust them.
        pub trust_unanswered: bool,
    }
}

impl Project {
    pub fn trust_message(&self) -> String {
        let (name, files) = (&self.name, self.repo_config.join(", "));
        format!(
            "{name} has agent settings that can run programs ({files}). They are off until you trust them, apart \
             from the rules that only restrict."
        )
    }
}

/// Finds the innermost project that contains `folder`. All paths are real ones.
///
/// One task in the home folder must not make that the project of every folder under it. Nor does a project reach into
/// another checkout that lies inside it. `checkout` is the top of the one that `folder` is in.
pub fn project_around<T>(
    projects: Vec<T>,
    path: fn(&T) -> &str,
    folder: &Path,
    checkout: Option<&Path>,
    home: &Path,
) -> Option<T> {
    let is_outside_checkout = |path: &Path| checkout.is_some_and(|top| !path.starts_with(top));
    let contains = |path: &Path| {
        folder == path || (folder.starts_with(path) && !home.starts_with(path) && !is_outside_checkout(path))
    };
    let around = projects.into_iter().filter(|project| contains(Path::new(path(project))));
    around.max_by_key(|project| path(project).len())
}
