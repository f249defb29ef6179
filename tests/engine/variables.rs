//! Which terminal's variables go with which task.
