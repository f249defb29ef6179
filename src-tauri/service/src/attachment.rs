//! Attachments in the data folder, each in a folder of its own so that it keeps its name.

use std::{
    collections::HashSet,
    fs::{self, File},
    io::Read,
    path::Path,
    time::Duration,
};

use drover_protocol::{Attachment, Problem, ProblemCode, display::excerpt, limits};

use crate::{Home, Result, home};

const IMAGE_TYPES: [&str; 4] = ["image/png", "image/jpeg", "image/gif", "image/webp"];
/// How long a file that was never sent stays, for the draft that may still name it.
const DRAFT_LIFE: Duration = Duration::from_secs(30 * 24 * 60 * 60);
const NAME_BYTES: usize = 200;

pub fn from_file(home: &Home, path: &Path) -> Result<Attachment> {
    let unreadable = |why: String| {
        Problem::invalid(format!("{} cannot be attached: {why}.", path.display()), "Give the path of a file.")
    };
    let found = fs::metadata(path).map_err(|error| unreadable(error.to_string()))?;
    if !found.is_file() {
        return Err(unreadable("it is not a file".to_owned()));
    }
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(limits::ATTACHMENT_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| unreadable(error.to_string()))?;
    from_bytes(home, &path.file_name().unwrap_or_default().to_string_lossy(), &bytes)
}

pub fn from_bytes(home: &Home, name: &str, bytes: &[u8]) -> Result<Attachment> {
    if bytes.len() as u64 > limits::ATTACHMENT_BYTES {
        let limit = limits::ATTACHMENT_BYTES / limits::MIB as u64;
        let message = format!("“{}” is over the limit of {limit} MiB for an attachment.", excerpt(name, 100));
        return Err(Problem::new(
            ProblemCode::TooLarge,
            message,
            "Make it smaller, or tell the agent where it is.",
        ));
    }
    let (folder, name) = (home.attachments().join(uuid::Uuid::new_v4().to_string()), file_name(name));
    let path = folder.join(&name);
    home::private_folder(&folder)
        .and_then(|()| fs::write(&path, bytes))
        .map_err(|error| home.unusable(error))?;
    let image = image_type(bytes);
    Ok(Attachment {
        name,
        path: path.to_string_lossy().into_owned(),
        bytes: bytes.len() as u64,
        image: image.map(Into::into),
    })
}

/// One that every system takes, and that stays one line in a prompt. A long one keeps its ending.
fn file_name(name: &str) -> String {
    let name = name.replace(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c), "_");
    let name =
        name[name.ceil_char_boundary(name.len().saturating_sub(NAME_BYTES))..].trim_end_matches(['.', ' ']);
    if name.is_empty() { "attachment" } else { name }.to_owned()
}

/// The file, if `path` is that of an attachment.
pub fn read(home: &Home, path: &Path) -> Result<Vec<u8>> {
    let real = dunce::canonicalize(path).ok().filter(|real| real.starts_with(home.attachments()));
    real.and_then(|real| fs::read(real).ok())
        .ok_or_else(|| Problem::new(ProblemCode::NotFound, "The attachment is gone.", "Attach it again."))
}

/// Removes the `dropped` attachments and those of old drafts, but none that is `kept`. It blocks.
pub(crate) fn sweep(home: &Home, kept: &[String], dropped: &[String]) {
    // By the folder's name, as the data folder may have been moved.
    let names = |paths: &[String]| -> HashSet<_> {
        paths.iter().filter_map(|path| Some(Path::new(path).parent()?.file_name()?.to_owned())).collect()
    };
    let (kept, dropped) = (names(kept), names(dropped));
    for entry in fs::read_dir(home.attachments()).into_iter().flatten().flatten() {
        let age = entry.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        let name = entry.file_name();
        if !kept.contains(&name) && (dropped.contains(&name) || age > Some(DRAFT_LIFE)) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

#[test]
fn a_name_never_leaves_its_folder() {
    let names = ["../../x.png", "..", "a\nb.txt", "Café 1.PNG", ""].map(file_name);
    assert_eq!(names, [".._.._x.png", "attachment", "a_b.txt", "Café 1.PNG", "attachment"]);
    assert!(file_name(&format!("{}.png", "é".repeat(300))).ends_with("é.png"));
}

/// Returns the media type of an image that both the window and the CLIs can read.
pub(crate) fn image_type(bytes: &[u8]) -> Option<&'static str> {
    infer::get(bytes).map(|found| found.mime_type()).filter(|found| IMAGE_TYPES.contains(found))
}
