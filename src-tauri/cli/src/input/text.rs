//! Long text from a file or stdin. The engine takes care of a BOM and CRLF.

use std::{
    fs::File,
    io::{self, IsTerminal, Read},
    path::Path,
};

use drover_protocol::{Problem, ProblemCode, limits};

use super::path;
use crate::{
    Result,
    output::{Out, dim},
};

pub fn or_stdin(argument: String) -> Result<String> {
    if argument == "-" { from_stdin() } else { Ok(argument) }
}

pub fn from_file(path: &Path) -> Result<String> {
    if path == Path::new("-") {
        return from_stdin();
    }
    read(&format!("The file {}", path.display()), File::open(path::expand(path)))
}

fn from_stdin() -> Result<String> {
    if io::stdin().is_terminal() {
        Out::stderr().line(dim("Type the text, and end it with Ctrl-D."));
    }
    read("The input", Ok(io::stdin()))
}

/// Reads one byte past the limit at most, so an endless source is refused as fast as any.
fn read(what: &str, source: io::Result<impl Read>) -> Result<String> {
    let mut bytes = Vec::new();
    source.and_then(|source| source.take(limits::TEXT_BYTES as u64 + 1).read_to_end(&mut bytes)).map_err(
        |error| {
            Problem::invalid(
                format!("{what} cannot be read: {error}."),
                "Check the path and its permissions.",
            )
        },
    )?;
    if bytes.len() > limits::TEXT_BYTES {
        return Err(Problem::new(
            ProblemCode::TooLarge,
            format!("{what} is over the limit of {} MiB.", limits::TEXT_BYTES / limits::MIB),
            "Put the long part in a file in the project, and name the file instead.",
        ));
    }
    String::from_utf8(bytes).map_err(|error| {
        let at = error.utf8_error().valid_up_to();
        Problem::invalid(
            format!("{what} is not UTF-8 text (at byte {at})."),
            "Save it as UTF-8, and try again.",
        )
    })
}
