//! Finds web addresses in text, and compares them with a CLI's rules.

use std::sync::LazyLock;

use regex::Regex;
use wildmatch::WildMatch;

static URL: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?i)https?://[^\s"'`<>|;()]*[^\s"'`<>|;(),.]"#).expect("it is valid"));

pub fn find(text: &str) -> Vec<&str> {
    URL.find_iter(text).map(|found| found.as_str()).collect()
}

/// In lower case.
pub fn host(url: &str) -> String {
    Parts::of(url).host
}

/// As Copilot CLI matches. A rule is an address or a domain, which may start with `*.`. It covers all that is
/// below it, on its own protocol, which is HTTPS unless it names one.
pub fn is_covered(url: &str, rule: &str) -> bool {
    let (url, rule) = (Parts::of(url), Parts::of(rule.trim()));
    let below = url.path.strip_prefix(rule.path.trim_end_matches(['*', '/']));
    url.protocol == rule.protocol
        && WildMatch::new(&rule.host).matches(&url.host)
        && (rule.port.is_empty() || rule.port == url.port)
        && below.is_some_and(|rest| {
            rest.is_empty() || rest.starts_with(['/', '?', '#']) || rule.path.ends_with('*')
        })
}

struct Parts<'a> {
    protocol: String,
    host: String,
    port: &'a str,
    path: &'a str,
}

impl<'a> Parts<'a> {
    fn of(url: &'a str) -> Self {
        let (protocol, rest) = url.split_once("://").unwrap_or(("https", url));
        let (server, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
        let server = server.rsplit('@').next().unwrap_or(server);
        let (host, port) = server.rsplit_once(':').unwrap_or((server, ""));
        Self {
            protocol: protocol.to_lowercase(),
            host: host.trim_end_matches('.').to_lowercase(),
            port,
            path,
        }
    }
}
