//! Tools other than the shell and the editor, such as an MCP server's, judged by name and input.

use std::path::Path;

use drover_protocol::Risk;
use serde_json::Value;

use crate::{
    paths::Touch,
    programs::{Effect, sql},
    review::Review,
    rules::Subject,
    shell::Shell,
    text::{among, any_among, cite, name_words},
};

const READS: &str = "get list read search find fetch view show describe lookup resolve inspect status info count \
    check diff log logs explain think thinking sequentialthinking snapshot screenshot docs tree grep glob";
const CHANGES: &str = "create update delete remove add set put post send write edit merge close push publish deploy \
    drop destroy upload apply cancel archive move insert reply comment approve reset restart run execute exec";
/// Tools whose work stays in the agent's own session or browser.
const LOCAL: &str = "todo todos todowrite task agent skill plan browser playwright puppeteer memory ide lsp";

/// Each CLI joins the names of the server and the tool in its own way.
fn is_drovers_own(name: &str) -> bool {
    let (server, tool): (Vec<_>, Vec<_>) =
        name_words(name).into_iter().partition(|word| among(word, "mcp drover server"));
    any_among(&server, "drover") && among(&tool.join("_"), "post ask_user report_blocked request_approval")
}

pub fn review(review: &mut Review, name: &str, input: &str) {
    let subject = Subject::Tool(name.to_owned());
    review.subjects.push(subject.clone());
    if is_drovers_own(name) || !review.spend(name.len() + input.len()) {
        return;
    }
    let (all, own) = (
        name_words(name),
        name_words(name.rsplit("__").next().and_then(|own| own.rsplit('.').next()).unwrap_or(name)),
    );
    let input: Value = serde_json::from_str(input).unwrap_or_default();
    let texts =
        |keys: &'static str| keys.split(' ').filter_map(|key| input[key].as_str()).collect::<Vec<_>>();
    let shell = Shell::new(review.place, Path::new(texts("cwd workdir").first().unwrap_or(&"")));
    let verb = own.iter().find(|word| among(word, READS) || among(word, CHANGES));
    if verb.is_some_and(|verb| among(verb, READS)) && !any_among(&own, "and or") {
        return;
    }
    review.read_only = false;
    let (commands, paths) = (texts("command cmd"), texts("path file_path source destination"));
    let is_database = any_among(&all, "sql postgres postgresql mysql sqlite database db supabase");
    let effect = texts("sql query").into_iter().map(sql).max().filter(|_| is_database);
    if let Some(effect) = effect {
        if effect != Effect::Reads {
            review.find(
                Risk::Database,
                format!("The tool {} changes a database.", cite(name)),
                vec![subject],
            );
        }
    } else if any_among(&all, "shell bash terminal monitor") && !commands.is_empty() {
        commands.iter().for_each(|command| drop(review.script(command, &shell, "")));
    } else if any_among(&all, "filesystem fs") && !paths.is_empty() {
        let touch = if any_among(&own, "delete remove move") { Touch::Delete } else { Touch::Overwrite };
        paths.iter().for_each(|path| review.touch(&shell, path, touch, Some(&subject)));
    } else if !all.iter().find(|word| !among(word, "mcp chrome")).is_some_and(|first| among(first, LOCAL)) {
        let does = if verb.is_some() { "changes" } else { "may change" };
        review.find(
            Risk::RemoteChange,
            format!("The tool {} {does} something outside Drover.", cite(name)),
            vec![subject],
        );
    }
}
