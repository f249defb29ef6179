//! Where a skill comes from.

mod front_matter;

use std::path::PathBuf;

use drover_protocol::{AddSkill, Problem, SkillSource, display::excerpt};
pub use front_matter::standardise;

pub const FILE: &str = "SKILL.md";
const SCHEMES: [&str; 5] = ["https", "http", "ssh", "git", "file"];
/// What stands between the repository and the ref in a link to a page of GitLab's or GitHub's.
const PAGES: [&str; 4] = ["/-/tree/", "/-/blob/", "/tree/", "/blob/"];

fn filled(text: Option<&str>) -> Option<&str> {
    text.map(str::trim).filter(|text| !text.is_empty())
}

/// `expand` makes a path that starts with `~` absolute.
pub fn source(add: &AddSkill, expand: impl Fn(&str) -> PathBuf) -> Result<SkillSource, Problem> {
    let typed = add.source.trim();
    let (mut reference, mut subfolder) = (filled(add.reference.as_deref()), filled(add.subfolder.as_deref()));
    let mut url = typed.trim_end_matches('/').to_owned();
    if SkillSource::is_url(typed) {
        check_url(typed)?;
        if let Some((repository, rest)) = split_page(typed) {
            // Only the user can tell a branch with a slash in its name from a folder.
            let given = reference.and_then(|name| Some((name, rest.strip_prefix(name)?.strip_prefix('/')?)));
            let (name, path) = given.or(rest.split_once('/')).unwrap_or((rest, ""));
            subfolder = subfolder.or(Some(path).filter(|_| reference != Some(rest)));
            (url, reference) = (repository.to_owned(), reference.or(Some(name)));
        }
    } else {
        let path = expand(typed);
        if !path.is_absolute() {
            return Err(unusable(typed));
        }
        if reference.is_none() && !url.ends_with(".git") {
            let mut path: PathBuf = path.join(subfolder.unwrap_or_default()).components().collect();
            if path.ends_with(FILE) {
                path.pop();
            }
            return Ok(SkillSource::Folder { path: path.to_string_lossy().into_owned() });
        }
        url = path.to_string_lossy().into_owned();
    }
    let reference = reference.map(check_reference).transpose()?;
    Ok(SkillSource::Git { url, reference, subfolder: subfolder.map(inside).transpose()?.flatten() })
}

fn unusable(typed: &str) -> Problem {
    Problem::invalid(
        format!("“{}” is neither a git URL nor a folder's full path.", excerpt(typed, 200)),
        "Write it like https://github.com/acme/skills.git, git@github.com:acme/skills.git or ~/skills/review.",
    )
}

fn check_url(url: &str) -> Result<(), Problem> {
    let known = match url.split_once("://") {
        Some((scheme, rest)) => {
            let host = rest.split('/').next().unwrap_or_default();
            if host.rsplit_once('@').is_some_and(|(user, _)| user.contains(':')) {
                let message = "The URL holds a password, which would be stored and shown.";
                return Err(Problem::invalid(message, "Use a git credential helper or an SSH key."));
            }
            SCHEMES.contains(&scheme) && (scheme == "file" || !host.is_empty() && !host.contains(' '))
        }
        // `name::address` would start the program git-remote-name.
        None => !url.contains("::") && !SCHEMES.iter().any(|scheme| url.starts_with(&format!("{scheme}:"))),
    };
    if known && !url.starts_with('-') && !url.contains(char::is_control) {
        Ok(())
    } else {
        Err(unusable(url))
    }
}

/// The repository, and the ref and path.
fn split_page(url: &str) -> Option<(&str, &str)> {
    let url = url.split(['?', '#']).next().filter(|url| url.starts_with("http"))?;
    // An owner or a repository may be called `tree`.
    let (after_name, _) = url.match_indices('/').nth(4)?;
    let find = |page: &&str| url[after_name..].find(page).map(|at| (after_name + at, page.len()));
    let (at, length) = PAGES.iter().filter_map(find).min()?;
    Some((&url[..at], &url[at + length..])).filter(|(_, rest)| !rest.is_empty())
}

fn check_reference(name: &str) -> Result<String, Problem> {
    if name.starts_with(['-', '+']) || name.contains(|c: char| c.is_control() || " :*?[~^\\".contains(c)) {
        let message = format!("“{}” is not a branch, tag or commit.", excerpt(name, 100));
        return Err(Problem::invalid(message, "Write it like main or v1.2, or give a commit's whole id."));
    }
    Ok(name.to_owned())
}

fn inside(path: &str) -> Result<Option<String>, Problem> {
    let parts: Vec<_> = path.split(['/', '\\']).filter(|part| !matches!(*part, "" | "." | FILE)).collect();
    if parts.contains(&"..") || path.contains(':') {
        let message = format!("“{}” is outside the repository.", excerpt(path, 200));
        return Err(Problem::invalid(message, "Write it like skills/review."));
    }
    Ok(Some(parts.join("/")).filter(|path| !path.is_empty()))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(typed: &str, reference: &str, subfolder: &str) -> Result<SkillSource, Problem> {
        let (reference, subfolder) = (Some(reference.to_owned()), Some(subfolder.to_owned()));
        let add = AddSkill { source: typed.to_owned(), reference, subfolder, agents: Vec::new() };
        source(&add, |path| path.replacen('~', "/home", 1).into())
    }

    #[test]
    fn a_skill_source_is_read_as_people_paste_it() {
        for (typed, reference, subfolder, meant) in [
            (" ~/a:b/SKILL.md\r\n", "", "", "/home/a:b"),
            ("/skills/", "", "pdf", "/skills/pdf"),
            ("/srv/s.git", "v1", "./a//b/", "a/b in /srv/s.git at v1"),
            ("git@host:o/r.git", "", ".", "git@host:o/r.git"),
            ("https://host/o/tree/", "", "", "https://host/o/tree"),
            ("https://host/o/tree/tree/main/a/b", "", "", "a/b in https://host/o/tree at main"),
            ("https://host/o/r/blob/v2/a/SKILL.md?plain=1", "", "", "a in https://host/o/r at v2"),
            ("https://host/g/h/r/-/tree/fix/x/a", "fix/x", "", "a in https://host/g/h/r at fix/x"),
            ("https://host/o/r/tree/fix/x", "fix/x", "", "https://host/o/r at fix/x"),
        ] {
            assert_eq!(read(typed, reference, subfolder).unwrap().to_string(), meant);
        }
        for typed in [
            "",
            "skills",
            "htps://host/r",
            "https:/host/r",
            "https://",
            "ext::x",
            "-x:y",
            "https://a:b@host/r",
        ] {
            assert!(read(typed, "", "").is_err(), "{typed}");
        }
        for (reference, subfolder) in [("--all", ""), ("a:b", ""), ("", "a/../..")] {
            assert!(read("https://host/r", reference, subfolder).is_err(), "{reference}{subfolder}");
        }
    }
}
