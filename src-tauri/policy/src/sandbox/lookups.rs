//! Calls that only look something up, but need credentials or a socket that the sandbox hides.
//!
//! Options are listed by what is safe, since an unknown one may run a program, open a file, print a secret or send
//! a credential to another server.

use crate::{
    args::Args,
    text::{among, any_among, is_marker, name_words},
};

struct Lookup {
    programs: &'static str,
    /// Separated by commas, with `|` between the choices for one word.
    subcommands: &'static str,
    /// The safe options that take a value, and those that take none.
    valued: &'static str,
    switches: &'static str,
}

const KUBERNETES_SCOPE: &str = "-n --namespace --context --kube-context";

const LOOKUPS: &[Lookup] = &[
    Lookup {
        programs: "git",
        subcommands: "fetch",
        valued: "--depth --deepen --shallow-since --filter -j --jobs",
        switches: "--all -p --prune -t --tags -n --no-tags -q --quiet -v --verbose --unshallow --dry-run --progress \
            --no-recurse-submodules",
    },
    Lookup {
        programs: "git",
        subcommands: "ls-remote, remote show",
        valued: "--sort",
        switches: "-h --heads --branches -t --tags --refs --symref --exit-code -q --quiet",
    },
    Lookup {
        programs: "gh glab",
        subcommands: "pr|mr view|list|ls|checks|diff|status, issue view|list|ls|status, run view|list|ls|watch, \
            workflow|release|repo|ruleset view|list|ls, label|cache list|ls, ci list|status|trace|get, \
            search prs|issues|repos|code|commits, status",
        valued: "-R --repo --json -q --jq --template -L --limit -s --state --status -A --author --assignee -l --label \
            -B --base -H --head -S --search -b --branch --workflow --commit -j --job --attempt --event --user \
            --milestone --owner --language --sort --order --color -i --interval --page --per-page --output",
        switches: "-c --comments --log --log-failed --exit-status --watch --required --fail-fast --name-only --patch \
            --draft --all --merged --closed --yaml --compact",
    },
    Lookup { programs: "gh glab", subcommands: "auth status", valued: "", switches: "" },
    Lookup {
        programs: "gh glab",
        subcommands: "api",
        valued: "-X --method -q --jq -H --header -f --raw-field -F --field",
        switches: "--paginate --slurp -i --include --silent",
    },
    Lookup {
        programs: "docker podman",
        subcommands: "ps, images, logs, version, info, stats, port, system df, container ls|list|ps|logs|port|stats, \
            image|volume|network|context ls|list",
        valued: "--filter --format -n --last --tail --since --until",
        switches: "-a --all -q --quiet -s --size -l --latest -f --follow -t --timestamps --no-trunc --no-stream --digests",
    },
    Lookup {
        programs: "docker podman",
        subcommands: "compose ps|logs|ls|images",
        valued: COMPOSE_VALUED,
        switches: COMPOSE_SWITCHES,
    },
    Lookup {
        programs: "docker-compose",
        subcommands: "ps, logs, ls, images",
        valued: COMPOSE_VALUED,
        switches: COMPOSE_SWITCHES,
    },
    Lookup {
        programs: "kubectl oc",
        subcommands: "get, describe, top, events, explain, version, api-resources, api-versions, auth can-i|whoami, \
            rollout status|history, config current-context|get-contexts",
        valued: "-n --namespace --context -o --output -l --selector --field-selector --sort-by --timeout -L",
        switches: "-A --all-namespaces --show-labels --no-headers -w --watch --ignore-not-found --containers --client",
    },
    Lookup {
        programs: "kubectl oc",
        subcommands: "logs",
        valued: "-n --namespace --context -c --container -l --selector --tail --since --since-time",
        switches: "-f --follow -p --previous --timestamps --all-containers --prefix",
    },
    Lookup {
        programs: "helm",
        subcommands: "list, ls, history",
        valued: "-n --namespace --kube-context -o --output --filter --max",
        switches: "-A --all-namespaces -a --all -q --short --deployed --failed --pending",
    },
    Lookup {
        programs: "systemctl",
        subcommands: "status, is-active, is-enabled, is-failed, is-system-running, list-units, list-unit-files, \
            list-timers, list-sockets, list-dependencies",
        valued: "-n --lines -t --type --state",
        switches: "--user --no-pager --no-legend -l --full -a --all -q --quiet --failed --plain",
    },
    Lookup {
        programs: "journalctl",
        subcommands: "",
        valued: "-u --unit --user-unit -n --lines -S --since -U --until -p --priority -o --output -g --grep -t",
        switches: "--user --no-pager -b --boot -e -x -r --reverse -f --follow -k -q --quiet",
    },
];
const COMPOSE_VALUED: &str = "--format --status -n --tail --since --until";
const COMPOSE_SWITCHES: &str =
    "-a --all -q --quiet --services -f --follow -t --timestamps --no-color --no-log-prefix";

/// Words in the name of something that holds a secret, or that often does.
const SECRETS: &str = "secret secrets secretsmanager password passwords credential credentials token tokens key keys \
    keyvault sas connection connections parameter parameters env environment variable variables config configs \
    configuration configurations appsettings attribute definition function functions client clients launch auth \
    hooks oauthaccesstoken oauthaccesstokens";
/// Words in the name of a cloud CLI's option that opens a file, picks another server or logs credentials.
const UNSAFE_CLOUD_OPTIONS: &str = "file files outfile path dir destination endpoint url uri host server proxy ca \
    bundle ssl cli debug verbose verbosity http trace decryption impersonate";

pub fn is_lookup(program: &str, words: &[String]) -> bool {
    if words.iter().any(|word| word.contains(is_marker)) {
        return false;
    }
    if among(program, "aws gcloud az") {
        return is_cloud_lookup(program, words);
    }
    let words = without_scope(program, words);
    LOOKUPS.iter().filter(|lookup| among(program, lookup.programs)).any(|lookup| {
        let Some(rest) = lookup.subcommands.split(',').find_map(|subcommand| after(words, subcommand)) else {
            return false;
        };
        let args = Args::parse(rest, lookup.valued);
        args.has_only(&format!("{} {}", lookup.valued, lookup.switches))
            && !args.values(lookup.valued).any(|value| value.starts_with('-'))
            && has_safe_arguments(program, lookup.subcommands, &args)
    })
}

/// Skips the options before the subcommand that only say where to look.
fn without_scope<'w>(program: &str, words: &'w [String]) -> &'w [String] {
    let is_kubernetes = among(program, "kubectl oc helm");
    let mut words = words;
    loop {
        words = match words {
            [option, _, rest @ ..] if is_kubernetes && among(option, KUBERNETES_SCOPE) => rest,
            [option, rest @ ..] if among(program, "git systemctl") && among(option, "--no-pager --user") => {
                rest
            }
            _ => return words,
        };
    }
}

/// Returns the words after a subcommand that stands at the very start.
fn after<'w>(words: &'w [String], subcommand: &str) -> Option<&'w [String]> {
    subcommand.split_ascii_whitespace().try_fold(words, |words, choices| {
        let (word, rest) = words.split_first()?;
        choices.split('|').any(|choice| choice == word).then_some(rest)
    })
}

fn has_safe_arguments(program: &str, subcommands: &str, args: &Args) -> bool {
    match program {
        // A refspec with a colon writes a local branch, and `tag NAME` writes a tag.
        "git" => {
            is_git_remote(args.at(0))
                && !args
                    .from(1)
                    .iter()
                    .any(|name| name.contains(':') || name.starts_with('+') || name == "tag")
        }
        "gh" | "glab" => {
            let names_host = args.values("-R --repo").any(|repo| repo.matches('/').count() > 1);
            !names_host
                && !args.values("-q --jq").any(jq_reads_more)
                && (subcommands != "api" || is_api_read(args))
        }
        "kubectl" | "oc" => {
            let names_secret =
                |kind: &String| kind.to_lowercase().contains("secret") || kind.contains("token");
            !args.operands.iter().any(names_secret)
                && !args.values("-o --output").any(|format| format.contains("file"))
        }
        _ => true,
    }
}

/// A remote's name or a server's address, and not a path or a remote helper.
fn is_git_remote(remote: &str) -> bool {
    let is_name = !remote.starts_with('.') && !remote.contains(['/', ':']);
    is_name || ["https://", "ssh://", "git@"].iter().any(|start| remote.starts_with(start))
}

fn is_api_read(args: &Args) -> bool {
    let path = args.at(0);
    let fields: Vec<_> = args.values("-f --raw-field -F --field").collect();
    let is_get = args.values("-X --method").all(|method| method.eq_ignore_ascii_case("get"));
    // Fields make it a POST, unless the method is given.
    let reads = if path == "graphql" {
        fields.iter().any(|field| field.starts_with("query="))
            && !fields.iter().any(|field| field.contains("mutation"))
    } else {
        fields.is_empty() || args.has("-X --method")
    };
    is_get
        && reads
        && !path.contains("//")
        && !any_among(&name_words(path), SECRETS)
        && !fields.iter().any(|field| field.contains("=@"))
        && args.values("-H --header").all(|header| {
            ["accept:", "x-github-api-version:"].iter().any(|name| header.to_lowercase().starts_with(name))
        })
}

fn is_cloud_lookup(program: &str, words: &[String]) -> bool {
    let mut words = words;
    while let [option, _, rest @ ..] = words
        && among(option, "--profile --region --project")
    {
        words = rest;
    }
    let command: Vec<_> =
        words.iter().map(String::as_str).take_while(|word| !word.starts_with('-')).collect();
    let reads = match (program, &command[..]) {
        ("aws", ["s3", "ls", ..] | ["logs", "tail", ..]) => true,
        ("aws", ["sts", "get-caller-identity"] | ["logs", "get-log-events" | "filter-log-events"]) => true,
        ("aws", [_, operation]) => operation.starts_with("describe-") || operation.starts_with("list-"),
        ("az", [_, .., "list" | "show"]) => true,
        // The verb of a `gcloud` command that changes something could stand before a resource named `list`.
        ("gcloud", [groups @ .., "list"] | [groups @ .., "describe", _] | [groups @ .., "read", _]) => groups
            .iter()
            .enumerate()
            .all(|(at, group)| at == 0 || group.ends_with('s') || *group == "logging"),
        _ => false,
    };
    let is_unsafe = |word: &String| match word.strip_prefix("--") {
        Some(option) => {
            let name = name_words(option.split('=').next().unwrap_or_default());
            // These CLIs accept an option that is cut short.
            let starts_unsafe =
                |part: &String| UNSAFE_CLOUD_OPTIONS.split_whitespace().any(|it| it.starts_with(part));
            name.iter().any(starts_unsafe) || any_among(&name, SECRETS)
        }
        None => word.starts_with('-') && !among(word, "-o -g -n -l"),
    };
    let opens_file = |word: &String| {
        word.starts_with('@') || word.contains("=@") || word.contains("://") && !word.starts_with("s3://")
    };
    reads
        && !command.iter().any(|word| any_among(&name_words(word), SECRETS))
        && !words.iter().any(|word| is_unsafe(word) || opens_file(word))
}

/// Says whether a jq program may read the environment or a file. A field, as in `.env`, does neither.
pub fn jq_reads_more(program: &str) -> bool {
    let mut names = program.split(|c: char| !c.is_alphanumeric() && !"._".contains(c));
    names.any(|name| among(name.split('.').next().unwrap_or_default(), "env ENV import include modulemeta"))
}

/// Says whether a call only rearranges what is piped into it.
pub fn is_filter(program: &str, words: &[String]) -> bool {
    let digits = "-0 -1 -2 -3 -4 -5 -6 -7 -8 -9";
    let (valued, switches, operands) = match program {
        "head" | "tail" => ("-n -c --lines --bytes", digits, 0),
        "grep" | "egrep" => {
            ("-e -A -B -C -m", "-i -v -E -F -P -o -c -n -w -x -q -a --color --line-buffered", 1)
        }
        "wc" => ("", "-l -w -c -m", 0),
        "sort" => ("-k -t", "-r -n -u -h -V -f", 0),
        "uniq" => ("", "-c -d -u -i", 0),
        "cut" => ("-d -f -c", "-s", 0),
        "tr" => ("", "-d -s", 2),
        "cat" => ("", "", 0),
        "jq" if !words.iter().any(|word| jq_reads_more(word)) => {
            ("", "-r -c -s -e -S -M -j --raw-output --compact-output", 1)
        }
        _ => return false,
    };
    let args = Args::parse(words, valued);
    // Once `-e` has given grep its pattern, every operand is a file.
    let operands = if program != "jq" && args.has("-e") { 0 } else { operands };
    args.has_only(&format!("{valued} {switches}")) && args.operands.len() <= operands
}
