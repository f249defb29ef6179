//! Finds the user's editor, and tells it about a file and a line in its own way.

use std::{
    ffi::OsString,
    path::{Path, PathBuf},
};

use drover_agents::{adapter::Env, discovery};
use drover_protocol::{Problem, ProblemCode, display};

use super::Place;
use crate::{Result, program::Program};

/// Where an editor shows itself.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Screen {
    Window,
    Terminal,
    /// It chooses for itself, or is not known. It may use the caller's terminal, but gets no new one.
    Either,
}

/// How an editor is told the line.
#[derive(Debug, Clone, Copy)]
enum LineStyle {
    /// `--goto FILE:12`
    Goto,
    /// `FILE:12`
    Colon,
    /// `+12 FILE`
    Plus,
    /// `--line 12 FILE`
    Flag,
}

/// The names of editors that behave alike, in the order in which they are looked for.
const KNOWN: [(&str, Screen, LineStyle); 8] = [
    ("code code-insiders codium vscodium code-oss cursor windsurf", Screen::Window, LineStyle::Goto),
    ("zed zeditor subl sublime_text", Screen::Window, LineStyle::Colon),
    ("idea pycharm webstorm goland clion rustrover phpstorm rubymine rider", Screen::Window, LineStyle::Flag),
    ("kate kwrite mate mousepad", Screen::Window, LineStyle::Flag),
    ("gnome-text-editor gedit xed pluma geany gvim mvim", Screen::Window, LineStyle::Plus),
    ("emacs emacsclient", Screen::Either, LineStyle::Plus),
    ("hx helix", Screen::Terminal, LineStyle::Colon),
    ("nvim vim micro kak nano pico joe ne mg mcedit vis vi", Screen::Terminal, LineStyle::Plus),
];
/// These cannot open a folder, so they are only started in it.
const FILES_ONLY: &str = "kwrite mousepad gnome-text-editor gedit xed pluma geany micro kak nano pico joe ne mg \
                          mcedit vis";
/// These keep Emacs in the terminal.
const TERMINAL_FLAGS: [&str; 4] = ["-nw", "--no-window-system", "-t", "--tty"];
/// EDITOR is set to one of these to keep programs such as git from opening any.
const NOT_EDITORS: [&str; 3] = ["true", "false", "cat"];
const ADVICE: &str = "Name yours in the editor setting, such as `code`.";

pub struct Editor {
    path: PathBuf,
    args: Vec<String>,
    pub screen: Screen,
    /// `None` for an unknown editor, which is given the file alone.
    line_style: Option<LineStyle>,
    opens_folders: bool,
}

impl Editor {
    /// `setting` is the command that the user has chosen, if any. No other editor stands in for it.
    pub fn find(setting: Option<&str>, env: &Env) -> Result<Self> {
        let locate = |typed: &str| discovery::locate_command(typed, env);
        let found = match setting {
            Some(typed) => locate(typed).ok_or_else(|| {
                format!(
                    "The editor setting is “{}”, which names no program or has a quote that is not closed.",
                    display::excerpt(typed, 200)
                )
            }),
            None => {
                let own =
                    ["VISUAL", "EDITOR"].into_iter().filter_map(|name| env.get(name)).map(String::as_str);
                let common = KNOWN.iter().flat_map(|(names, ..)| names.split(' '));
                let mut installed = own.chain(common).filter_map(locate);
                installed
                    .find(|(path, _)| !NOT_EDITORS.contains(&name_of(path).as_str()))
                    .ok_or_else(|| "No editor was found in VISUAL, in EDITOR or on the PATH.".to_owned())
            }
        };
        let (path, args) = found.map_err(|message| {
            Problem::new(ProblemCode::NotFound, message, ADVICE).with_command("drover config set editor code")
        })?;
        Ok(Self::recognise(path, args))
    }

    /// By its name, or that of the program it links to, as Debian's `editor` does. Failing that, it may be a
    /// launcher with the editor among its arguments, as in `flatpak run com.visualstudio.code`.
    fn recognise(path: PathBuf, args: Vec<String>) -> Self {
        let look_up = |name: String| {
            let (_, screen, style) = KNOWN.iter().find(|(names, ..)| has(names, &name))?;
            Some((*screen, Some(*style), !has(FILES_ONLY, &name)))
        };
        let launched = || {
            let last_part = |arg: &String| arg.rsplit(['/', '.']).next().unwrap_or_default().to_lowercase();
            let (screen, style, opens_folders) = args.iter().map(last_part).find_map(look_up)?;
            // Any other launcher, such as a terminal program, sees to the screen itself.
            Some((if name_of(&path) == "env" { screen } else { Screen::Either }, style, opens_folders))
        };
        let (mut screen, line_style, opens_folders) = look_up(name_of(&path))
            .or_else(|| look_up(name_of(&path.canonicalize().ok()?)))
            .or_else(launched)
            .unwrap_or((Screen::Either, None, true));
        if name_of(&path).starts_with("emacs")
            && args.iter().any(|arg| TERMINAL_FLAGS.contains(&arg.as_str()))
        {
            screen = Screen::Terminal;
        }
        Self { path, args, screen, line_style, opens_folders }
    }

    pub fn program(self, place: &Place, env: Env) -> Program {
        let is_folder = place.path.is_dir();
        let args = self.args_for(&place.path, place.line, is_folder);
        let folder = if is_folder { &place.path } else { &place.folder };
        Program { path: self.path, args, folder: folder.clone(), env, advice: ADVICE.to_owned() }
    }

    fn args_for(&self, path: &Path, line: Option<u32>, is_folder: bool) -> Vec<OsString> {
        let with_line = |line: u32| {
            let mut word = OsString::from(path);
            word.push(format!(":{line}"));
            word
        };
        let place: Vec<OsString> = match self.line_style.zip(line) {
            Some((LineStyle::Goto, line)) => vec!["--goto".into(), with_line(line)],
            Some((LineStyle::Colon, line)) => vec![with_line(line)],
            Some((LineStyle::Plus, line)) => vec![format!("+{line}").into(), path.into()],
            Some((LineStyle::Flag, line)) => vec!["--line".into(), line.to_string().into(), path.into()],
            None if is_folder && !self.opens_folders => Vec::new(),
            None => vec![path.into()],
        };
        self.args.iter().map(OsString::from).chain(place).collect()
    }
}

fn has(names: &str, name: &str) -> bool {
    names.split(' ').any(|known| known == name)
}

/// In lower case and without an ending, as in `Code.exe`, `idea.sh` or `vim.basic`.
fn name_of(program: &Path) -> String {
    program.file_stem().unwrap_or_default().to_string_lossy().to_lowercase()
}

#[test]
fn each_editor_is_told_a_line_and_a_folder_in_its_own_way() {
    for (command, screen, at_line, at_folder) in [
        ("/opt/Code.exe --wait", Screen::Window, "--wait --goto /p:7", "--wait /p"),
        ("/opt/subl", Screen::Window, "/p:7", "/p"),
        ("/opt/idea.sh", Screen::Window, "--line 7 /p", "/p"),
        ("/opt/vim.basic", Screen::Terminal, "+7 /p", "/p"),
        ("/opt/nano", Screen::Terminal, "+7 /p", ""),
        ("/opt/hx", Screen::Terminal, "/p:7", "/p"),
        ("/opt/emacs", Screen::Either, "+7 /p", "/p"),
        ("/opt/emacsclient -t", Screen::Terminal, "-t +7 /p", "-t /p"),
        ("/opt/flatpak run dev.zed.Zed", Screen::Either, "run dev.zed.Zed /p:7", "run dev.zed.Zed /p"),
        ("/opt/kitty nvim", Screen::Either, "nvim +7 /p", "nvim /p"),
        ("/opt/env A=1 nvim", Screen::Terminal, "A=1 nvim +7 /p", "A=1 nvim /p"),
        ("/opt/unheard-of", Screen::Either, "/p", "/p"),
    ] {
        let mut words = command.split(' ').map(str::to_owned);
        let editor = Editor::recognise(words.next().unwrap().into(), words.collect());
        let told = |line, is_folder| editor.args_for(Path::new("/p"), line, is_folder).join(" ".as_ref());
        assert_eq!(editor.screen, screen, "{command}");
        assert_eq!([told(Some(7), false), told(None, true)], [at_line, at_folder], "{command}");
    }
}
