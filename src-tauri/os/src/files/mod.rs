//! Links, permissions and sizes.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod system;

pub use system::{
    bytes_on_disk, changed_at, copy_link, disk_space, has_other_links, is_same_file, link, mode,
    private_file, private_folder, set_mode, short_private_folder,
};

pub struct DiskSpace {
    pub free_bytes: u64,
    pub total_bytes: u64,
}
