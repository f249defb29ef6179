//! The engine, running in this process.

use std::{
    fs::{File, TryLockError},
    sync::{Arc, LazyLock, Mutex},
    thread::{self, JoinHandle},
    time::{Duration, Instant},
};

use drover_agents::{discovery, processes};
use drover_engine::{Engine, Input, Reader};
use drover_protocol::{Problem, ProblemCode, Shutdown};

use crate::{
    Client, Home, Result,
    clock::{Clock, Lag},
    home::private_file,
    logs,
    machine::Machine,
    mailbox::Mailbox,
    notify, peer, sandbox, socket,
    supervisor::Watched,
    writer::Writer,
};

/// How long another engine may hold the lock without answering, as it does while it starts or exits.
const LOCK_WAIT: Duration = Duration::from_secs(10);
/// For the last replies to reach their clients.
const REPLY_FLUSH_TIME: Duration = Duration::from_millis(500);
/// A shutdown that takes longer ends the process. The writer's own deadlines all come before this.
const SHUTDOWN_TIME_MAX: Duration = Duration::from_secs(25);

pub struct Host {
    mailbox: Mailbox,
    writer: Mutex<Option<JoinHandle<()>>>,
}

impl Host {
    /// Fails with `EngineRunning` if another process owns the data folder. With `restart`, a supervisor
    /// starts that program if this process dies.
    pub fn start(home: &Home, restart: Option<crate::supervisor::Program>) -> Result<Self> {
        Self::start_behind(home, restart, Lag::default())
    }

    pub fn start_behind(home: &Home, restart: Option<crate::supervisor::Program>, lag: Lag) -> Result<Self> {
        let (lock, engine) = take_over(home)?;
        let mut builder = tokio::runtime::Builder::new_multi_thread();
        // By default, workers that are busy with floods look at the socket only after 61 turns.
        let tasks =
            builder.worker_threads(2).event_interval(1).enable_all().build().map_err(Problem::internal)?;
        let (mailbox, lanes) = Mailbox::new();
        let watched = restart.and_then(|program| Watched::start(home, program));
        let env: Arc<LazyLock<_>> = Arc::new(LazyLock::new(discovery::environment));
        let server = {
            let _inside = tasks.enter();
            shut_down_on_signals(&mailbox);
            socket::listen(home, &mailbox, env.clone())?
        };
        tracing::info!(pid = std::process::id(), version = env!("CARGO_PKG_VERSION"), "engine started");

        let (home, inbox) = (home.clone(), mailbox.clone());
        let writer = thread::spawn(move || {
            let (handle, shutdown_asked) = (tasks.handle().clone(), inbox.shutdown_asked.clone());
            let (at_work, ended) = tokio::sync::oneshot::channel::<()>();
            let writer = thread::spawn(move || {
                let _at_work = at_work;
                // The login shell can take seconds. Queries are answered meanwhile, and commands wait.
                let machine = Machine { home, env: Arc::new((**env).clone()) };
                notify::start(machine.clone(), inbox.clone());
                Writer::new(engine, machine, Clock::behind(lag), inbox, handle).run(lanes);
            });
            let overdue = async {
                shutdown_asked.notified().await;
                tokio::time::sleep(SHUTDOWN_TIME_MAX).await;
            };
            let is_stuck = tasks.block_on(async {
                tokio::select! {
                    _ = ended => false,
                    () = overdue => true,
                }
            });
            if is_stuck {
                tracing::error!("the engine is stuck, and exits without finishing its shutdown");
                if let Some(watched) = watched {
                    watched.dismiss();
                }
                // The keepers end the runs, and the next start recovers them.
                std::process::exit(1);
            }
            if writer.join().is_err() {
                // The keepers end the runs, and the supervisor starts an engine in a known state.
                std::process::abort();
            }
            tasks.block_on(server.close(REPLY_FLUSH_TIME));
            tasks.shutdown_timeout(REPLY_FLUSH_TIME);
            tracing::info!("engine stopped");
            if let Some(watched) = watched {
                watched.dismiss();
            }
            drop(lock);
        });
        Ok(Self { mailbox, writer: Mutex::new(Some(writer)) })
    }

    /// Makes the engine look at its clock now.
    pub fn tick(&self) {
        drop(self.mailbox.send(Input::Tick));
    }

    /// Blocks until the engine has shut down, whoever asked it to.
    pub fn wait(&self) {
        let _ = self.writer.lock().map(|mut writer| writer.take().map(JoinHandle::join));
    }

    /// Ends the runs, which are retried at the next start. `wait` says when that is done.
    pub fn shut_down(&self) {
        drop(self.mailbox.send(Input::Command(Shutdown {}.into())));
    }
}

/// Takes the data folder's lock, and ends whatever the last engine's runs left behind.
pub(crate) fn take_over(home: &Home) -> Result<(File, Engine)> {
    peer::require_user_to_start_engine(home)?;
    home.create()?;
    let lock = lock(home)?;
    logs::start(home);
    if !home.database().exists() {
        // It holds agents' secrets, and SQLite gives its other files the same mode.
        private_file(&home.database()).map_err(|error| home.unusable(error))?;
    }
    let engine = Engine::open(&home.database())?;
    let reader = Reader::open(&home.database())?;
    processes::sweep(&reader.started_runs()?);
    if reader.has_started_jobs()? {
        processes::wait_for_orphaned_git(&home.id());
    }
    let _ = std::fs::remove_dir_all(home.runs());
    sandbox::task_folder::recover(home, || drover_workspace::Git::new(discovery::own_variables()));
    Ok((lock, engine))
}

pub(crate) fn lock_file(home: &Home) -> Result<File> {
    private_file(&home.folder().join("engine.lock")).map_err(|error| home.unusable(error))
}

fn lock(home: &Home) -> Result<File> {
    let (file, started) = (lock_file(home)?, Instant::now());
    loop {
        let owner = match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(error)) => return Err(home.unusable(error)),
            Err(TryLockError::WouldBlock) => Client::new(home.clone()).engine_pid()?,
        };
        if owner.is_some() || started.elapsed() > LOCK_WAIT {
            let process = owner.map(|pid| format!(" (process {pid})")).unwrap_or_default();
            return Err(Problem::new(
                ProblemCode::EngineRunning,
                format!("Another Drover engine{process} is already running on {}.", home.folder().display()),
                "Use that one, stop it with `drover shutdown`, or set DROVER_HOME to another folder.",
            ));
        }
        thread::sleep(Duration::from_millis(20));
    }
}

fn shut_down_on_signals(mailbox: &Mailbox) {
    let mailbox = mailbox.clone();
    drover_os::process::on_request_to_end(move || {
        let mailbox = mailbox.clone();
        async move {
            if mailbox.send(Input::Command(Shutdown {}.into())).await.is_err() {
                // The next start recovers the runs.
                std::process::exit(1);
            }
        }
    });
}
