//! Follows npm and its like to the scripts in `package.json`.

use super::{Walk, as_folder};
use crate::{paths, settings};

impl Walk<'_> {
    pub(super) fn package_manager(&mut self, program: &str, arguments: &[&str], folder: &str) {
        let mut folder = folder.to_owned();
        let mut is_workspace = matches!(program, "turbo" | "lerna");
        let mut names = Vec::new();
        let mut words = arguments.iter().copied().take_while(|word| *word != "--");
        while let Some(word) = words.next() {
            let (flag, value) =
                word.split_once('=').map_or((word, None), |(flag, value)| (flag, Some(value)));
            match flag {
                "--prefix" | "-C" | "--cwd" | "--dir" => {
                    folder =
                        as_folder(&paths::join(&folder, value.or_else(|| words.next()).unwrap_or_default()));
                }
                "-w" | "--workspace" | "workspace" | "--filter" | "-F" => {
                    is_workspace = true;
                    value.or_else(|| words.next());
                }
                "-r" | "--recursive" | "-ws" | "--workspaces" | "workspaces" => is_workspace = true,
                "run" | "run-script" | "foreach" => {}
                "t" => names.push("test"),
                _ if flag.starts_with('-') => {}
                _ => names.push(word),
            }
        }
        if matches!(program, "npm" | "pnpm" | "yarn" | "bun") {
            names.truncate(1);
        }
        let Some((path, text)) = self.nearest(&folder, &["package.json"]) else { return };
        let settings = settings::read(&path, &text);
        let scripts: Vec<(&str, &str)> = settings
            .iter()
            .filter_map(|setting| Some((setting.key.strip_prefix("scripts.")?, setting.value.as_str())))
            .collect();
        for name in names.into_iter().take(32) {
            let mut wanted = vec![format!("pre{name}"), name.to_owned(), format!("post{name}")];
            if let Some(prefix) = name.strip_suffix('*') {
                let matching =
                    scripts.iter().filter(|(name, _)| name.starts_with(prefix.trim_end_matches('*')));
                wanted.extend(matching.map(|(name, _)| (*name).to_owned()).take(32));
            }
            for name in wanted {
                let command = scripts.iter().rfind(|(other, _)| *other == name).map(|(_, command)| *command);
                if is_workspace {
                    self.reach.workspace_scripts.insert(name);
                } else if self.reach.package_scripts.insert((path.clone(), name)) {
                    self.text(command.unwrap_or_default(), paths::folder(&path), paths::folder(&path));
                }
            }
        }
    }
}
