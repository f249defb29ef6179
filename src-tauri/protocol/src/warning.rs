//! What Drover finds in a task's work, with no model, that makes a passed check worth less than it seems.

codes! {
    /// The strong ones come first.
    pub enum WarningCode {
        SecretAdded = "secret_added",
        /// What the check runs, or its configuration.
        CheckChanged = "check_changed",
        TestRemoved = "test_removed",
        TestSkipped = "test_skipped",
        /// The tests as they were at the start fail on the new code.
        OldTestsFail = "old_tests_fail",
        /// An ignored file such as `.env` was changed or deleted, which no diff shows.
        IgnoredChanged = "ignored_changed",
        AssertionLost = "assertion_lost",
        /// A lint or a type error.
        ErrorSilenced = "error_silenced",
        DependencyAdded = "dependency_added",
        NoChange = "no_change",
        NoCheck = "no_check",
    }
}

plain! {
    pub struct Warning {
        pub code: WarningCode,
        /// An item of a batch does not land with it until the user accepts it.
        pub strong: bool,
        /// As the diff names it. Null if it is about the work as a whole.
        pub file: Option<String>,
        /// In the new file. For something that was removed, it is the line that it had in the old one.
        pub line: Option<u32>,
        /// One sentence. It never holds a secret.
        pub message: String,
    }
}

impl WarningCode {
    pub fn is_strong(self) -> bool {
        matches!(self, Self::SecretAdded | Self::CheckChanged | Self::TestRemoved | Self::TestSkipped)
    }
}

impl Warning {
    pub fn at(code: WarningCode, file: &str, line: u32, message: impl Into<String>) -> Self {
        Self { file: Some(file.to_owned()), line: Some(line), ..Self::of_all(code, message) }
    }

    /// Makes one about the work as a whole.
    pub fn of_all(code: WarningCode, message: impl Into<String>) -> Self {
        Self { code, strong: code.is_strong(), file: None, line: None, message: message.into() }
    }

    /// Says whether both are the same finding, which may have moved to another line.
    pub fn is_same(&self, other: &Self) -> bool {
        (self.code, &self.file, &self.message) == (other.code, &other.file, &other.message)
    }
}

/// `test_skipped at src/a.test.js:12: A test is skipped.`
impl std::fmt::Display for Warning {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match (&self.file, self.line) {
            (Some(file), Some(line)) => write!(f, "{} at {file}:{line}: {}", self.code, self.message),
            (Some(file), None) => write!(f, "{} at {file}: {}", self.code, self.message),
            (None, _) => write!(f, "{}: {}", self.code, self.message),
        }
    }
}
