//! What Drover makes of GitHub: its addresses, how often to ask it, and how its text is put to an agent.

pub mod address;
pub mod following;
pub mod polling;
pub mod quote;
