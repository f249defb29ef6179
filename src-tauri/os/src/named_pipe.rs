//! Named pipes, as a sandbox's gateway uses them. Windows has no sandbox, and each call fails there.

pub use system::*;

#[cfg(unix)]
mod system {
    use std::{io, path::Path, time::Duration};

    use nix::{libc::ENXIO, sys::stat::Mode};
    use tokio::net::unix::pipe::OpenOptions;
    pub use tokio::net::unix::pipe::{Receiver, Sender};

    /// A reader opens its end just after it has sent its call.
    const TRIES: u32 = 500;
    const POLL_INTERVAL: Duration = Duration::from_millis(10);

    pub fn make(path: &Path) -> io::Result<()> {
        Ok(nix::unistd::mkfifo(path, Mode::S_IRUSR | Mode::S_IWUSR)?)
    }

    /// Opens it for writing too, so that it has no end between two writers.
    pub fn receiver(path: &Path) -> io::Result<Receiver> {
        Receiver::from_file(std::fs::File::options().read(true).write(true).open(path)?)
    }

    /// Waits a few seconds for a reader.
    pub async fn sender(path: &Path) -> io::Result<Sender> {
        for _ in 0..TRIES {
            match OpenOptions::new().open_sender(path) {
                Err(error) if error.raw_os_error() == Some(ENXIO) => tokio::time::sleep(POLL_INTERVAL).await,
                opened => return opened,
            }
        }
        Err(io::ErrorKind::TimedOut.into())
    }
}

#[cfg(not(unix))]
mod system {
    use std::{io, path::Path};

    pub use tokio::io::{DuplexStream as Receiver, DuplexStream as Sender};

    pub fn make(_path: &Path) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub fn receiver(_path: &Path) -> io::Result<Receiver> {
        Err(io::ErrorKind::Unsupported.into())
    }

    pub async fn sender(_path: &Path) -> io::Result<Sender> {
        Err(io::ErrorKind::Unsupported.into())
    }
}
