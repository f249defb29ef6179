//! Unpacks the released build's data folder into a sandbox, and makes its paths point there.

use std::fs;

use drover_tests::{Sandbox, workspace_root};
use rusqlite::{Connection, config::DbConfig};

/// Where the snapshot was written.
const OLD_ROOT: &str = "/tmp/drover-format";
/// The text files that hold a path.
const TEXT_FILES: [&str; 5] = [
    "printed.txt",
    "data/worktrees/T-4/.git",
    "data/worktrees/T-6/.git",
    "shop/.git/worktrees/T-4/gitdir",
    "shop/.git/worktrees/T-6/gitdir",
];

pub fn unpack() -> Sandbox {
    let sandbox = Sandbox::with(&[]);
    sandbox.link_tool("gzip");
    let archive = workspace_root().join("tests/fixtures/format-1/snapshot.tar.gz");
    sandbox.command("tar").args(["--no-same-owner", "-xzf"]).arg(archive).cwd(sandbox.root()).ok();

    let root = sandbox.root().to_str().unwrap();
    let database = Connection::open(sandbox.data().join("drover.db")).unwrap();
    // The log stays beside the file, as the kill left it.
    database.set_db_config(DbConfig::SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, true).unwrap();
    rename_checkpoint_stores(&sandbox, &database, root);
    replace_everywhere(&sandbox, &database, OLD_ROOT, root);
    // A run's processes are found by its id, so two copies with the same ids would end each other's.
    for id in texts(&database, "SELECT uuid FROM runs WHERE finished_at IS NULL") {
        let ending = &texts(&database, "SELECT lower(hex(randomblob(6)))")[0];
        replace_everywhere(&sandbox, &database, &id, &format!("{}{ending}", &id[..id.len() - ending.len()]));
    }
    sandbox
}

fn replace_everywhere(sandbox: &Sandbox, database: &Connection, old: &str, new: &str) {
    for file in TEXT_FILES {
        sandbox.write(file, fs::read_to_string(sandbox.root().join(file)).unwrap().replace(old, new));
    }
    for table in texts(database, "SELECT name FROM sqlite_schema WHERE type = 'table'") {
        for column in
            texts(database, &format!("SELECT name FROM pragma_table_info('{table}') WHERE type = 'TEXT'"))
        {
            let update = format!(
                "UPDATE {table} SET `{column}` = replace(`{column}`, ?1, ?2) WHERE instr(`{column}`, ?1)"
            );
            database.execute(&update, [old, new]).unwrap();
        }
    }
}

/// A store is named by the SHA-1 of its folder's path.
fn rename_checkpoint_stores(sandbox: &Sandbox, database: &Connection, root: &str) {
    let store = |folder: &str| {
        let digest = sandbox.tool("sha1sum").stdin(folder).ok();
        sandbox.data().join("checkpoints").join(&digest[..40])
    };
    for folder in
        texts(database, "SELECT DISTINCT path FROM folders WHERE id IN (SELECT folder FROM checkpoints)")
    {
        fs::rename(store(&folder), store(&folder.replace(OLD_ROOT, root))).unwrap();
    }
}

fn texts(database: &Connection, query: &str) -> Vec<String> {
    database.prepare(query).unwrap().query_map([], |row| row.get(0)).unwrap().map(Result::unwrap).collect()
}
