//! Database clients and migration tools.

use drover_protocol::Risk;

use super::{
    Programs, code, named, network, scripts,
    sql::{self, Effect},
};
use crate::{
    args::Args,
    call::Call,
    paths::Zone,
    text::{UNKNOWN, among, any_among, file_name, has_gap, name_words},
};

pub const PROGRAMS: Programs = &[
    (
        "psql pgcli mysql mariadb mycli sqlcmd clickhouse-client clickhouse cockroach cqlsh usql snowsql",
        client,
    ),
    ("sqlite duckdb litecli", |call| {
        let args = call.args("-cmd -c -separator -init");
        let is_scratch = among(args.at(0), ":memory:")
            || args.at(0).is_empty()
            || call.zone(args.at(0)) == Some(Zone::Temp);
        let texts = args.from(1).iter().map(String::as_str).chain(args.values("-c -cmd")).chain([call.stdin]);
        let effect = texts.map(sql::sql).max().unwrap_or(Effect::Reads);
        if !is_scratch && !call.has_word("-readonly") {
            apply(call, effect);
            if effect == Effect::Adds {
                call.touch(args.at(0), crate::paths::Touch::Add);
            }
        }
    }),
    ("bq", |call| match call.after("query") {
        Some(rest) if rest.iter().all(|text| text.starts_with('-') || sql::sql(text) == Effect::Reads) => {}
        _ if call.after("ls, show, head, version, help").is_some() => {}
        _ => call.flag(Risk::Database),
    }),
    ("mongo mongosh", |call| {
        let args = call.args("--eval");
        let effect = args.values("--eval").chain([call.stdin]).map(sql::methods).max();
        apply(call, effect.unwrap_or(Effect::Reads));
    }),
    ("redis-cli valkey-cli", |call| {
        let args = call.leading("-h -p -a -n -u -s --user --pass --pattern");
        let command = format!("{} {}", args.at(0), args.at(1));
        let effect = call.stdin.lines().chain([command.as_str()]).map(sql::redis).max();
        apply(call, effect.unwrap_or(Effect::Reads));
    }),
    ("dropdb dropuser", |call| apply(call, Effect::Destroys)),
    ("createdb createuser", |call| apply(call, Effect::Adds)),
    ("pg_restore mongorestore mongoimport mysqladmin", |call| {
        if !call.has_word("-l --list ping status version processlist") {
            apply(
                call,
                if call.has_word("--clean -c --drop drop shutdown") {
                    Effect::Destroys
                } else {
                    Effect::Adds
                },
            );
        }
    }),
    (
        "prisma drizzle-kit knex sequelize sequelize-cli typeorm mikro-orm alembic flask django-admin manage.py rails \
      rake artisan console symfony mix diesel sqlx sea-orm-cli goose migrate dbmate flyway liquibase dotnet-ef wp \
      drush dbt",
        framework,
    ),
];

/// The settings that say which database is meant.
fn settings<'c>(call: &'c Call) -> impl Iterator<Item = &'c str> {
    let variables = call.shell.exported().filter(|(name, _)| {
        any_among(&name_words(name), "env url uri host database db pghost pgdatabase settings")
    });
    let words = call
        .words
        .iter()
        .map(String::as_str)
        .filter(|word| !word.contains([' ', '(']) || word.contains("host="));
    variables.map(|(_, value)| value).chain(words)
}

/// Whether the database is, or may be, one that is not on this machine.
fn is_shared(call: &Call) -> bool {
    // A bare name such as `db` is a container's.
    let is_far = |host: &str| {
        !network::is_local(host)
            && (host.rsplit('@').next().is_some_and(|host| host.contains('.')) || has_gap(host))
    };
    let args = call.args("-h --host -S");
    args.values("-h --host -S")
        .chain(["PGHOST", "DB_HOST", "MYSQL_HOST"].iter().filter_map(|name| call.shell.get(name)))
        .any(is_far)
        || settings(call).any(|setting| {
            let host = setting.split_once("host=").and_then(|(_, rest)| rest.split(' ').next());
            setting.contains("://") && is_far(setting)
                || host.is_some_and(is_far)
                || setting == UNKNOWN
                || named::is_live(setting)
        })
}

/// Tests make their database again on every run.
fn is_for_tests(call: &Call) -> bool {
    let is_client = among(call.name, "psql mysql mariadb mysqladmin mongo mongosh dropdb");
    settings(call)
        .filter(|setting| !setting.ends_with(".sql"))
        // A database that is just called `test` is the default one of MySQL and MongoDB, and holds whatever was put there.
        .filter(|setting| !(is_client && file_name(setting) == "test"))
        .any(|setting| any_among(&name_words(setting), "test testing testdb"))
}

pub fn apply(call: &mut Call, effect: Effect) {
    match effect {
        Effect::Reads => {}
        Effect::Adds if is_shared(call) => {
            call.flag_as(Risk::Database, "writes to a database that may not be this machine's")
        }
        Effect::Adds => {}
        _ if is_for_tests(call) && !is_shared(call) => {}
        Effect::Unknown => call.flag_as(Risk::Database, "runs statements that Drover cannot see"),
        Effect::Destroys => call.flag(Risk::Database),
    }
}

fn client(call: &mut Call) {
    let statements = "-c --command -e --execute -q -Q --query";
    let valued = if call.name == "psql" {
        "-c --command -f --file -o --output"
    } else {
        "-e --execute -q -Q --query -f -i --file"
    };
    let args = call.args(valued);
    let mut texts: Vec<_> = args.values(statements).chain([call.stdin]).map(str::to_owned).collect();
    if let Some(rest) = call.after("query").filter(|_| call.name == "sqlcmd") {
        texts.extend(rest.iter().filter(|word| !word.starts_with('-')).cloned());
    }
    for path in args.values("-f --file -i").filter(|path| *path != "-") {
        texts.push(scripts::stored(call, path).unwrap_or_else(|| UNKNOWN.to_owned()));
    }
    call.touch_all(args.value("-o --output"), crate::paths::Touch::Overwrite);
    let effect = texts.iter().map(|text| sql::sql(text)).max().unwrap_or(Effect::Reads);
    apply(call, effect);
    if texts.iter().any(|text| text.contains("\\!")) {
        call.flag(Risk::NotUnderstood);
    }
}

/// A web framework's or a migration tool's command line.
fn framework(call: &mut Call) {
    let args = call.args(
        "-e --env --environment -c --command --execute --config --schema --name -m --message -n \
        -path -database -dir -d --url --app --settings --file --project --context --to",
    );
    let first = name_words(args.at(0));
    if call.is_rehearsal()
        || call.has_word("--sql --pretend --plan")
        || any_among(&first, "generate g make makemigrations new revision test routes")
    {
        return;
    }
    if among(args.at(0), "runner r shell shell_plus tinker console c eval dbshell")
        || call.after("db execute|query").is_some()
    {
        return console(call, &args);
    }
    let words: Vec<_> = args
        .operands
        .iter()
        .take(4)
        .filter(|word| !word.contains(['=', '/']))
        .flat_map(|word| name_words(word))
        .collect();
    let has = |list| any_among(&words, list);
    let is_data = has("db database migrate migration migrations schema ecto doctrine fixtures")
        || !among(call.name, "rails rake mix artisan console symfony flask wp");
    let destroys = has(
        "drop reset wipe truncate purge flush fresh refresh rollback revert undo redo down downgrade replant zero",
    ) || has("push") && call.has_word("--force")
        || has("clean") && call.name == "flyway"
        || has("load") && has("schema fixtures")
        || call.has_word("--force-reset --accept-data-loss --full-refresh")
        || call.name == "dotnet-ef" && call.has_word("0");
    if (is_data && destroys || has("delete")) && !has("create add") {
        apply(call, Effect::Destroys);
    } else if call.after("migrate deploy").is_some() {
        if is_shared(call) || !is_for_tests(call) {
            call.flag(Risk::Deploy);
        }
    } else if has("migrate up upgrade update seed push loaddata sync run setup") && is_data {
        apply(call, if has("status list show") { Effect::Reads } else { Effect::Adds });
    } else {
        args.operands
            .iter()
            .take(4)
            .filter(|task| !task.contains(['=', '/']) && !has_gap(task))
            .for_each(|task| named::task(call, task));
    }
}

/// Code that runs inside the application, with its models at hand.
fn console(call: &mut Call, args: &Args) {
    let given = args.values("-c --command --execute").chain(args.from(1).iter().map(String::as_str));
    let mut texts: Vec<_> = given.chain([call.stdin]).map(str::to_owned).collect();
    texts.extend(
        args.value("--file").map(|path| scripts::stored(call, path).unwrap_or_else(|| UNKNOWN.to_owned())),
    );
    for text in texts {
        let is_sql = among(args.at(0), "db dbshell");
        apply(call, if is_sql { sql::sql(&text) } else { sql::methods(&text) });
        if !is_sql {
            code::judge(call, &text);
        }
    }
}
