//! Serves the owner's service on the Unix socket, with a thread for each connection.

use std::fs::{self, Permissions};
use std::io;
use std::net::Shutdown;
use std::os::unix::fs::PermissionsExt;
use std::os::unix::net::{UnixListener, UnixStream};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread::JoinHandle;
use std::time::Duration;

use super::Owner;
use super::wire::{Frame, GREETING, LARGEST_REQUEST, Line, at_socket};
use crate::error::{Doing, Error, Result};
use crate::service::Service;

/// A client that stops reading must not hold up a job or a shutdown.
const SLOWEST_READER: Duration = Duration::from_secs(3);

/// Dropping it stops taking requests, and waits for those in progress.
pub struct Server {
    owner: Arc<Owner>,
    closing: Arc<AtomicBool>,
    acceptor: Option<JoinHandle<()>>,
}

impl Server {
    pub fn start(owner: Arc<Owner>) -> Result<Self> {
        let home = &owner.service.engine.home;
        // Only the owner listens, so a socket that is already there is a dead one's.
        let _ = fs::remove_file(home.socket());
        let listener = at_socket(home, |path| UnixListener::bind(path))
            .doing(format!("listen on {}", home.socket().display()))?;
        fs::set_permissions(home.socket(), Permissions::from_mode(0o600))?;
        let closing = Arc::new(AtomicBool::new(false));
        let serving = owner.clone();
        let is_closing = closing.clone();
        let acceptor = std::thread::spawn(move || accept(listener, &serving.service, &is_closing));
        Ok(Self {
            owner,
            closing,
            acceptor: Some(acceptor),
        })
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let home = &self.owner.service.engine.home;
        self.closing.store(true, Ordering::SeqCst);
        // Only a connection wakes the acceptor.
        let woken = at_socket(home, |path| UnixStream::connect(path));
        let _ = fs::remove_file(home.socket());
        if let (Ok(_), Some(acceptor)) = (woken, self.acceptor.take()) {
            let _ = acceptor.join();
        }
    }
}

fn accept(listener: UnixListener, service: &Service, closing: &AtomicBool) {
    std::thread::scope(|scope| {
        let mut open = Vec::new();
        for stream in listener
            .incoming()
            .take_while(|_| !closing.load(Ordering::SeqCst))
        {
            open.retain(
                |(_, thread): &(UnixStream, std::thread::ScopedJoinHandle<_>)| {
                    !thread.is_finished()
                },
            );
            match stream.and_then(|stream| Ok((stream.try_clone()?, stream))) {
                Ok((handle, stream)) => {
                    open.push((handle, scope.spawn(|| converse(service, Line::new(stream)))))
                }
                Err(error) => {
                    tracing::warn!(%error, "cannot accept a connection");
                    std::thread::sleep(Duration::from_millis(100));
                }
            }
        }
        drop(listener);
        open.iter()
            .for_each(|(stream, _)| drop(stream.shutdown(Shutdown::Read)));
        // Ends the waits of those who watch.
        service.engine.announce();
    });
}

fn converse(service: &Service, mut line: Line) {
    let _ = answer_all(service, &mut line);
    let _ = line.stream().shutdown(Shutdown::Both);
}

fn answer_all(service: &Service, line: &mut Line) -> io::Result<()> {
    line.stream().set_write_timeout(Some(SLOWEST_READER))?;
    line.send(&GREETING)?;
    loop {
        let envelope = match line.receive(LARGEST_REQUEST) {
            Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
                let error = Error::usage(format!("cannot read the request: {cause}"))
                    .hint("if Dormouse was upgraded, restart the daemon");
                return line.send(&Frame::Done(Err(error)));
            }
            other => other?,
        };
        let is_listening = std::cell::Cell::new(true);
        let tell = |progress| {
            is_listening.set(is_listening.get() && line.send(&Frame::Progress(progress)).is_ok())
        };
        line.send(&Frame::Done(service.serve(envelope, &tell)))?;
    }
}
