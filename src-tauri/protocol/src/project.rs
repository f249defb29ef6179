plain! {
    pub struct Project {
        pub name: String,
        /// The folder's real path.
        pub path: String,
        pub open_tasks: u32,
        /// The files in it that can give agent CLIs hooks or MCP servers.
        pub repo_config: Vec<String>,
        /// It has such files, and the user has not yet said whether to trust them.
        pub trust_unanswered: bool,
    }
}
