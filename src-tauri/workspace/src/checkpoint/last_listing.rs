//! Remembers what differs between the two trees that were compared last. When a run ends, that is asked for its list of
//! files, for its warnings, and by whoever shows its work. A tree's id stands for its content, so the answer never ages.

use std::sync::{Arc, Mutex, PoisonError};

use crate::diff::Listing;

/// A listing of more files is too large for an idle engine to hold on to.
const SHORT_FILES_MAX: usize = 500;

/// The last short listing of the whole process.
static LAST_SHORT: Slot = Slot(Mutex::new(None));

/// The last listing of one job or query, however long.
#[derive(Clone, Default)]
pub(super) struct LastListing(Arc<Slot>);

#[derive(Default)]
struct Slot(Mutex<Option<Compared>>);

struct Compared {
    from: String,
    to: String,
    listing: Arc<Listing>,
}

impl LastListing {
    pub fn get(&self, from: &str, to: &str) -> Option<Arc<Listing>> {
        self.0.get(from, to).or_else(|| LAST_SHORT.get(from, to))
    }

    pub fn keep(&self, from: &str, to: &str, listing: Listing) -> Arc<Listing> {
        let listing = Arc::new(listing);
        self.0.set(from, to, &listing);
        if listing.files.len() <= SHORT_FILES_MAX {
            LAST_SHORT.set(from, to, &listing);
        }
        listing
    }
}

impl Slot {
    fn get(&self, from: &str, to: &str) -> Option<Arc<Listing>> {
        let last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let known = last.as_ref().filter(|known| known.from == from && known.to == to)?;
        Some(known.listing.clone())
    }

    fn set(&self, from: &str, to: &str, listing: &Arc<Listing>) {
        let compared = Compared { from: from.into(), to: to.into(), listing: listing.clone() };
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = Some(compared);
    }
}
