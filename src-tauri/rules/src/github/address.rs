//! The addresses of repositories, issues and pull requests.

use drover_protocol::github::{Address, Repository};

pub const PUBLIC_HOST: &str = "github.com";

fn is_name(part: &str) -> bool {
    part.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c)) && part.contains(|c| c != '.')
}

/// GitHub ignores letter case, so all is kept in lower case.
fn repository(host: &str, owner: &str, name: &str) -> Option<Repository> {
    let host = host.to_lowercase();
    // A host with no dot is an alias in the user's ssh settings, as is one like `github.com-work`.
    let is_public = !host.contains('.') || host.starts_with("github.com-") || host.ends_with(".github.com");
    let host = if is_public { PUBLIC_HOST.to_owned() } else { host };
    let is_valid = [host.as_str(), owner, name].into_iter().all(is_name) && !host.starts_with('-');
    is_valid.then(|| Repository { host, owner: owner.to_lowercase(), name: name.to_lowercase() })
}

/// Reads a remote's URL, such as `git@github.com:acme/shop.git`. A folder is no repository of GitHub's.
fn of_remote(url: &str) -> Option<Repository> {
    let (authority, path) = match url.split_once("://") {
        Some((_, rest)) => rest.split_once('/')?,
        None => url.split_once(':')?,
    };
    let host = authority
        .rsplit('@')
        .next()?
        .split(':')
        .next()
        .filter(|host| host.len() > 1 && !host.contains('/'))?;
    let path = path.trim_matches('/');
    let (owner, name) = path.strip_suffix(".git").unwrap_or(path).split_once('/')?;
    repository(host, owner, name)
}

fn of_page(typed: &str, section: &str) -> Option<Address> {
    let typed = typed.trim().trim_start_matches(['<', '\u{feff}']).trim_end_matches('>').to_lowercase();
    let rest = typed.trim_start_matches("https://").trim_start_matches("http://");
    if rest.contains(char::is_whitespace) {
        return None;
    }
    let path = rest.split(['#', '?']).next()?.trim_end_matches('/');
    let [host, owner, name, kind, number] = Vec::from_iter(path.split('/'))[..] else { return None };
    let repository = repository(host, owner, name).filter(|_| kind == section && host.contains('.'))?;
    Some(Address { repository, number: number.parse().ok()? })
}

/// Reads the address of an issue, as a browser shows it.
pub fn of_issue(typed: &str) -> Option<Address> {
    of_page(typed, "issues")
}

pub fn of_pull_request(url: &str) -> Option<Address> {
    of_page(url, "pull")
}

/// Writes the one form in which an issue's address is stored.
pub fn issue_url(Address { repository, number }: &Address) -> String {
    format!("https://{}/{repository}/issues/{number}", repository.host)
}

/// Returns the repository that a project's issues are in, given its remotes' names and URLs. As in `gh`, a fork's are
/// those of its `upstream`.
pub fn of_project(remotes: &[(String, String)]) -> Option<Repository> {
    let rank = |name: &str| {
        ["upstream", "github", "origin"].iter().position(|known| *known == name).unwrap_or(usize::MAX)
    };
    let hosted = remotes.iter().filter_map(|(name, url)| Some((rank(name), of_remote(url)?)));
    hosted.min_by_key(|(rank, _)| *rank).map(|(_, repository)| repository)
}

/// Returns the name of the remote that is this repository.
pub fn remote_for<'a>(remotes: &'a [(String, String)], repository: &Repository) -> Option<&'a str> {
    remotes.iter().find(|(_, url)| of_remote(url).as_ref() == Some(repository)).map(|(name, _)| name.as_str())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_issues_address_is_read_as_people_paste_it() {
        for typed in [
            "https://github.com/acme/shop/issues/7",
            " HTTPS://www.GitHub.com/Acme/Shop/issues/7/\r\n",
            "github.com/acme/shop/issues/7#issuecomment-12",
            "<https://github.com/acme/shop/issues/7?page=2>",
        ] {
            assert_eq!(
                of_issue(typed).as_ref().map(issue_url).as_deref(),
                Some("https://github.com/acme/shop/issues/7"),
                "{typed}"
            );
        }
        for typed in [
            "Fix https://github.com/acme/shop/issues/7",
            "https://github.com/acme/shop/issues/7 and test it",
            "https://github.com/acme/shop/pull/7",
            "https://github.com/../shop/issues/7",
            "https://github.com/{owner}/shop/issues/7",
            "src/app/shop/issues/7",
        ] {
            assert_eq!(of_issue(typed), None, "{typed}");
        }
    }

    #[test]
    fn every_form_of_remote_names_the_same_repository() {
        let shop = of_issue("github.com/acme/shop/issues/1").map(|address| address.repository);
        for url in [
            "git@github.com:Acme/shop.git",
            "https://me:token@github.com/acme/shop/",
            "ssh://git@ssh.github.com:443/acme/shop.git",
            "git@github.com-work:acme/shop",
            "work:acme/shop.git",
        ] {
            assert_eq!(of_remote(url), shop, "{url}");
        }
        for url in ["../acme/shop.git", "file:///acme/shop.git", "C:/acme/shop", "https://example.test/a/b/c"]
        {
            assert_eq!(of_remote(url), None, "{url}");
        }
    }
}
