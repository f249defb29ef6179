//! Works out what opens a task's folder, or a file in it, in the user's editor, terminal or file manager. The
//! window and the command each start what they are given. Everything here blocks.
//!
//! Agents choose the names of files, so a path is always one argument, and absolute so that it cannot be taken
//! for an option.

mod editor;
mod place;

use std::ffi::OsString;

use drover_agents::{adapter::Env, discovery};
use drover_protocol::{ListSettings, Problem, Scope, SettingKey};

use self::editor::{Editor, Screen};
pub use self::place::Place;
use crate::{Client, Result, program::Program, terminal};

/// The first two open the desktop's own choice.
const FILE_MANAGERS: [&str; 8] =
    ["xdg-open", "gio open", "nautilus", "dolphin", "thunar", "nemo", "caja", "pcmanfm"];

/// `ui/src/api/host.ts` has the same type.
#[derive(Debug, Clone, Copy, PartialEq, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Tool {
    Editor,
    Terminal,
    FileManager,
}

pub struct Opening {
    pub program: Program,
    /// It is to run in the caller's terminal, and be waited for. Otherwise it has a window of its own.
    pub uses_terminal: bool,
}

/// `has_terminal` says whether the user sits at the caller's terminal. If not, an editor that needs a terminal
/// gets a new one.
pub fn plan(client: &Client, place: &Place, tool: Tool, has_terminal: bool) -> Result<Opening> {
    let env = discovery::environment();
    let program = match tool {
        Tool::Terminal => terminal::in_folder(place.nearest_folder(), env)?,
        Tool::FileManager => file_manager(place, env)?,
        Tool::Editor => {
            let editor = find_editor(client, &env)?;
            match (editor.screen, editor.program(place, env)) {
                (Screen::Terminal | Screen::Either, program) if has_terminal => {
                    return Ok(Opening { program, uses_terminal: true });
                }
                (Screen::Terminal, program) => in_new_terminal(program)?,
                (Screen::Window | Screen::Either, program) => program,
            }
        }
    };
    Ok(Opening { program, uses_terminal: false })
}

fn find_editor(client: &Client, env: &Env) -> Result<Editor> {
    let settings = client.ask(ListSettings { scope: Scope::Global })?;
    let chosen = settings.iter().find(|it| it.key == SettingKey::Editor && it.value != it.default);
    Editor::find(chosen.map(|setting| setting.value.as_str()), env)
}

fn in_new_terminal(editor: Program) -> Result<Program> {
    let name = editor.path.display().to_string();
    let command = std::iter::once(editor.path.into()).chain(editor.args).collect();
    terminal::running(command, &editor.folder, editor.env).map_err(|_| {
        Problem::refused(
            format!("{name} runs in a terminal, and no terminal program was found."),
            "Set TERMINAL to yours, or name another editor in the settings.",
        )
        .with_command("drover config set editor COMMAND")
    })
}

/// It is never asked to open a file, which could run it.
fn file_manager(place: &Place, env: Env) -> Result<Program> {
    let folder = place.nearest_folder();
    let advice = format!("The folder is {}.", folder.display());
    let (path, args) = if cfg!(windows) {
        ("explorer.exe".into(), vec![folder.into()])
    } else if cfg!(target_os = "macos") {
        // There a folder can be an application, so it is selected rather than opened.
        ("open".into(), vec!["-R".into(), place.path.as_os_str().into()])
    } else {
        let found = FILE_MANAGERS.iter().find_map(|typed| discovery::locate_command(typed, &env));
        let (path, args) = found.ok_or_else(|| {
            Problem::refused("No file manager was found.", format!("Install xdg-utils. {advice}"))
        })?;
        (path, args.into_iter().map(OsString::from).chain([folder.into()]).collect())
    };
    Ok(Program { path, args, folder: folder.into(), env, advice })
}
