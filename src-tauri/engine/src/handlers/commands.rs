//! The user's commands. Each either changes the database or is refused whole.

use drover_model::RunRow;
use drover_protocol::{Call, Command, Problem, SavedAutomation};
use drover_store::TrialRow;
use serde::Serialize;
use serde_json::Value;

use super::{
    agent, automation, batch, cap, chat, control, copies, discard, gate_answer, guard, lifecycle, message,
    notice, notify, planning, price, project, project_move, project_removal, pull_request,
    replace::minding_automations, review, review_marks, rule, runtime, sandbox, setting, skill, takeover,
    task, team, tour, trial, wakeup,
};
use crate::{
    Result,
    context::Context,
    records::{runtimes, sandbox_probe, upkeep},
    view::View,
};

/// A command's reply, read only after the scheduling pass so that it shows what the command set going.
pub struct Reply(Box<Render>);

type Render = dyn FnOnce(&View) -> Result<Value>;

impl Reply {
    pub fn of(reply: impl Serialize + 'static) -> Self {
        Self(Box::new(|_| serde_json::to_value(reply).map_err(Problem::internal)))
    }

    pub fn render(self, cx: &Context) -> Result<Value> {
        self.0(&cx.view())
    }
}

/// Ties each command to the type of reply that the API gives it.
fn run<C: Call<Reply: Serialize>, T: 'static>(
    cx: &mut Context,
    command: C,
    apply: impl FnOnce(&mut Context, C) -> Result<T>,
    reply: impl FnOnce(&View, T) -> Result<C::Reply> + 'static,
) -> Result<Reply> {
    let subject = apply(cx, command)?;
    Ok(Reply(Box::new(|view| serde_json::to_value(reply(view, subject)?).map_err(Problem::internal))))
}

/// Makes the reply of a command that is answered with the result of the job that it has asked for.
fn later(asked: Result<()>) -> Result<Reply> {
    asked.map(Reply::of)
}

pub fn apply(cx: &mut Context, command: Command) -> Result<Reply> {
    let task = |view: &View, id| view.task(view.db.get(id)?);
    let a_run = |view: &View, id| view.run(view.db.get(id)?);
    let its_rerun = |view: &View, old: RunRow| {
        let new = view.db.runs_after(old.task, old.id)?.into_iter().rfind(|run| run.follows == Some(old.id));
        view.run(new.ok_or_else(|| Problem::internal("a rerun has made no run"))?)
    };
    let project = |view: &View, row| view.project(row);
    let runtime = |view: &View, row| view.runtime(row);
    let agent = |view: &View, row| view.agent(row);
    let tasks = move |view: &View, ids: Vec<_>| ids.into_iter().map(|id| task(view, id)).collect();
    let post = |view: &View, id| view.post(view.db.get(id)?);
    let a_gate = |view: &View, id| view.gate(view.db.get(id)?);
    let a_team = |view: &View, row| view.team(row);
    let a_rule = |view: &View, row| view.gate_rule(row);
    let saved = |view: &View, (id, secret)| {
        Ok(SavedAutomation { automation: view.automation(view.db.get(id)?)?, secret })
    };
    match command {
        Command::AddProject(c) => run(cx, c, project::add, project),
        Command::MoveProject(c) => later(project_move::begin(cx, c)),
        Command::RemoveProject(c) => run(cx, c, project_removal::remove, project),
        Command::AddRuntime(c) => {
            run(cx, c, |cx, c| minding_automations(cx, |cx| runtime::add(cx, c)), runtime)
        }
        Command::EditRuntime(c) => run(cx, c, runtime::edit, runtime),
        Command::RemoveRuntime(c) => {
            run(cx, c, |cx, c| minding_automations(cx, |cx| runtime::remove(cx, c)), runtime)
        }
        Command::ProbeRuntimes(c) => {
            sandbox_probe::probe(cx)?;
            run(cx, c, |cx, _| runtimes::probe_all(cx), |view, ()| view.runtimes())
        }
        Command::TryRuntime(c) => {
            run(cx, c, trial::start, |view, id| Ok(view.db.get::<TrialRow>(id)?.trial.0))
        }
        Command::AddAgent(c) => run(cx, c, agent::add, agent),
        Command::EditAgent(c) => run(cx, c, |cx, c| minding_automations(cx, |cx| agent::edit(cx, c)), agent),
        Command::AddDefaultAgents(c) => run(cx, c, |cx, _| agent::add_defaults(cx), |view, ()| view.agents()),
        Command::AddTeam(c) => run(cx, c, team::add, a_team),
        Command::EditTeam(c) => run(cx, c, |cx, c| minding_automations(cx, |cx| team::edit(cx, c)), a_team),
        Command::RemoveTeam(c) => {
            run(cx, c, |cx, c| minding_automations(cx, |cx| team::remove(cx, c)), a_team)
        }
        Command::AddSkill(c) => later(skill::add(cx, c)),
        Command::AttachSkill(c) => run(cx, c, skill::attach, |view, row| view.skill(row)),
        Command::RemoveSkill(c) => run(cx, c, skill::remove, |view, row| view.skill(row)),
        Command::LiftHold(c) => run(cx, c, runtime::lift_hold, |view, ()| view.providers()),
        Command::RaiseCap(c) => run(cx, c, cap::raise, task),
        Command::WaiveGuard(c) => run(cx, c, guard::waive, task),
        Command::RunWithoutSandbox(c) => run(cx, c, sandbox::go_without, task),
        Command::OpenInSandbox(c) => run(cx, c, sandbox::open, task),
        Command::NewThread(c) => run(cx, c, message::new_thread, task),
        Command::AddTask(c) => run(cx, c, task::add, task),
        Command::AddBatch(c) => run(cx, c, batch::add, task),
        Command::PlanBatch(c) => run(cx, c, batch::plan, task),
        Command::MarkSeen(c) => run(cx, c, |cx, _| Ok(cx.db.set_last_seen(cx.now)?), |_, ()| Ok(())),
        Command::EditTask(c) => run(cx, c, task::edit, task),
        Command::DeleteTask(c) => run(cx, c, task::delete, |_, task| Ok(task)),
        Command::DuplicateTask(c) => run(cx, c, copies::duplicate, task),
        Command::TryTask(c) => run(cx, c, copies::try_another, task),
        Command::AcceptPlan(c) => run(cx, c, planning::accept, task),
        Command::StartTask(c) => run(cx, c, control::start, task),
        Command::SendMessage(c) => run(cx, c, message::send, post),
        Command::Chat(c) => run(cx, c, chat::say, task),
        Command::KeepAsTask(c) => run(cx, c, chat::keep, task),
        Command::StartTour(c) => run(cx, c, |cx, _| tour::start(cx), task),
        Command::AddWakeup(c) => run(cx, c, wakeup::by_user, |_, wakeup| Ok(wakeup)),
        Command::RemoveWakeup(c) => run(cx, c, wakeup::remove, |_, wakeup| Ok(wakeup)),
        Command::AddAutomation(c) => run(cx, c, automation::edit::add, saved),
        Command::EditAutomation(c) => run(cx, c, automation::edit::edit, saved),
        Command::RemoveAutomation(c) => run(cx, c, automation::edit::remove, |_, automation| Ok(automation)),
        Command::RunAutomation(c) => {
            run(cx, c, automation::firing::run_now, |view, id| view.firing(view.db.get(id)?))
        }
        Command::StopTask(c) => run(cx, c, |cx, c| control::stop(cx, c.task), task),
        Command::StopRun(c) => run(cx, c, control::stop_run, a_run),
        Command::StopAll(c) => run(cx, c, |cx, _| control::stop_all(cx), tasks),
        Command::PauseAll(c) => run(cx, c, |cx, _| control::pause_all(cx), tasks),
        Command::PauseTask(c) => run(cx, c, control::pause, task),
        Command::ResumeTask(c) => run(cx, c, control::resume, task),
        Command::Rerun(c) => run(cx, c, control::rerun, its_rerun),
        Command::ApproveGate(c) => run(cx, c, gate_answer::approve, a_gate),
        Command::DenyGate(c) => run(cx, c, gate_answer::deny, a_gate),
        Command::AddGateRule(c) => run(cx, c, rule::add, a_rule),
        Command::RemoveGateRule(c) => run(cx, c, rule::remove, a_rule),
        Command::AnswerNotice(c) => run(cx, c, notice::answer, post),
        Command::DismissNotice(c) => run(cx, c, notice::dismiss, |_, notice| Ok(notice)),
        Command::RestoreCheckpoint(c) => later(review::restore(cx, c)),
        Command::CheckTask(c) => run(cx, c, review::check, task),
        Command::CommitTask(c) => later(review::commit(cx, c)),
        Command::MergeTask(c) => later(review::merge(cx, c)),
        Command::HandOverConflict(c) => later(review::hand_over_conflict(cx, c)),
        Command::DiscardTask(c) => discard::discard(cx, c).map(Reply::of),
        Command::TakeOver(c) => later(takeover::begin(cx, c)),
        Command::OpenPullRequest(c) => later(review::publish(cx, c)),
        Command::FollowPullRequest(c) => run(cx, c, pull_request::follow, task),
        Command::TestNotifyCommand(_) => later(notify::test(cx)),
        Command::CleanUp(_) => later(upkeep::clean_up(cx)),
        Command::SendComments(c) => run(cx, c, review::send_comments, post),
        Command::MarkViewed(c) => run(cx, c, review_marks::mark_viewed, |_, ()| Ok(())),
        Command::MarkReviewed(c) => run(cx, c, review_marks::mark_reviewed, |_, ()| Ok(())),
        Command::SetSetting(c) => run(cx, c, setting::set, |view, (owner, key)| {
            Ok(view.settings(owner)?.describe(key, &view.wider_settings(owner)?))
        }),
        Command::SetPrice(c) => run(cx, c, price::set, |_, price| Ok(price)),
        Command::Shutdown(c) => run(cx, c, |cx, _| lifecycle::quit(cx), |_, ()| Ok(())),
    }
}
