//! Which variables reach which task.
