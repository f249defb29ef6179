//! Whether a command holds look-ups and nothing else. It goes by the words as they are typed, so anything that
//! the shell would expand makes the answer no.

use std::path::{Path, PathBuf};

use super::lookups::{is_filter, is_lookup};
use crate::{
    Place,
    paths::normal,
    syntax::{self, Node, Piece, Redirect, Word},
};

const MAX_COMMAND: usize = 4096;
const MAX_FOLDERS: usize = 16;

pub fn only_looks_up(command: &str, cwd: &Path, place: &Place) -> bool {
    if command.len() > MAX_COMMAND {
        return false;
    }
    let Ok(script) = syntax::parse(command, 0) else { return false };
    let mut check = Check { folders: vec![place.folder.join(cwd)], has_lookup: false };
    check.accepts(&script) && check.has_lookup && check.folders.iter().all(|folder| is_own(place, folder))
}

struct Check {
    /// Every folder that the command may be in, since a `cd` can fail.
    folders: Vec<PathBuf>,
    has_lookup: bool,
}

impl Check {
    fn accepts(&mut self, node: &Node) -> bool {
        match node {
            Node::Sequence(nodes) => nodes.iter().all(|node| self.accepts(node)),
            Node::Chain(first, rest) => {
                self.accepts(first) && rest.iter().all(|(_, node)| self.accepts(node))
            }
            Node::Pipeline(stages) => {
                let filters = |node| typed_line(node).is_some_and(|(name, words)| is_filter(&name, &words));
                stages
                    .split_first()
                    .is_some_and(|(first, rest)| self.accepts(first) && rest.iter().all(filters))
            }
            _ => match typed_line(node) {
                Some((name, words)) if name == "cd" => self.enter(&words),
                Some((name, words)) => {
                    self.has_lookup = true;
                    is_lookup(&name, &words)
                }
                None => false,
            },
        }
    }

    fn enter(&mut self, words: &[String]) -> bool {
        let [to] = words else { return false };
        // The shell takes `..` off the path as it was typed, not off the place that a link leads to.
        let entered: Vec<_> = self.folders.iter().map(|from| normal(&from.join(to))).collect();
        self.folders.extend(entered);
        !to.starts_with('-') && self.folders.len() <= MAX_FOLDERS
    }
}

/// Says whether a folder is the task's, and in no nested repository. The agent may have made such a repository, and
/// git would run the programs that its settings name.
fn is_own(place: &Place, folder: &Path) -> bool {
    let top = normal(&place.disk.resolve(place.top));
    let folder = normal(&place.disk.resolve(folder));
    let is_repository = |path: &Path| {
        [".git", ".git/HEAD", "HEAD"].iter().any(|file| place.disk.read(&path.join(file)).is_some())
    };
    folder.starts_with(&top) && !folder.ancestors().take_while(|path| *path != top).any(is_repository)
}

/// Returns the program and arguments of a simple command that at most throws its output away.
fn typed_line(node: &Node) -> Option<(String, Vec<String>)> {
    let discards = |redirect: &Redirect| matches!(redirect, Redirect::Write { target, .. } if typed(target).as_deref() == Some("/dev/null"));
    match node {
        Node::Redirected(node, redirects) if redirects.iter().all(discards) => typed_line(node),
        Node::Simple(words) => {
            let (name, words) = words.split_first()?;
            Some((typed(name)?, words.iter().map(typed).collect::<Option<_>>()?))
        }
        _ => None,
    }
}

/// Returns the word's text, if the shell passes it on as it is.
fn typed(word: &Word) -> Option<String> {
    let (mut whole, mut unquoted) = (String::new(), String::new());
    for piece in word {
        let Piece::Text { text, quoted } = piece else { return None };
        whole.push_str(text);
        if !quoted {
            unquoted.push_str(text);
        }
    }
    // An address such as `repos/{owner}/{repo}/pulls?state=open` is often left unquoted.
    let is_address = whole.contains('/') && whole.contains('=');
    let expands = unquoted.contains(['*', '[', '~', '$'])
        || unquoted.contains('?') && !is_address
        || unquoted.contains('{') && (unquoted.contains(',') || unquoted.contains(".."));
    (!expands).then_some(whole)
}
