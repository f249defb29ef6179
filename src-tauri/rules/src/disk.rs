//! How full a disk may get before the work on it pauses.

use drover_model::LowDisk;
use drover_protocol::display;

/// On a small disk the default floor is at most one part in this many.
const DEFAULT_PARTS: u64 = 20;

/// A disk's size, and how much of it the user can still fill.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Space {
    pub free_bytes: u64,
    pub total_bytes: u64,
}

/// The free space that runs must leave.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Floor {
    /// The user's own figure, which holds on a disk of any size.
    Chosen(u64),
    /// It shrinks to suit a small disk.
    Default(u64),
}

impl Floor {
    pub fn bytes_on(self, space: Space) -> u64 {
        match self {
            Self::Chosen(bytes) => bytes,
            Self::Default(bytes) => bytes.min(space.total_bytes / DEFAULT_PARTS),
        }
    }

    /// Returns how much can still be written, or `None` if the disk is below the floor.
    pub fn headroom(self, space: Space) -> Option<u64> {
        space.free_bytes.checked_sub(self.bytes_on(space))
    }
}

/// Returns the free space at which paused work goes on. It is well above the floor, or the work would stop again at once.
pub fn enough_bytes(low: &LowDisk) -> u64 {
    low.floor_bytes.saturating_add(low.floor_bytes / 2)
}

/// Completes "Paused, as …".
pub fn shortage(low: &LowDisk) -> String {
    let floor = display::bytes(low.floor_bytes);
    format!("the free space on the disk of {} fell below {floor}", low.folder.display())
}

/// Drover's post when it has ended a run or a check for lack of space. The agent reads it in its next turn.
pub fn interruption(low: &LowDisk) -> String {
    format!(
        "The work was interrupted, as {}. If the work itself filled the disk, find out why before repeating that step.",
        shortage(low)
    )
}

#[test]
fn only_the_default_floor_shrinks_on_a_small_disk() {
    const GB: u64 = 1_000_000_000;
    let disk = |total_bytes| Space { free_bytes: GB / 2, total_bytes };
    assert_eq!(Floor::Default(GB).headroom(disk(500 * GB)), None);
    assert_eq!(Floor::Default(GB).headroom(disk(2 * GB)), Some(GB / 2 - GB / 10));
    assert_eq!(Floor::Chosen(GB).headroom(disk(2 * GB)), None);
}
