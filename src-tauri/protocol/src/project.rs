plain! {
    pub struct Project {
        pub name: String,
        /// The folder's real path.
        pub path: String,
        pub open_tasks: u32,
    }
}
