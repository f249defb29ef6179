//! The database's half of the answers about GitHub's issues.

use std::path::{Path, PathBuf};

use drover_model::TaskRow;
use drover_protocol::{ListIssues, Prospect, ReadIssue, folder::Inspection, github::Address};
use drover_rules::{github::address, text};

use super::View;
use crate::{Result, find};

impl View<'_> {
    /// Returns the name and the folder of a project. A folder that is none yet goes by its path.
    fn project_or_folder(&self, typed: &str) -> Result<(String, PathBuf)> {
        match find::project(self.db, typed) {
            Err(_) if Path::new(typed).is_absolute() => Ok((typed.to_owned(), typed.into())),
            found => found.map(|project| (project.name, project.path.into())),
        }
    }

    pub(super) fn read_issue(&self, ReadIssue { text, near }: &ReadIssue) -> Result<Inspection> {
        let address = address::of_issue(text);
        let mut projects = Vec::new();
        if address.is_some() {
            projects.extend(near.as_ref().map(|near| self.project_or_folder(near)).transpose()?);
            projects
                .extend(self.db.projects()?.into_iter().map(|project| (project.name, project.path.into())));
        }
        Ok(Inspection::Issue { address, projects, tasks: self.db.open_tasks_by_issue()? })
    }

    pub(super) fn list_issues(&self, ListIssues { project, label }: &ListIssues) -> Result<Inspection> {
        Ok(Inspection::Issues {
            project: self.project_or_folder(project)?,
            label: text::label(label)?,
            tasks: self.db.open_tasks_by_issue()?,
        })
    }

    /// Lists the issues that the task's pull request closes: its own, or those of a batch's items that have landed.
    pub fn issues_of(&self, task: &TaskRow) -> Result<Vec<Address>> {
        let mut items = self.items(task)?;
        items.retain(|item| item.standing.prospect == Prospect::OnBatchBranch);
        Ok(items.iter().chain([task]).filter_map(|task| address::of_issue(task.issue.as_ref()?)).collect())
    }
}
