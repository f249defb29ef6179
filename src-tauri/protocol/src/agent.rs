plain! {
    pub struct Agent {
        pub name: String,
        pub runtime: String,
        pub model: Option<String>,
        /// How hard its model reasons, in its CLI's own word.
        pub effort: Option<String>,
        pub instructions: String,
        /// The names of its environment variables. Their values are never listed.
        pub env: Vec<String>,
        pub args: Vec<String>,
        pub skills: Vec<String>,
        pub max_concurrent_runs: Option<u32>,
        /// Takes its work while its provider is held.
        pub fallback: Option<String>,
        pub archived: bool,
        /// It takes the tasks that name no agent.
        pub is_default: bool,
    }
}
