pub struct Row {
    pub measure: &'static str,
    pub target: String,
    pub measured: String,
    /// Empty where there is nothing to compare with.
    pub baseline: String,
    pub met: bool,
}

/// In Markdown.
pub fn table(rows: &[Row]) -> String {
    let line = |Row { measure, target, measured, baseline, met }: &Row| {
        format!(
            "| {measure} | {target} | {measured} | {baseline} | {} |\n",
            if *met { "yes" } else { "**no**" }
        )
    };
    let head = "| Measure | Target | Measured | Baseline | Met |\n|---|---|---|---|---|\n";
    rows.iter().map(line).fold(head.to_owned(), |table, line| table + &line)
}

pub fn megabytes(bytes: u64) -> f64 {
    bytes as f64 / 1e6
}
