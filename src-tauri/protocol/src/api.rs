//! The one API: every request, the type of its reply, and the changes that subscribers hear of.

use std::collections::BTreeMap;

use serde::de::DeserializeOwned;

use crate::*;

/// A request whose reply has a known type.
pub trait Call: Into<Request> {
    type Reply: DeserializeOwned;
}

macro_rules! calls {
    ($($group:ident, $replies:ident { $($call:ident => $reply:ty,)+ })+) => {$(
        plain! {
            #[serde(tag = "type")]
            pub enum $group { $($call($call),)+ }
        }

        /// Tells the window which reply each request has.
        #[derive(ts_rs::TS)]
        #[allow(non_snake_case)]
        pub struct $replies { $(pub $call: $reply,)+ }

        $(
            impl From<$call> for $group {
                fn from(call: $call) -> Self { Self::$call(call) }
            }

            impl From<$call> for Request {
                fn from(call: $call) -> Self { Self::$group(call.into()) }
            }

            impl Call for $call { type Reply = $reply; }
        )+
    )+};
}

calls! {
    Command, CommandReplies {
        AddProject => Project,
        MoveProject => Project,
        RemoveProject => Project,
        AddRuntime => Runtime,
        EditRuntime => Runtime,
        RemoveRuntime => Runtime,
        ProbeRuntimes => Vec<Runtime>,
        TryRuntime => Trial,
        AddAgent => Agent,
        EditAgent => Agent,
        AddDefaultAgents => Vec<Agent>,
        AddTeam => Team,
        EditTeam => Team,
        RemoveTeam => Team,
        AddSkill => Skill,
        AttachSkill => Skill,
        RemoveSkill => Skill,
        LiftHold => Vec<Provider>,
        AddTask => Task,
        AddBatch => Task,
        PlanBatch => Task,
        EditTask => Task,
        DeleteTask => Task,
        DuplicateTask => Task,
        TryTask => Task,
        StartTask => Task,
        AcceptPlan => Task,
        SendMessage => Post,
        Chat => Task,
        KeepAsTask => Task,
        StartTour => Task,
        StopTask => Task,
        StopRun => Run,
        StopAll => Vec<Task>,
        PauseTask => Task,
        ResumeTask => Task,
        PauseAll => Vec<Task>,
        RaiseCap => Task,
        WaiveGuard => Task,
        RunWithoutSandbox => Task,
        OpenInSandbox => Task,
        NewThread => Task,
        Rerun => Run,
        AddWakeup => Wakeup,
        RemoveWakeup => Wakeup,
        AddAutomation => SavedAutomation,
        EditAutomation => SavedAutomation,
        RemoveAutomation => Automation,
        RunAutomation => Firing,
        ApproveGate => Gate,
        DenyGate => Gate,
        AddGateRule => GateRule,
        RemoveGateRule => GateRule,
        AnswerNotice => Post,
        DismissNotice => Notice,
        MarkSeen => (),
        RestoreCheckpoint => Restored,
        CheckTask => Task,
        CommitTask => CommitOutcome,
        MergeTask => MergeOutcome,
        HandOverConflict => Vec<String>,
        DiscardTask => Discarded,
        SendComments => Post,
        MarkViewed => (),
        MarkReviewed => (),
        CleanUp => (),
        TakeOver => Interactive,
        OpenPullRequest => PullRequest,
        FollowPullRequest => Task,
        TestNotifyCommand => (),
        SetSetting => Setting,
        SetPrice => Price,
        Shutdown => (),
    }

    Query, QueryReplies {
        GetStatus => Status,
        ListProjects => Vec<Project>,
        ListRuntimes => Vec<Runtime>,
        ListModels => Vec<Model>,
        ListTrials => Vec<Trial>,
        GetSandbox => SandboxStatus,
        ListAgents => Vec<Agent>,
        ListTeams => Vec<Team>,
        GetDependents => Dependents,
        ListSkills => Vec<Skill>,
        ListTasks => Vec<Task>,
        CountTasks => BTreeMap<TaskStatus, u32>,
        FindTask => Task,
        GetTask => TaskDetail,
        GetThread => Vec<Post>,
        GetRecipients => Vec<String>,
        GetHistory => Vec<HistoryEvent>,
        GetReport => Report,
        ListRuns => Vec<Run>,
        GetRun => Run,
        GetTimeline => Timeline,
        GetTranscript => Vec<Event>,
        SearchTranscript => Matches,
        Search => SearchResults,
        ListWakeups => Vec<Wakeup>,
        ListAutomations => Vec<Automation>,
        GetAutomation => Automation,
        ListFirings => Vec<Firing>,
        PreviewSchedule => SchedulePreview,
        GetInbox => Vec<InboxItem>,
        GetNews => News,
        ReadBacklog => Backlog,
        PreviewBatch => BatchPreview,
        ListGates => Vec<Gate>,
        GetGate => Gate,
        ListGateRules => Vec<GateRule>,
        ListCheckpoints => Vec<Checkpoint>,
        GetChanges => Changes,
        LookAtWork => (),
        GetDiffs => Vec<FileDiff>,
        GetFile => FileContent,
        PreviewRestore => RestorePreview,
        GetDiskUse => DiskUse,
        SuggestCheck => Option<String>,
        DraftPullRequest => PullRequestText,
        ReadIssue => Option<Issue>,
        ListIssues => Vec<Issue>,
        ListSettings => Vec<Setting>,
        GetUsage => Usage,
        GetUsageOverTime => UsageOverTime,
        ListPrices => Vec<Price>,
    }
}

plain! {
    #[serde(rename_all = "snake_case")]
    #[allow(clippy::large_enum_variant, reason = "requests are few and short-lived")]
    pub enum Request {
        Command(Command),
        /// The terminal's variables go to the work that the command adds, and to nothing else.
        #[ts(skip)]
        FromTerminal { command: Command, terminal: wire::Terminal },
        Query(Query),
        /// Only from a process of a run, and for that run.
        #[ts(skip)]
        Tool(tool::ToolCall),
    }

    /// Says what to read again. Changes carry no data, so a slow listener can have them merged.
    #[derive(Eq, PartialOrd, Ord)]
    #[serde(tag = "kind", rename_all = "snake_case")]
    pub enum Change {
        /// The task, its thread, its history, its gates and notices, its checkpoints, its runs or their cost.
        Task { task: TaskId },
        /// The run has new events.
        Transcript { run: RunId },
        Projects,
        /// Automations or their firings.
        Automations,
        /// Agents, teams or skills.
        Agents,
        /// Runtimes, their trials, the sandbox's state, or providers' holds and usage windows.
        Runtimes,
        /// Settings or gate rules.
        Settings,
        /// Anything may have changed: the engine came or went, or prices were edited.
        Everything,
    }
}
