//! What each CLI's model is told.
