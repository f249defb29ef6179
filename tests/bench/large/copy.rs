use rusqlite::Connection;

/// Copies the rows of `table` that match `filter`, once for each row of the table `copies`. `changes` are
/// expressions for some columns. The others stay as the engine wrote them, so a new column needs no work here.
pub fn copy(db: &Connection, table: &str, filter: &str, changes: &[(&str, &str)]) {
    let mut names = db.prepare("SELECT name FROM pragma_table_info(?)").unwrap();
    let names: Vec<String> =
        names.query_map([table], |row| row.get(0)).unwrap().map(Result::unwrap).collect();
    assert!(changes.iter().all(|(name, _)| names.iter().any(|known| known == name)), "{table}: {changes:?}");
    let value = |name: &String| match changes.iter().find(|(changed, _)| changed == name) {
        Some((_, expression)) => (*expression).to_owned(),
        None if name == "id" => "NULL".to_owned(),
        None if name == "at" || name.ends_with("_at") => format!("{name} - age"),
        None => name.clone(),
    };
    let values: Vec<_> = names.iter().map(value).collect();
    let (names, values) = (names.join(", "), values.join(", "));
    let sql = format!(
        "INSERT INTO {table} ({names}) SELECT {values} FROM copies CROSS JOIN {table} WHERE {filter}"
    );
    assert!(db.execute(&sql, ()).unwrap() > 0, "nothing to copy from {table}");
}
