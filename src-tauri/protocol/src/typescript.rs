//! Writes the API's types as TypeScript.

use std::collections::BTreeMap;

use ts_rs::{Config, TS, TypeVisitor};

use crate::{Change, CommandReplies, Problem, QueryReplies, Request};

struct Declarations {
    config: Config,
    by_name: BTreeMap<String, String>,
}

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Primitives and containers have no file of their own, and need no declaration.
        if T::output_path().is_some() {
            let declaration = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.config));
            if self.by_name.insert(T::ident(&self.config), declaration).is_none() {
                T::visit_dependencies(self);
            }
        }
    }
}

pub fn generate() -> String {
    let mut all = Declarations { config: Config::new().with_large_int("number"), by_name: BTreeMap::new() };
    all.visit::<Request>();
    all.visit::<CommandReplies>();
    all.visit::<QueryReplies>();
    all.visit::<Change>();
    all.visit::<Problem>();
    let body = all.by_name.into_values().collect::<Vec<_>>().join("\n");
    let lines: Vec<_> = body.lines().map(str::trim_end).collect();
    format!("// Generated from src-tauri/protocol by `make types`. Do not edit.\n\n{}\n", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_generated_types_are_up_to_date() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../ui/src/api/generated.ts");
        if std::env::var_os("DROVER_UPDATE").is_some() {
            std::fs::write(path, super::generate()).unwrap();
        }
        assert!(std::fs::read_to_string(path).unwrap() == super::generate(), "run `make types`");
    }
}
