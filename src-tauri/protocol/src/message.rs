//! What goes with a message to an agent: its timing and its files.

codes! {
    /// When a message reaches an agent that is working.
    pub enum Timing {
        /// In the same run, where its CLI can be steered.
        Now = "now",
        AfterRun = "after_run",
        /// Its run is stopped, and the next one carries the message.
        Interrupt = "interrupt",
    }
}

plain! {
    /// A copy that a client has made in the data folder, as a file can be larger than a request.
    pub struct Attachment {
        pub name: String,
        pub path: String,
        pub bytes: u64,
        /// Its media type, if it is an image that models take.
        pub image: Option<String>,
    }
}
