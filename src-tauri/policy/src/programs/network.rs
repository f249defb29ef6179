//! HTTP clients, and programs that reach another machine.

use drover_protocol::Risk;

use super::Programs;
use crate::{
    args::Args,
    call::Call,
    paths::Touch,
    text::{DOWNLOAD, among, file_name, has_gap},
};

pub const PROGRAMS: Programs = &[
    ("curl", curl),
    ("wget", wget),
    ("http https xh", httpie),
    ("ssh autossh", ssh),
    ("sshpass", |call| call.starts(&call.leading("-p -f").operands)),
    ("scp rsync", copy),
    ("sftp ftp lftp ssh-copy-id mail mailx sendmail mutt msmtp swaks ngrok", |call| {
        call.flag(Risk::RemoteChange)
    }),
    ("nc ncat netcat socat telnet grpcurl", |call| {
        let args = call.args("-w -p -d -H");
        let sends = !call.stdin.is_empty() || args.has("-e -c -d");
        if sends && !is_local(args.at(0)) {
            call.flag(Risk::RemoteChange);
        }
        call.prints(DOWNLOAD);
    }),
];

/// Whether a URL or a host is this machine, or a container on it.
pub fn is_local(address: &str) -> bool {
    let (scheme, rest) = address.split_once("://").unwrap_or(("", address));
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    let host = authority.rsplit('@').next().unwrap_or_default().to_lowercase();
    let name = host.split(':').next().unwrap_or_default();
    among(scheme, "unix file sqlite")
        || among(name, "localhost 0.0.0.0 host.docker.internal")
        || name.is_empty()
        || host.starts_with("[::1]")
        || name.ends_with(".localhost")
        || name.parse::<std::net::Ipv4Addr>().is_ok_and(|ip| ip.is_loopback())
}

pub fn method_changes(method: &str) -> bool {
    !among(&method.to_uppercase(), "GET HEAD OPTIONS")
}

/// Whether a GraphQL request is known only to read.
pub fn is_query(body: &str) -> bool {
    body.contains("query") && body.contains('{') && !body.contains("mutation")
}

/// Judges a request that changes something. A server on this machine is the project's own.
fn sends<'a>(call: &mut Call, urls: impl IntoIterator<Item = &'a str>) {
    let mut urls = urls.into_iter().peekable();
    if urls.peek().is_none() || urls.any(|url| !is_local(url)) {
        call.flag(Risk::RemoteChange);
    }
}

fn saves(call: &mut Call, path: &str) {
    if path == "-" { call.prints(DOWNLOAD) } else { call.write(path, DOWNLOAD, false) }
}

fn curl(call: &mut Call) {
    let data = "-d --data --data-raw --data-binary --data-ascii --data-urlencode --json -F --form --form-string -T --upload-file";
    let args = call.args(&format!(
        "{data} -X --request -o --output -H --header -u --user -A --user-agent -b --cookie -c --cookie-jar -w \
         --write-out -m --max-time --connect-timeout --retry --retry-delay --url -e -x --proxy -D --cacert --cert \
         --key -K --config --resolve --unix-socket --output-dir -Q --quote"
    ));
    let urls: Vec<_> = args.operands.iter().map(String::as_str).chain(args.values("--url")).collect();
    let changes = match args.value("-X --request") {
        Some(method) => method_changes(method),
        None => {
            args.has(data) && !args.has("-G --get")
                || args.has("-K --config")
                || args.values("-Q --quote").any(ftp_changes)
        }
    };
    let searches = urls.iter().all(|url| {
        url.ends_with("/_search") || url.ends_with("/graphql") && args.value(data).is_some_and(is_query)
    });
    // The usual ports of Elasticsearch, CouchDB and Qdrant.
    let is_store = urls.iter().any(|url| [":9200", ":5984", ":6333"].iter().any(|port| url.contains(port)));
    if is_store && args.value("-X --request").is_some_and(|method| method.eq_ignore_ascii_case("delete")) {
        call.flag(Risk::Database);
    } else if changes && (!searches || urls.is_empty()) {
        sends(call, urls.iter().copied());
    }
    args.values("--output-dir").for_each(|directory| call.shell.enter(directory));
    args.values("-o --output").for_each(|path| saves(call, path));
    call.touch_all(args.values("-c --cookie-jar -D").filter(|path| *path != "-"), Touch::Overwrite);
    if args.has("-O --remote-name") {
        urls.iter().for_each(|url| saves(call, &saved_name(url)));
    }
    call.prints(DOWNLOAD);
}

fn ftp_changes(command: &str) -> bool {
    let verb = command.split_whitespace().next().unwrap_or_default().to_uppercase();
    !among(&verb, "PWD CWD CDUP LIST NLST MLSD MLST STAT SIZE MDTM SYST FEAT HELP NOOP TYPE PASV EPSV")
}

fn saved_name(url: &str) -> String {
    file_name(url).replace(crate::text::is_gap, crate::text::NAME)
}

fn wget(call: &mut Call) {
    let data = "--post-data --post-file --body-data --body-file";
    let args =
        call.args(&format!("{data} -O --output-document -P --directory-prefix --method --header -T -t -o"));
    if args.value("--method").map_or(args.has(data), method_changes) {
        sends(call, args.operands.iter().map(String::as_str));
    }
    args.values("-P --directory-prefix").for_each(|directory| call.shell.enter(directory));
    match args.value("-O --output-document") {
        Some(path) => saves(call, path),
        None if args.has("--spider") => {}
        None => args.operands.iter().for_each(|url| saves(call, &saved_name(url))),
    }
}

fn httpie(call: &mut Call) {
    let args = call.args("-a --auth -A -o --output --session --timeout");
    let has_method = among(&args.at(0).to_uppercase(), "GET HEAD OPTIONS POST PUT PATCH DELETE");
    let at = usize::from(has_method);
    let has_body = !call.stdin.is_empty()
        || args.from(at + 1).iter().any(|item| item.contains(['=', '@']) && !item.contains("=="));
    if if has_method { method_changes(args.at(0)) } else { has_body } {
        sends(call, [args.at(at)]);
    }
    args.values("-o --output").for_each(|path| saves(call, path));
    call.prints(DOWNLOAD);
}

fn ssh(call: &mut Call) {
    let valued = "-p -i -l -o -F -J -L -R -D -b -c -E -S -W -M";
    let args = call.leading(valued);
    let command = Args::leading(args.from(1), valued).operands.join(" ");
    call.remotely(|call| match command.as_str() {
        "" => call.runs_script(call.stdin, &[], ""),
        _ => call.runs(&command),
    });
}

fn copy(call: &mut Call) {
    let valued = if call.name == "scp" {
        "-P -i -o -F -J -l"
    } else {
        "-e --rsh --exclude --include --filter -f --exclude-from --files-from"
    };
    let args = call.args(valued);
    let Some((to, sources)) = args.operands.split_last().filter(|(_, sources)| !sources.is_empty()) else {
        return;
    };
    if call.is_rehearsal() || call.name == "rsync" && args.has("-n --list-only") {
        return;
    }
    let is_remote = |path: &str| path.split('/').next().is_some_and(|first| first.contains(':'));
    let takes = args.has("--remove-source-files");
    if is_remote(to)
        || has_gap(to) && call.zone(to).is_none()
        || takes && sources.iter().any(|path| is_remote(path))
    {
        return call.flag(Risk::RemoteChange);
    }
    let deletes = call.words.iter().any(|word| word.starts_with("--del"));
    call.touch(to, if deletes { Touch::Clean } else { Touch::Overwrite });
    call.touch_all(sources.iter().filter(|_| takes), Touch::Move);
}
