//! GitHub's REST API, one page at a time.

use std::{collections::BTreeMap, path::PathBuf, time::Duration};

use drover_agents::adapter::Env;
use drover_protocol::{
    MINUTE, Problem, ProblemCode, SECOND, Time,
    display::excerpt,
    github::{Repository, Trouble},
    limits::MIB,
};
use drover_workspace::Git;
use serde::de::DeserializeOwned;
use serde_json::Value;
use tokio::sync::watch;

use crate::{
    Result, clock,
    run::remote_command::{Ended, Invocation, Keep, RemoteCommand},
};

/// Drover's own looks leave this many of the hour's requests to the user.
const REQUESTS_SPARED: u32 = 200;
/// A list of more than this many pages of 100 is refused.
const PAGES_MAX: u32 = 100;
/// For all of its requests together.
const TIME_MAX: Duration = Duration::from_secs(10 * 60);
const LOG_BYTES: usize = MIB;

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    /// The user is waiting.
    Asked,
    Following,
}

pub struct Gh {
    pub git: Git,
    pub command: RemoteCommand,
    /// Nothing stops its commands but their time limit, or its being dropped.
    _go_on: watch::Sender<()>,
    program: PathBuf,
    env: Env,
    purpose: Purpose,
}

pub struct Reply {
    pub status: u16,
    /// By name, in lower case.
    headers: BTreeMap<String, String>,
    pub body: Value,
}

impl Reply {
    /// Reads what `gh api --include` has printed.
    fn parse(output: &str) -> Option<Self> {
        let mut lines = output.lines();
        let status = lines.next()?.strip_prefix("HTTP/")?.split(' ').nth(1)?.parse().ok()?;
        let headers =
            lines.by_ref().take_while(|line| !line.trim().is_empty()).filter_map(|line| line.split_once(':'));
        let headers = headers.map(|(name, value)| (name.to_lowercase(), value.trim().to_owned())).collect();
        Some(Self {
            status,
            headers,
            body: serde_json::from_str(&String::from_iter(lines)).unwrap_or_default(),
        })
    }

    fn number(&self, header: &str) -> Option<u32> {
        self.headers.get(header)?.parse().ok()
    }

    /// Returns when GitHub takes requests again, if it has said to wait or fewer than `spared` are left.
    fn limited_until(&self, spared: u32) -> Option<Time> {
        let is_refused = matches!(self.status, 403 | 429);
        let left = self.number("x-ratelimit-remaining");
        if let Some(seconds) = self.number("retry-after").filter(|_| is_refused) {
            return Some(clock::wall() + i64::from(seconds) * SECOND);
        }
        if left.is_some_and(|left| left < spared || (is_refused && left == 0)) {
            return Some(Time(i64::from(self.number("x-ratelimit-reset")?) * SECOND));
        }
        let says_so = self.status == 429
            || self.body["message"].as_str().is_some_and(|words| words.contains("rate limit"));
        (is_refused && says_so).then(|| clock::wall() + MINUTE)
    }

    pub fn into_result(self, repository: &Repository) -> Result<Self> {
        let words = excerpt(self.body["message"].as_str().unwrap_or_default(), 300);
        match self.status {
            200..300 => Ok(self),
            401 => Err(signed_out(&words)),
            404 | 410 => Err(Problem::new(
                ProblemCode::NotFound,
                format!("GitHub has no such thing in {repository}, or does not show it to your account."),
                "Check the address, and which account `gh auth status` names.",
            )),
            status => {
                let advice = if status >= 500 {
                    "The fault is GitHub's, and should pass."
                } else {
                    "Check what your account and its token may read."
                };
                Err(Problem::new(ProblemCode::GitHub, format!("GitHub answered {status}: {words}"), advice))
            }
        }
    }
}

fn signed_out(said: &str) -> Problem {
    Problem::new(
        ProblemCode::SignedOut,
        format!("`gh` is not signed in: {}", excerpt(said, 300)),
        "Run `gh auth login`.",
    )
}

fn unreachable(said: &str) -> Problem {
    if said.contains("gh auth login") {
        return signed_out(said);
    }
    Problem::new(
        ProblemCode::GitHub,
        format!("`gh` could not reach GitHub: {}", excerpt(said, 300)),
        "Check the network.",
    )
}

fn read<T: DeserializeOwned>(body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|error| {
        Problem::new(
            ProblemCode::GitHub,
            format!("GitHub's answer is not as Drover expects: {error}."),
            "If it lasts, update Drover.",
        )
    })
}

/// Writes text so that it is one value in a query.
pub fn escaped(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}

impl Gh {
    pub fn new(env: &Env, purpose: Purpose) -> Result<Self> {
        let git = Git::new(env.clone());
        let (program, env) = super::locate(&git)?;
        let (_go_on, stop) = watch::channel(());
        Ok(Self { git, command: RemoteCommand::new(TIME_MAX, stop), _go_on, program, env, purpose })
    }

    async fn run(
        &mut self,
        repository: &Repository,
        path: &str,
        flags: &[&str],
        keep: Keep,
    ) -> Result<Ended> {
        let (host, path) = (format!("--hostname={}", repository.host), format!("repos/{repository}/{path}"));
        let args = [&["api", &host, "--method=GET"], flags, &[&path]].concat();
        let folder = std::env::temp_dir();
        let invocation =
            Invocation { program: &self.program, args: &args, env: &self.env, folder: &folder, input: None };
        self.command.capture(invocation, keep).await.map_err(|said| unreachable(&said))
    }

    /// Asks for a path under the repository. An answer such as 404 is a reply, and only a rate limit is not.
    pub async fn request(&mut self, repository: &Repository, path: &str) -> Result<Reply, Trouble> {
        let Ended { output, failure } =
            self.run(repository, path, &["--include"], Keep::Start(64 * MIB)).await?;
        let reply = Reply::parse(&output).ok_or_else(|| unreachable(&failure.unwrap_or(output)))?;
        let spared = if self.purpose == Purpose::Following { REQUESTS_SPARED } else { 0 };
        let Some(until) = reply.limited_until(spared) else { return Ok(reply) };
        let message = "GitHub's limit on your requests is reached, or nearly so.";
        Err(Trouble {
            problem: Problem::new(ProblemCode::RateLimited, message, "It lifts within the hour."),
            retry_at: Some(until),
        })
    }

    pub async fn get<T: DeserializeOwned>(
        &mut self,
        repository: &Repository,
        path: &str,
    ) -> Result<T, Trouble> {
        Ok(read(self.request(repository, path).await?.into_result(repository)?.body)?)
    }

    /// Reads every page of a list. `field` names it where a page is an object.
    pub async fn list<T: DeserializeOwned>(
        &mut self,
        repository: &Repository,
        path: &str,
        field: Option<&str>,
    ) -> Result<Vec<T>, Trouble> {
        let (mut all, joint) = (Vec::new(), if path.contains('?') { '&' } else { '?' });
        let mut query = format!("{path}{joint}per_page=100");
        for _ in 0..PAGES_MAX {
            let Reply { headers, mut body, .. } =
                self.request(repository, &query).await?.into_result(repository)?;
            let page = match field.and_then(|field| body.get_mut(field)) {
                Some(page) => page.take(),
                None => body,
            };
            all.extend(read::<Vec<T>>(page)?);
            let Some(next) = headers.get("link").and_then(|links| next_query(links)) else { return Ok(all) };
            query = format!("{}?{next}", path.split('?').next().unwrap_or(path));
        }
        let message = format!("A list in {repository} has more than {} entries.", PAGES_MAX * 100);
        Err(Problem::new(ProblemCode::TooLarge, message, "Deal with this one on GitHub.").into())
    }

    /// Returns the end of the log of one of GitHub Actions' jobs. It has none once that has expired.
    pub async fn job_log(&mut self, repository: &Repository, job: u64) -> Result<Option<String>> {
        let path = format!("actions/jobs/{job}/logs");
        let mut ended = self.run(repository, &path, &[], Keep::End(LOG_BYTES)).await?;
        // A newer `gh` prints a log with colours only with this flag, which an older one does not know.
        let flag = "--allow-escape-sequences";
        if ended.failure.as_ref().is_some_and(|said| said.contains(flag)) {
            ended = self.run(repository, &path, &[flag], Keep::End(LOG_BYTES)).await?;
        }
        match ended.failure {
            None => Ok(Some(anstream::adapter::strip_str(&ended.output).to_string())),
            Some(said) if said.contains("HTTP 4") && !said.contains("rate limit") => Ok(None),
            Some(said) => Err(unreachable(&said)),
        }
    }
}

/// Returns the query of the next page from a `Link` header. Only that is taken from it, so it cannot lead to another host.
fn next_query(links: &str) -> Option<&str> {
    let next = links.split('<').find(|link| link.contains("rel=\"next\""))?;
    Some(next.split_once('>')?.0.split_once('?')?.1)
}
