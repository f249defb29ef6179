//! Row numbers. Each table has a type of its own, so that one cannot be used for another.

use serde::{Deserialize, Serialize};

macro_rules! ids {
    ($($(#[$doc:meta])* $name:ident,)+) => {$(
        $(#[$doc])*
        #[derive(Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
        pub struct $name(pub i64);

        drover_protocol::sql_wrapper!($name);
    )+};
}

ids! {
    AgentId,
    AutomationId,
    EvidenceId,
    FolderId,
    GateId,
    JobId,
    NoticeId,
    /// A higher one is newer. The default comes before every post.
    PostId,
    ProjectId,
    /// A run's row, where a higher one is newer. Clients know a run by its random `RunId` instead.
    RunKey,
    RuntimeId,
    TeamId,
    WakeupId,
}
