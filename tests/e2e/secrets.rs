//! No secret is stored in the clear.
