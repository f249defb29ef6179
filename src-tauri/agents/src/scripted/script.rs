use std::{
    fs::{self, OpenOptions},
    io::{self, Read, Write},
};

use serde_json::json;

const DIRECTIVE_MARK: &str = "do: ";

#[derive(Default)]
pub struct Script {
    /// The file's path, and its turns.
    file: Option<(String, Vec<Vec<String>>)>,
    pub refuses_load: bool,
    pub is_tour: bool,
    pub noise_lines: u64,
}

/// Returns the file in which the prompts are kept.
pub fn log_beside(script: &str) -> String {
    format!("{script}.prompts")
}

impl Script {
    pub fn from_args(args: Vec<String>) -> io::Result<Self> {
        let (mut script, mut args) = (Self::default(), args.into_iter());
        while let Some(arg) = args.next() {
            match arg.as_str() {
                "--refuse-load" => script.refuses_load = true,
                "--tour" => script.is_tour = true,
                "--noise" => {
                    let lines = args.next().and_then(|lines| lines.parse().ok());
                    script.noise_lines =
                        lines.ok_or_else(|| io::Error::other("--noise needs a number of lines"))?;
                }
                _ if arg.starts_with('-') => return Err(io::Error::other(format!("unknown option '{arg}'"))),
                path => {
                    let turns = fs::read(path).and_then(|bytes| Ok(serde_json::from_slice(&bytes)?));
                    let turns =
                        turns.map_err(|error| io::Error::other(format!("cannot read {path}: {error}")))?;
                    script.file = Some((arg, turns));
                }
            }
        }
        Ok(script)
    }

    pub fn next_turn(&self, session: &str, loaded: bool, prompt: &str) -> io::Result<Vec<String>> {
        let Some((path, turns)) = &self.file else {
            let directives = prompt.lines().filter_map(|line| line.trim_start().strip_prefix(DIRECTIVE_MARK));
            return Ok(directives.map(str::to_owned).collect());
        };
        let mut log = OpenOptions::new().create(true).read(true).append(true).open(log_beside(path))?;
        // Several runs may share one script.
        log.lock()?;
        let mut earlier = String::new();
        log.read_to_string(&mut earlier)?;
        log.write_all(
            format!("{}\n", json!({"session": session, "loaded": loaded, "prompt": prompt})).as_bytes(),
        )?;
        Ok(turns.get(earlier.lines().count()).or(turns.last()).cloned().unwrap_or_default())
    }
}
