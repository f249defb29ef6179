//! `dependency_added`: a package that a manifest did not name before, at any version.

use std::collections::HashSet;

use drover_protocol::{Warning, WarningCode};

use crate::edit::Edit;
use crate::settings::{self, Setting};
use crate::{paths, quoted};

/// A package's name, and its line.
type Dependency = (String, u32);

pub fn find(edit: &Edit) -> Vec<Warning> {
    let Some(read) = reader(edit.path).filter(|_| !paths::is_foreign(edit.path)) else { return Vec::new() };
    let normal = |name: &str| name.to_lowercase().replace('_', "-");
    let old: HashSet<String> = read(edit.old_text()).iter().map(|(name, _)| normal(name)).collect();
    let added = read(edit.new_text()).into_iter().filter(|(name, _)| !old.contains(&normal(name)));
    let warnings = added.map(|(name, line)| {
        Warning::at(
            WarningCode::DependencyAdded,
            edit.path,
            line,
            format!("The dependency {} is added.", quoted(&name)),
        )
    });
    warnings.collect()
}

fn reader(path: &str) -> Option<fn(&str) -> Vec<Dependency>> {
    let is_requirements =
        paths::name(path).contains("requirements") || paths::is_under(path, &["requirements"]);
    match paths::name(path) {
        "package.json" => Some(npm),
        "Cargo.toml" => Some(cargo),
        "pyproject.toml" | "Pipfile" => Some(pyproject),
        "go.mod" => Some(go),
        "pom.xml" => Some(maven),
        "build.gradle" | "build.gradle.kts" => Some(gradle),
        _ if is_requirements && matches!(paths::extension(path), "txt" | "in") => Some(requirements),
        _ => None,
    }
}

fn npm(text: &str) -> Vec<Dependency> {
    let named = |setting: Setting| {
        let (section, name) = setting.key.split_once('.')?;
        section.to_lowercase().ends_with("dependencies").then(|| (name.to_owned(), setting.line))
    };
    settings::read("package.json", text).into_iter().filter_map(named).collect()
}

fn cargo(text: &str) -> Vec<Dependency> {
    settings::read("Cargo.toml", text)
        .iter()
        .filter_map(|setting| in_table(setting, "dependencies."))
        .collect()
}

fn in_table(setting: &Setting, table: &str) -> Option<Dependency> {
    let (_, rest) = setting.key.split_once(table)?;
    Some((rest.split('.').next()?.to_owned(), setting.line))
}

fn pyproject(text: &str) -> Vec<Dependency> {
    let mut found = Vec::new();
    for setting in settings::read("pyproject.toml", text) {
        let key = setting.key.as_str();
        if key.starts_with("tool.poetry.") {
            found.extend(in_table(&setting, "dependencies.").filter(|(name, _)| name != "python"));
        } else if key.starts_with("packages.") || key.starts_with("dev-packages.") {
            found.extend(in_table(&setting, "packages."));
        } else if key.contains("dependencies") || key.starts_with("dependency-groups.") {
            for (line, number) in setting.value.lines().zip(setting.line..) {
                let strings = line.split(if line.contains('"') { '"' } else { '\'' }).skip(1).step_by(2);
                found.extend(strings.filter_map(|text| Some((requirement(text)?, number))));
            }
        }
    }
    found
}

fn requirements(text: &str) -> Vec<Dependency> {
    text.lines().zip(1..).filter_map(|(line, number)| Some((requirement(line)?, number))).collect()
}

fn requirement(text: &str) -> Option<String> {
    let name = text.trim().split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '_' | '.')).next()?;
    name.starts_with(char::is_alphanumeric).then(|| name.to_owned())
}

fn go(text: &str) -> Vec<Dependency> {
    let required = |(line, number): (&str, u32)| {
        let mut words = line.trim().trim_start_matches("require ").split_whitespace();
        let module = words.next()?;
        let is_direct =
            words.next()?.starts_with('v') && !line.contains("// indirect") && !line.contains("=>");
        (is_direct && module.contains('.')).then(|| (module.to_owned(), number))
    };
    text.lines().zip(1..).filter_map(required).collect()
}

fn maven(text: &str) -> Vec<Dependency> {
    let is_dependency =
        |setting: &Setting| setting.key.ends_with(&format!(".dependency:{}.artifactId", setting.value));
    settings::read("pom.xml", text)
        .into_iter()
        .filter(is_dependency)
        .map(|setting| (setting.value, setting.line))
        .collect()
}

fn gradle(text: &str) -> Vec<Dependency> {
    let declared = |(line, number): (&str, u32)| {
        let (scope, rest) = line.trim().split_once([' ', '('])?;
        let scope = scope.to_lowercase();
        if !["implementation", "api", "compile", "only", "processor"].iter().any(|end| scope.ends_with(end)) {
            return None;
        }
        // Either `"group:name:version"`, or a name from a catalogue.
        let coordinates = rest.split(['"', '\'']).nth(1).unwrap_or(rest.trim_end_matches(')'));
        Some((coordinates.split(':').take(2).collect::<Vec<_>>().join(":"), number))
    };
    text.lines().zip(1..).filter_map(declared).collect()
}
