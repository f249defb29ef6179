//! Each failure's name for people, and what to do about it.

use drover_protocol::{FailureReason, RuntimeKind};

pub fn title(reason: FailureReason) -> &'static str {
    use FailureReason::*;
    match reason {
        RuntimeOffline => "Cut off when Drover or its CLI went offline",
        RuntimeRecovery => "Cut off when Drover stopped unexpectedly",
        Timeout => "Ran out of time",
        AgentInactivity => "The agent went silent",
        Network => "The connection broke",
        Overloaded => "The provider is overloaded",
        UsageLimit => "The usage limit is reached",
        Unreachable => "The provider cannot be reached",
        QueuedExpired => "Its CLI stayed offline for too long",
        EnvironmentPrepareFailed => "The run could not be set up",
        SkillBundleUnavailable => "A skill could not be fetched",
        AgentBlocked => "The agent cannot go on",
        IterationLimit => "The CLI reached its limit on steps",
        GuardLost => "It would run without one of your protections",
        AgentLooping => "The CLI found the model going round in circles",
        ApiInvalidRequest => "The provider refused the request",
        ContextOverflow => "The conversation outgrew the model's context",
        Auth => "Not signed in, or the key was refused",
        Quota => "The account is out of credit",
        Config => "The CLI's configuration is wrong",
        Model => "The model is not available",
        MissingExecutable => "The CLI could not be started",
        UnsupportedVersion => "The CLI's version is not supported",
        Process => "The CLI died",
        BadOutput => "The CLI's output made no sense",
        Unknown => "The agent failed",
        Cancelled => "Cancelled",
    }
}

pub fn advice(reason: FailureReason, kind: RuntimeKind) -> String {
    use FailureReason::*;
    let advice = match (reason, kind.built_in()) {
        (Auth, Some(cli)) => {
            return format!(
                "Sign in with `{}` or correct the API key, then rerun. To change a variable, rerun from a terminal in the project that has the new value.",
                cli.sign_in_command
            );
        }
        (MissingExecutable | UnsupportedVersion, Some(cli)) => {
            return format!("Install or update it with `{}`, then rerun.", cli.install_command());
        }
        (Auth, None) => "Sign in to the CLI or correct its API key, then rerun.",
        (MissingExecutable | UnsupportedVersion, None) => {
            "Install or update the runtime's command, then rerun."
        }
        (RuntimeOffline | RuntimeRecovery, _) => "Rerun it to go on from where it stopped.",
        (Timeout, _) => "Raise agent_timeout_min if the work needs longer, then rerun.",
        (AgentInactivity, _) => {
            "See where the transcript ends. Raise idle_timeout_min for slow steps, then rerun."
        }
        (Network | Unreachable, _) => "Check the network and any proxy, then rerun.",
        (Overloaded, _) => "Rerun later, or give the task to an agent on another provider.",
        (UsageLimit, _) => "Wait for the reset, or give the task to an agent on another provider.",
        (QueuedExpired, _) => "Install the CLI or turn its runtime on, then rerun.",
        (EnvironmentPrepareFailed, _) => {
            "Fix what the message names, such as a missing folder or branch, then rerun."
        }
        (SkillBundleUnavailable, _) => "Make its source reachable, or detach it from the agent, then rerun.",
        (AgentBlocked, _) => "Clear what is in its way, then send it a message.",
        (IterationLimit, _) => "Split the task or raise the CLI's limit, then rerun.",
        (GuardLost, _) => {
            "Change what the message names and rerun, or agree to run without it in this project."
        }
        (AgentLooping, _) => "See where the transcript repeats itself, then send a message that steers it.",
        (ApiInvalidRequest, _) => "Rerun it in a new session. If it fails again, update the CLI.",
        (ContextOverflow, _) => "Shorten or split the task, then rerun. It starts in a new session.",
        (Quota, _) => "Add credit with the provider, then rerun.",
        (Config, _) => "Correct the CLI's settings or the agent's arguments, then rerun.",
        (Model, _) => {
            "Choose a model that the account can use, and an effort that the model takes. Then rerun."
        }
        (Process | BadOutput | Unknown, _) => "Read the end of the transcript, then rerun.",
        (Cancelled, _) => "Rerun it to go on.",
    };
    advice.to_owned()
}
