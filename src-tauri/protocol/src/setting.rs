use crate::TaskId;

codes! {
    pub enum SettingKey {
        DefaultAgent = "default_agent",
        MaxConcurrentRuns = "max_concurrent_runs",
        IdleTimeoutMin = "idle_timeout_min",
        AgentTimeoutMin = "agent_timeout_min",
        ReconnectGraceMin = "reconnect_grace_min",
        Workspace = "workspace",
        BaseBranch = "base_branch",
        SetupCommand = "setup_command",
        Checkpoints = "checkpoints",
        MaxCheckpointGb = "max_checkpoint_gb",
        MinFreeGb = "min_free_gb",
        ReadOnly = "read_only",
        PlanFirst = "plan_first",
        UntilDone = "until_done",
        CheckCommand = "check_command",
        AuditByAgent = "audit_by_agent",
        MaxSpendUsd = "max_spend_usd",
        MaxItemSpendUsd = "max_item_spend_usd",
        DailySpendUsd = "daily_spend_usd",
        MaxTokens = "max_tokens",
        MaxRuntimeMin = "max_runtime_min",
        MaxIterations = "max_iterations",
        MaxTalkTurns = "max_talk_turns",
        MaxAcceptChecks = "max_accept_checks",
        MaxWaitMin = "max_wait_min",
        MaxWindowPercent = "max_window_percent",
        PaidOverage = "paid_overage",
        SkipWhileActive = "skip_while_active",
        CloseUnchanged = "close_unchanged",
        WebhookPort = "webhook_port",
        GateMode = "gate_mode",
        GateHoldMin = "gate_hold_min",
        TrustRepoConfig = "trust_repo_config",
        WaivedGuards = "waived_guards",
        Sandbox = "sandbox",
        SandboxOpen = "sandbox_open",
        Editor = "editor",
        Notifications = "notifications",
        NotifyCommand = "notify_command",
        KeepAwake = "keep_awake",
        TimeZone = "time_zone",
    }

    /// Where a setting's value comes from. Later ones win.
    pub enum SettingSource {
        Default = "default",
        Global = "global",
        Project = "project",
        Task = "task",
    }
}

plain! {
    #[derive(Default)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Scope {
        #[default]
        Global,
        Project { project: String },
        Task { task: TaskId },
    }

    pub struct Setting {
        pub key: SettingKey,
        /// In the form it is typed in: `4`, `off`.
        pub value: String,
        /// As `value`, for a task that runs as a loop.
        pub value_in_loop: String,
        pub default: String,
        /// What `value` would be if this scope did not set it.
        pub inherited: String,
        pub source: SettingSource,
        pub meaning: String,
        /// Every value it can take, if they are few.
        pub choices: Vec<String>,
        /// It cannot differ by project or task.
        pub global_only: bool,
    }
}
