//! The socket's protocol: a greeting, then one JSON value a line in each direction.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::os::fd::AsRawFd;
use std::os::unix::net::UnixStream;
use std::path::Path;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::error::Result;
use crate::jobs::Progress;
use crate::service::Reply;
use crate::settings::Home;

/// Both ends must be the same version.
pub const GREETING: &str = concat!("dormouse ", env!("CARGO_PKG_VERSION"));
pub const LARGEST_REQUEST: u64 = 64 << 20;

/// Over HTTP, the request is the body and the rest of the envelope is in headers.
pub const LARGEST_BODY: usize = 16 << 20;
pub const KEY_HEADER: &str = "idempotency-key";
pub const WORKSPACE_HEADER: &str = "dormouse-workspace";
pub const AGENT_HEADER: &str = "dormouse-agent";
pub const AUDIENCE_HEADER: &str = "dormouse-audience";

#[derive(Serialize, Deserialize)]
pub enum Frame {
    Progress(Progress),
    Done(Result<Reply>),
}

pub struct Line(BufReader<UnixStream>);

impl Line {
    pub fn new(stream: UnixStream) -> Self {
        Self(BufReader::with_capacity(64 << 10, stream))
    }

    pub fn stream(&self) -> &UnixStream {
        self.0.get_ref()
    }

    pub fn send(&self, value: &impl Serialize) -> io::Result<()> {
        let mut bytes = serde_json::to_vec(value)?;
        bytes.push(b'\n');
        self.stream().write_all(&bytes)
    }

    /// An error of kind `InvalidData` means that the other end sent nonsense. Any other means that
    /// it has gone.
    pub fn receive<T: DeserializeOwned>(&mut self, most_bytes: u64) -> io::Result<T> {
        let mut bytes = Vec::new();
        self.0
            .by_ref()
            .take(most_bytes)
            .read_until(b'\n', &mut bytes)?;
        match bytes.last() {
            Some(b'\n') => serde_json::from_slice(&bytes)
                .map_err(|cause| io::Error::new(io::ErrorKind::InvalidData, cause)),
            _ if bytes.len() as u64 == most_bytes => Err(io::Error::new(
                io::ErrorKind::InvalidData,
                format!("it is longer than {most_bytes} bytes"),
            )),
            _ => Err(io::ErrorKind::UnexpectedEof.into()),
        }
    }
}

/// A socket's path may have about 100 bytes, so a deeper one is reached through its open folder.
pub fn at_socket<T>(home: &Home, work: impl FnOnce(&Path) -> io::Result<T>) -> io::Result<T> {
    let path = home.socket();
    if path.as_os_str().len() < 100 {
        return work(&path);
    }
    let folder = File::open(&home.data)?;
    work(
        &Path::new("/proc/self/fd")
            .join(folder.as_raw_fd().to_string())
            .join(path.file_name().unwrap_or_default()),
    )
}
