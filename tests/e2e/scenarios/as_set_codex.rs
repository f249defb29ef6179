//! Codex is as safe, as cheap and as capable as its user set it.
