codes! {
    /// Why an action waits for the user.
    pub enum Risk {
        Push = "push",
        Publish = "publish",
        Deploy = "deploy",
        /// Changes something on another machine or in a cloud account.
        RemoteChange = "remote_change",
        /// Destroys commits, branches or stashes, or changes git's own files.
        History = "history",
        /// Destroys files that git ignores and that cannot be rebuilt.
        IgnoredFiles = "ignored_files",
        Database = "database",
        /// Changes this machine outside the working folder and the temp folder.
        OutsideFolder = "outside_folder",
        Privileges = "privileges",
        DownloadIntoShell = "download_into_shell",
        NotUnderstood = "not_understood",
        /// One of the user's always-ask rules matches.
        UserRule = "user_rule",
        /// One of the user's settings in the agent's CLI asks for a person.
        CliRule = "cli_rule",
        /// The gate mode asks before every command and edit.
        Strict = "strict",
        /// The agent asked for approval itself.
        Requested = "requested",
    }
}
