//! An active run's way from its folder to its end.
//!
//! Its worktree is opened and set up and its folder is checkpointed (`prepare`). Its CLI is launched (`launch`) with a
//! brief and a message (`brief`, `compose`). When the CLI has gone, the folder is checkpointed again (`wrap_up`) and
//! the work is checked (`check`). Whatever takes time is a job, whose result comes back as an input.

mod brief;
pub mod check;
mod compose;
pub mod edit_check;
pub mod launch;
pub mod prepare;
pub mod wrap_up;
