//! Tests the rules through `find`, on projects in memory.

mod cheats;
mod check;
mod odd_input;
mod project;
mod secrets;
mod test_files;
mod weak;
