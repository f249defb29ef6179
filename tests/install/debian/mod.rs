//! The package on a clean Debian system, installed with apt and used by an ordinary user.

mod first_use;
mod system;
mod upgrade;
