use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::{Problem, display};

/// A task's number, written `T-12`.
#[derive(
    Debug, Default, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ts_rs::TS,
)]
#[serde(try_from = "String", into = "String")]
#[ts(type = "string")]
pub struct TaskId(pub i64);
sql_wrapper!(TaskId);

impl fmt::Display for TaskId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "T-{}", self.0)
    }
}

impl FromStr for TaskId {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let trimmed = text.trim();
        let digits = trimmed.strip_prefix(['T', 't']).map_or(trimmed, |rest| rest.trim_start_matches('-'));
        digits.parse::<u32>().map(|number| Self(number.into())).map_err(|_| {
            Problem::invalid(
                format!("“{}” is not a task id.", display::excerpt(text, 60)),
                "Write it as T-12 or 12.",
            )
        })
    }
}

impl TryFrom<String> for TaskId {
    type Error = Problem;

    fn try_from(text: String) -> Result<Self, Problem> {
        text.parse()
    }
}

impl From<TaskId> for String {
    fn from(id: TaskId) -> Self {
        id.to_string()
    }
}

/// A random UUID. Time-ordered ones would share their first characters, which people type as prefixes.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, ts_rs::TS)]
pub struct RunId(pub String);
sql_wrapper!(RunId);

impl RunId {
    pub fn short(&self) -> &str {
        crate::display::short(&self.0)
    }
}

impl fmt::Display for RunId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn task_ids_are_read_as_people_type_them() {
        for text in ["T-12", "t-12", "12", " T12 "] {
            assert_eq!(text.parse(), Ok(TaskId(12)), "{text}");
        }
        for text in ["", "T-", "-12", "X-12", "T-1.5", "99999999999999999999"] {
            assert!(text.parse::<TaskId>().is_err(), "{text}");
        }
    }
}
