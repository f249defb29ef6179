//! Reads Maven's `pom.xml`. A plugin or a dependency has its name in the key, as in `plugin:maven-surefire-plugin`.

use super::Setting;

const DEPTH_MAX: usize = 16;

pub fn read(text: &str) -> Vec<Setting> {
    let mut settings = Vec::new();
    // The key of each element that is open.
    let mut open: Vec<String> = Vec::new();
    let mut line = 1;
    let mut is_in_comment = false;
    for piece in text.split('<') {
        let (tag, content) = piece.split_once('>').unwrap_or_default();
        if is_in_comment || piece.starts_with("!--") {
            is_in_comment = !piece.contains("-->");
        } else if tag.starts_with('/') {
            open.pop();
        } else if !tag.is_empty() && !tag.starts_with(['?', '!']) && !tag.ends_with('/') {
            let name = tag.split_whitespace().next().unwrap_or_default();
            let value = content.trim();
            if let Some(parent) = open.last_mut().filter(|_| name == "artifactId") {
                parent.push(':');
                parent.push_str(value);
            }
            let parent = open.last().filter(|_| open.len() < DEPTH_MAX).map_or("", String::as_str);
            let setting = Setting::new(parent, name, value, line);
            open.push(setting.key.clone());
            if !value.is_empty() {
                settings.push(setting);
            }
        }
        line += piece.matches('\n').count() as u32;
    }
    settings
}
