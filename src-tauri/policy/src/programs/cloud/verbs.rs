//! Whether the command of a service's client only reads, going by its verb.

use crate::{
    args::Args,
    programs::{Effect, sql},
    text::{among, any_among, has_gap, name_words},
};

const READS: &str = "get list ls describe show view tail head cat read find lookup diff preview validate lint verify \
    whoami help top inspect explain wait watch print presign du stat stats size tree lsd lsl download pull export \
    estimate simulate what synth synthesize init generate completion doctor login use listen select render exists \
    summarize url browse status info search query scan filter check checks test build dev local emulators types gen";
/// These read too, but may name the thing that a later verb changes, as in `releases:rollback`.
const READS_OR_NAMES: &str =
    "log logs plan version history package docs output outputs template releases metadata notices";
const CHANGES: &str = "create update delete del remove rm rb mb add set unset put post send write edit merge close \
    reopen push publish deploy destroy upload apply cancel archive move mv cp sync copy comment review approve \
    reset restart run rerun exec execute invoke start stop terminate reboot scale resize rollback promote import \
    attach detach enable disable purge revoke rotate submit ssh up down patch modify restore fork transfer rename \
    drop kill clear wipe prune flush deregister register replace";

fn is_read(verb: &str) -> bool {
    among(verb, READS) || among(verb, READS_OR_NAMES)
}

/// `valued` lists the options that take a value.
pub fn only_reads(program: &str, words: &[String], valued: &str) -> bool {
    let args = Args::parse(words, valued);
    match program {
        "aws" => aws(words, &args),
        "az" => azure(&Args::leading(words, valued)),
        "gcloud" => {
            // The product's name may look like a verb, as in `gcloud run` or `gcloud transfer`.
            let product = usize::from(among(args.at(0), "alpha beta"));
            let rest = args.from(product + 1);
            among(args.at(product), "help topic")
                || first_verb_reads(if rest.is_empty() { &args.operands } else { rest })
        }
        "auth0" if args.at(0) == "api" => {
            !args.has("-d --data") && !among(&args.at(1).to_lowercase(), "post put patch delete")
        }
        "cdk" if args.at(0) == "context" => !args.has("--reset --clear"),
        _ if args.at(0) == "logs" && !among(args.at(1), "delete clear purge rm") => true,
        _ => {
            let names_product = among(args.at(0), "run deploy") && args.operands.len() > 1;
            first_verb_reads(args.from(usize::from(names_product)))
        }
    }
}

fn first_verb_reads(operands: &[String]) -> bool {
    let commands = operands.iter().take(6).take_while(|word| !has_gap(word));
    let mut may_read = false;
    for word in commands.flat_map(|word| name_words(word).into_iter().take(4)) {
        if among(&word, READS) || among(&word, CHANGES) {
            return among(&word, READS);
        }
        may_read |= among(&word, READS_OR_NAMES);
    }
    may_read
}

/// An operation follows its service, and begins with its verb.
fn aws(words: &[String], args: &Args) -> bool {
    let operation = name_words(args.at(1));
    let verb = operation.iter().find(|word| !among(word, "batch admin transact")).map_or("", String::as_str);
    let statements = "--query-string --sql --statement";
    match (args.at(0), args.at(1)) {
        _ if args.operands.len() <= 3 && args.operands.last().is_some_and(|last| last == "help") => true,
        ("logs", "start-query" | "stop-query" | "start-live-tail") => true,
        (_, "start-query-execution" | "execute-statement") => {
            Args::parse(words, statements).value(statements).is_some_and(|text| sql(text) == Effect::Reads)
        }
        _ => is_read(verb) || among(verb, "decode detect discover"),
    }
}

/// Azure's verb is the last word before the options, unless it takes an operand.
fn azure(args: &Args) -> bool {
    let command: Vec<_> = args.operands.iter().take_while(|word| !word.starts_with('-')).collect();
    let last = command.last().map(|word| name_words(word)).unwrap_or_default();
    let lists = any_among(&command, "get find") || any_among(&args.operands, "--list");
    last.first().is_some_and(|verb| is_read(verb)) || lists && !any_among(&command, CHANGES)
}
