//! What the host does to folders. Jobs are done at once, unless a test holds them with `slow_jobs`.

use std::path::Path;

use drover_protocol::folder::{Done, Job, Opened, Saved, ShellEnd, ShellResult, WorkDiff, WorkFolder};

use super::*;

/// What every check and audit runs on.
pub const TREE: &str = "7ree";
const DIFF: &str = "a.txt: modified, +1 -1\n\n--- a.txt\n+++ a.txt\n@@ -1 +1 @@\n-old\n+new";

/// The folder that a job reads or changes.
fn folder_of(job: &Job) -> Option<&Path> {
    match job {
        Job::Open { work_folder }
        | Job::Checkpoint { work_folder, .. }
        | Job::CommitTurn { work_folder, .. }
        | Job::Diff { work_folder, .. }
        | Job::TakeUndo { work_folder, .. }
        | Job::Restore { work_folder, .. }
        | Job::Commit { work_folder, .. }
        | Job::Merge { work_folder, .. }
        | Job::OpenBatch { work_folder, .. }
        | Job::TakeOut { work_folder, .. }
        | Job::HandOver { work_folder, .. }
        | Job::Publish { work_folder, .. }
        | Job::CatchUp { work_folder, .. }
        | Job::Discard { work_folder, .. }
        | Job::Remove { work_folder, .. } => Some(&work_folder.path),
        Job::Shell(shell) => Some(&shell.folder),
        Job::MoveProject { to, .. } => Some(to),
        Job::Trim { .. } | Job::Skill(_) | Job::Takeover { .. } | Job::TestNotify { .. } => None,
    }
}

/// It lasts until the user leaves the terminal.
pub(super) fn is_terminal(job: &Job) -> bool {
    matches!(job, Job::Takeover { .. })
}

/// The project's own folder, if the job changes that too.
fn project_of(job: &Job) -> Option<&Path> {
    if let Job::Merge { work_folder, terms, .. } = job
        && terms.item.is_none()
    {
        Some(&work_folder.worktree.as_ref()?.project)
    } else {
        None
    }
}

/// Such as `open` or `checkpoint`.
pub fn kind_of(job: &Job) -> String {
    serde_json::to_value(job).unwrap()["kind"].as_str().unwrap().to_owned()
}

impl Rig {
    /// No process and no job may be at work in `folder`, nor around or inside it.
    pub(super) fn assert_free(&self, folder: &Path) {
        let writers = self.processes.iter().filter(|process| !process.only_reads());
        let terminals = self.terminals().map(|(job, _)| &self.terminal_folders[&job]);
        let processes = writers.map(|process| &process.launch.folder).chain(terminals).map(PathBuf::as_path);
        for other in
            processes.chain(self.jobs.values().flat_map(|job| [folder_of(job), project_of(job)]).flatten())
        {
            assert!(
                !other.starts_with(folder) && !folder.starts_with(other),
                "{folder:?} is taken: {other:?}"
            );
        }
    }

    pub(super) fn start_job(&mut self, id: JobId, job: Job) {
        folder_of(&job).inspect(|folder| self.assert_free(folder));
        // It goes by its stored path, which may have become a link since.
        if let Some(project) = project_of(&job) {
            self.assert_free(
                &drover_engine::World::real_folder(&self.world, project).unwrap_or(project.into()),
            );
        }
        self.jobs_started.push(job.clone());
        assert!(self.jobs.insert(id, job).is_none(), "a job is started twice");
    }

    pub(super) fn do_jobs(&mut self) {
        while let Some(id) = self.jobs.keys().copied().find(|id| !self.is_held(*id)) {
            let done = self.success(id);
            self.end_job(id, Ok(done));
        }
    }

    fn is_held(&self, id: JobId) -> bool {
        let is_slow =
            matches!(&self.jobs[&id], Job::Shell(shell) if machine::result_of_need(shell).is_none());
        let lasts = is_slow && !self.jobs_told_to_stop.contains(&id);
        self.slow_jobs || is_terminal(&self.jobs[&id]) || (self.slow_shells && lasts)
    }

    /// The shell commands under way, by job.
    pub fn shells(&self) -> impl Iterator<Item = (JobId, &folder::Shell)> {
        self.jobs
            .iter()
            .filter_map(|(id, job)| if let Job::Shell(shell) = job { Some((*id, shell)) } else { None })
    }

    /// The tasks that are open in a terminal, by job.
    pub fn terminals(&self) -> impl Iterator<Item = (JobId, TaskId)> {
        self.jobs.iter().filter_map(|(id, job)| {
            if let Job::Takeover { task, .. } = job { Some((*id, *task)) } else { None }
        })
    }

    /// Stops holding jobs.
    pub fn hurry(&mut self) {
        self.slow_jobs = false;
        self.do_jobs();
    }

    /// The kinds of the jobs under way.
    pub fn busy_with(&self) -> Vec<String> {
        self.jobs.values().map(kind_of).collect()
    }

    fn oldest_job(&self) -> JobId {
        *self.jobs.keys().next().expect("a job under way")
    }

    /// The oldest job goes well.
    pub fn finish_job(&mut self) {
        let id = self.oldest_job();
        let done = self.success(id);
        self.end_job(id, Ok(done));
    }

    pub fn finish_job_with(&mut self, result: Result<Done, Problem>) {
        self.end_job(self.oldest_job(), result);
    }

    pub fn end_job(&mut self, id: JobId, result: Result<Done, Problem>) {
        self.jobs.remove(&id).expect("a job under way");
        self.jobs_told_to_stop.remove(&id);
        self.step(Input::JobDone { id, result }).unwrap();
    }

    /// Does to the pretend disk what the job would, and returns its result.
    pub fn success(&mut self, id: JobId) -> Done {
        let JobId(number) = id;
        let saved = Saved { snapshot: format!("snapshot {number}"), skipped: Vec::new() };
        match self.jobs[&id].clone() {
            Job::Open { work_folder } => Done::Opened(self.open_site(&work_folder)),
            Job::Shell(_) if self.jobs_told_to_stop.contains(&id) => shell_end(ShellEnd::Stopped),
            Job::Shell(shell) => machine::result_of_need(&shell).unwrap_or(shell_end(ShellEnd::Exited(0))),
            Job::Checkpoint { work_folder, since, .. } => {
                let last = self.launched.iter().rfind(|process| process.launch.folder == work_folder.path);
                let changes = if last.is_some_and(|last| last.audit) {
                    self.audits_change_files
                } else {
                    self.runs_change_files
                };
                let changed = Vec::from_iter(changes.then(|| "a.txt".into()));
                Done::Saved { saved, changed: since.map(|_| changed), warnings: None }
            }
            Job::Diff { .. } => Done::Diff(Some(WorkDiff { text: DIFF.into(), tree: TREE.into() })),
            Job::CommitTurn { .. } => Done::TurnCommitted { warnings: None },
            Job::MoveProject { .. } => Done::ProjectMoved,
            Job::TakeUndo { work_folder, .. } => Done::UndoTaken {
                saved,
                opened: Some(self.open_site(&work_folder)).filter(|_| work_folder.worktree.is_some()),
            },
            Job::Restore { .. } => Done::Restored(RestorePreview::default()),
            Job::Commit { .. } => {
                Done::Committed(CommitOutcome { commit: Some("c0ffee".into()), ..CommitOutcome::default() })
            }
            Job::OpenBatch { .. } => {
                Done::BatchOpened { base: "main".into(), tree: TREE.into(), failure: None }
            }
            Job::TakeOut { .. } => {
                Done::TakenOut { tree: format!("tree {number}"), rewritten: Default::default() }
            }
            Job::Merge { terms, .. } if terms.item.is_some() => {
                let commit = folder::NewCommit {
                    id: format!("c{number}"),
                    tree: format!("tree {number}"),
                    ..Default::default()
                };
                Done::Landed { commit: Some(commit), left_out: Vec::new(), warnings: None, passed: None }
            }
            Job::Merge { .. } => Done::Merged {
                outcome: MergeOutcome::Merged { commit: "c0ffee".into(), left_out: Vec::new() },
                passed: None,
            },
            Job::HandOver { work_folder, .. } => Done::HandedOver {
                opened: self.open_site(&work_folder),
                conflicts: vec!["a.txt".into()],
                prompt: Some("Settle a.txt.".into()),
            },
            Job::Discard { work_folder, .. } | Job::Remove { work_folder, .. } => {
                self.world.remove(&work_folder.path);
                Done::Removed { outcome: Removal::Removed, saved: Some(saved), tip: None }
            }
            Job::Skill(SkillJob::Read { source, .. }) => {
                let name = source.to_string().rsplit('/').next().unwrap().to_owned();
                Done::Skill(Some(SkillHeader { name, description: "How it is done here.".into() }))
            }
            Job::Skill(SkillJob::Forget { .. }) => Done::Skill(None),
            Job::Takeover { .. } => Done::Released,
            Job::TestNotify { .. } => Done::Notified,
            Job::CatchUp { work_folder, with_base, .. } => {
                let head = self.remote.news.head.clone();
                let (has_new_commits, prompt) =
                    (head.starts_with("theirs"), with_base.then(|| "Settle a.txt.".into()));
                Done::CaughtUp { opened: self.open_site(&work_folder), head, has_new_commits, prompt }
            }
            Job::Publish { work_folder, terms, .. } => {
                let commit = format!("pushed {number}");
                self.remote.push(&commit);
                let url = if self.remote.is_used { PULL_REQUEST } else { "https://example.test/pull/1" };
                let (branch, base) = work_folder
                    .worktree
                    .map(|branch| (branch.name, branch.base.unwrap_or_default()))
                    .unwrap();
                Done::Published(PullRequest {
                    url: url.into(),
                    branch,
                    base,
                    commit,
                    updated: terms.open.is_some(),
                })
            }
            Job::Trim { .. } => Done::Trimmed { dropped: Vec::new(), over: false },
        }
    }

    fn open_site(&mut self, work_folder: &WorkFolder) -> Opened {
        let fresh = !self.has_folder(&work_folder.path);
        self.world.put_folder(&work_folder.path);
        let base = work_folder.worktree.as_ref().and_then(|branch| branch.base.clone());
        Opened { folder: work_folder.path.clone(), fresh, base: base.unwrap_or("main".into()) }
    }

    pub fn has_folder(&self, path: impl AsRef<Path>) -> bool {
        drover_engine::World::real_folder(&self.world, path.as_ref()).is_ok()
    }

    /// Gives a command that is answered later, and returns the key of its answer in `replies`.
    pub fn begin<C: Call>(&mut self, call: C) -> Result<JobId, Problem> {
        let Request::Command(command) = call.into() else { panic!("not a command") };
        self.step(Input::Command(command))?;
        Ok(self.asked.take().expect("a command that is answered later"))
    }

    pub fn add_in_worktree(&mut self, folder: &str) -> TaskId {
        self.add_with(folder, |task| {
            task.settings = Some([(SettingKey::Workspace, "worktree".into())].into())
        })
    }

    pub fn add_ask(&mut self, folder: &str) -> TaskId {
        self.add_with(folder, |task| task.settings = Some([(SettingKey::ReadOnly, "on".into())].into()))
    }

    pub fn checkpoints(&self, task: TaskId) -> Vec<Checkpoint> {
        self.ask(ListCheckpoints { task })
    }

    pub fn moments(&self, task: TaskId) -> Vec<&'static str> {
        self.checkpoints(task).iter().map(|checkpoint| checkpoint.moment.code()).collect()
    }
}

pub fn shell_end(end: ShellEnd) -> Done {
    Done::Shell(ShellResult {
        end,
        output: "its last words\n".into(),
        wall: None,
        old_tests: None,
        tree: Some(folder::Checked { before: TREE.into(), after: TREE.into() }),
    })
}
