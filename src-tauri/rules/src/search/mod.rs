//! Finding text. `Wanted` looks for words in any task, and `Finder` for any piece of text in one transcript.

mod finder;
mod passage;
mod wanted;
mod words;

pub use self::{
    finder::Finder,
    passage::{Message, Messages},
    wanted::Wanted,
    words::words_of,
};
