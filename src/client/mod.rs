//! Reaches the service: over HTTP, or through the socket if someone serves it, or else by becoming
//! the store's owner.

mod remote;

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

pub use self::remote::Access;
use self::remote::Remote;
use crate::access::Agent;
use crate::engine::Clock;
use crate::error::{Error, ErrorKind, Result};
use crate::jobs::Progress;
use crate::models::Models;
use crate::service::transport::wire::{Frame, GREETING, Line, at_socket};
use crate::service::{Call, Check, Envelope, Owner, Redeem, Reply, Server, Watch};
use crate::settings::Home;
use crate::store::Lock;

const DEADLINE: Duration = Duration::from_secs(120);
const PAUSE: Duration = Duration::from_millis(10);
/// How long a long-lived client keeps an idle store open, unless someone asks for it.
const LINGER: Duration = Duration::from_secs(20);
const GLANCE: Duration = Duration::from_millis(100);

/// The store, if this process has it open, and when it was last wanted.
type Held = Mutex<Option<(Arc<Owner>, Instant)>>;

pub struct Client {
    pub home: Home,
    models: Arc<Models>,
    clock: Clock,
    pub access: Access,
    remote: Option<Remote>,
    is_long_lived: bool,
    held: Arc<Held>,
    idle_lines: Mutex<Vec<Line>>,
    hosting: Mutex<()>,
    is_closed: AtomicBool,
    after_withdrawal: Option<fn(&Client) -> Result<()>>,
}

enum Route {
    Local(Arc<Owner>),
    Socket(Line),
}

/// What a watcher last saw.
#[derive(Clone, Default, PartialEq)]
pub enum News {
    #[default]
    None,
    Served(u64),
    Unserved(Vec<u8>),
}

/// A line to whoever serves the socket, or `None` if nobody does.
pub fn connect(home: &Home) -> Result<Option<Line>> {
    let greeted = || -> io::Result<(String, Line)> {
        let mut line = Line::new(at_socket(home, |path| UnixStream::connect(path))?);
        line.stream()
            .set_read_timeout(Some(Duration::from_secs(5)))?;
        let greeting = line.receive(1024)?;
        line.stream().set_read_timeout(None)?;
        Ok((greeting, line))
    };
    match greeted() {
        Ok((greeting, line)) if greeting == GREETING => Ok(Some(line)),
        Ok((greeting, _)) => Err(Error::failed(format!(
            "the daemon is {greeting}, and this is {GREETING}"
        ))
        .hint("restart the daemon")),
        Err(_) => Ok(None),
    }
}

/// Whether the line leads to a daemon, and not to a command that serves others while it runs.
pub fn is_daemon(line: Option<Line>) -> bool {
    let envelope = Envelope::new(Check {});
    line.is_some_and(
        |mut line| matches!(exchange(&mut line, &envelope, &|_| ()), Ok(Ok(Reply::Check(health))) if health.daemon),
    )
}

impl Client {
    pub fn new(home: Home, models: Arc<Models>, clock: Clock) -> Self {
        Self {
            home,
            models,
            clock,
            access: Access::default(),
            remote: None,
            is_long_lived: false,
            held: Arc::default(),
            idle_lines: Mutex::default(),
            hosting: Mutex::default(),
            is_closed: AtomicBool::new(false),
            after_withdrawal: None,
        }
    }

    /// Runs `follow_up` after each request that may have taken words away.
    pub fn after_withdrawal(mut self, follow_up: fn(&Client) -> Result<()>) -> Self {
        self.after_withdrawal = Some(follow_up);
        self
    }

    pub fn with(mut self, access: Access) -> Result<Self> {
        self.remote = access.url.as_deref().map(Remote::new).transpose()?;
        self.access = access;
        Ok(self)
    }

    /// Whether it acts on this home, as its owner.
    pub fn is_at_home(&self) -> bool {
        self.access.url.is_none() && self.access.token.is_none()
    }

    fn envelope(&self, agent: Option<Agent>, call: impl Call) -> Envelope {
        let Access {
            token, workspace, ..
        } = self.access.clone();
        Envelope {
            token,
            workspace,
            agent,
            ..Envelope::new(call)
        }
    }

    /// A client within the process that already owns the store.
    pub fn within(owner: Arc<Owner>) -> Self {
        let engine = &owner.service.engine;
        let client = Self::new(engine.home.clone(), engine.models.clone(), Clock::default());
        *client.held.lock() = Some((owner, Instant::now()));
        client
    }

    /// For a console or an MCP server, which must never shut out a cron run or a daemon.
    pub fn long_lived(mut self) -> Self {
        self.is_long_lived = true;
        self
    }

    pub fn call<C: Call>(&self, call: C) -> Result<C::Reply> {
        self.call_as(None, call, &|_| ())
    }

    pub fn call_as<C: Call>(
        &self,
        agent: Option<Agent>,
        call: C,
        progress: &dyn Fn(Progress),
    ) -> Result<C::Reply> {
        let envelope = self.envelope(agent, call);
        let follow_up = self
            .after_withdrawal
            .filter(|_| envelope.request.can_withdraw());
        let reply = self.send::<C>(envelope, progress)?;
        if let Some(follow_up) = follow_up {
            follow_up(self)?;
        }
        Ok(reply)
    }

    /// Saves this client's server and token as the home's sign-in. A token that someone else made
    /// is first exchanged for the person's own, and then it returns true.
    pub fn sign_in(&self) -> Result<bool> {
        let own = self.call(Redeem {})?;
        let mut access = self.access.clone();
        if let Some(own) = &own {
            access.token = Some(own.token.clone());
        }
        access.save(&self.home)?;
        Ok(own.is_some())
    }

    /// If the owner goes away meanwhile, the request goes to the next one under the same id.
    fn send<C: Call>(
        &self,
        mut envelope: Envelope,
        progress: &dyn Fn(Progress),
    ) -> Result<C::Reply> {
        const ATTEMPTS: usize = 8;
        if let Some(remote) = &self.remote {
            return remote.call(&envelope);
        }
        let typed = |reply| {
            C::reply(reply).ok_or_else(|| Error::failed("the reply is not to this request"))
        };
        for _ in 0..ATTEMPTS {
            let mut line = match self.route()? {
                Route::Local(owner) => return typed(owner.service.serve(envelope, progress)?),
                Route::Socket(line) => line,
            };
            match exchange(&mut line, &envelope, progress) {
                Ok(Err(error)) if error.kind == ErrorKind::Stopping => std::thread::sleep(GLANCE),
                Ok(reply) => {
                    self.idle_lines.lock().push(line);
                    return typed(reply?);
                }
                Err(cause) if cause.kind() == io::ErrorKind::InvalidData => {
                    return Err(
                        Error::failed(format!("cannot read the daemon's reply: {cause}"))
                            .hint("restart the daemon"),
                    );
                }
                Err(_) => self.idle_lines.lock().clear(),
            }
            envelope.retry = true;
        }
        Err(Error::failed("the daemon keeps closing the connection").hint("look at its log"))
    }

    /// Runs long work. If this process owns the store, it serves everyone else meanwhile.
    pub fn hosting<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        if self.remote.is_some() {
            return work();
        }
        let turn = self.hosting.try_lock();
        let _server = match self.route()? {
            Route::Local(owner) if turn.is_some() => Server::start(owner)
                .inspect_err(|error| tracing::warn!(%error))
                .ok(),
            Route::Local(_) => None,
            Route::Socket(line) => {
                self.idle_lines.lock().push(line);
                None
            }
        };
        work()
    }

    /// Returns when someone else may have changed something, or after a while. It never opens the
    /// store.
    pub fn watch(&self, seen: &News) -> News {
        let envelope = self.envelope(
            None,
            Watch {
                seen: if let News::Served(seen) = seen {
                    *seen
                } else {
                    u64::MAX
                },
            },
        );
        if let Some(remote) = &self.remote {
            return remote
                .call(&envelope)
                .inspect_err(|_| std::thread::sleep(20 * GLANCE))
                .map_or(News::None, News::Served);
        }
        if let Ok(Some(mut line)) = connect(&self.home)
            && let Ok(Ok(Reply::Watch(news))) = exchange(&mut line, &envelope, &|_| ())
        {
            return News::Served(*news);
        }
        std::thread::sleep(3 * GLANCE);
        News::Unserved(Lock::news(&self.home))
    }

    /// For a client that other threads still share: stops their work, and closes the store before
    /// returning.
    pub fn close(&self) {
        self.is_closed.store(true, Ordering::SeqCst);
        let Some((owner, _)) = self.held.lock().take() else {
            return;
        };
        owner.service.engine.stop();
        let started = Instant::now();
        while Arc::strong_count(&owner) > 1 && started.elapsed() < Duration::from_secs(4) {
            std::thread::sleep(PAUSE);
        }
    }

    fn route(&self) -> Result<Route> {
        let mut held = self.held.lock();
        if let Some((owner, wanted)) = &mut *held {
            *wanted = Instant::now();
            return Ok(Route::Local(owner.clone()));
        }
        if let Some(line) = self.idle_lines.lock().pop() {
            return Ok(Route::Socket(line));
        }
        let started = Instant::now();
        let mut asking = None;
        while started.elapsed() < DEADLINE && !self.is_closed.load(Ordering::SeqCst) {
            if let Some(line) = connect(&self.home)? {
                return Ok(Route::Socket(line));
            }
            let gives_way = self.is_long_lived
                && asking.is_none()
                && started.elapsed() < 5 * GLANCE
                && Lock::is_asked_for(&self.home);
            if !gives_way {
                if let Some(lock) = Lock::try_take(&self.home)? {
                    drop(asking);
                    let owner = Arc::new(Owner::open(
                        &self.home,
                        lock,
                        self.models.clone(),
                        self.clock,
                        false,
                    )?);
                    *held = Some((owner.clone(), Instant::now()));
                    if self.is_long_lived {
                        self.release_when_idle();
                    }
                    return Ok(Route::Local(owner));
                }
                asking = asking.map_or_else(|| Lock::ask(&self.home), Ok).map(Some)?;
            }
            std::thread::sleep(PAUSE);
        }
        Err(Error::failed(format!(
            "another process has held {} for {} seconds",
            self.home.data.display(),
            DEADLINE.as_secs()
        ))
        .hint("wait for it, or stop it"))
    }

    fn release_when_idle(&self) {
        let held = Arc::downgrade(&self.held);
        let home = self.home.clone();
        let models = self.models.clone();
        std::thread::spawn(move || {
            loop {
                std::thread::sleep(GLANCE);
                let Some(held) = held.upgrade() else { return };
                let mut held = held.lock();
                // While a request is in progress the store stays, and the next glance looks again.
                held.take_if(|(owner, wanted)| {
                    Arc::strong_count(owner) == 1
                        && (wanted.elapsed() > LINGER || Lock::is_asked_for(&home))
                });
                if held.is_none() {
                    models.unload_idle(LINGER, None);
                    return crate::models::release_unused_memory();
                }
            }
        });
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        // Closes the store on this thread, so that the process cannot end in the middle of it.
        self.held.lock().take();
    }
}

fn exchange(
    line: &mut Line,
    envelope: &Envelope,
    progress: &dyn Fn(Progress),
) -> io::Result<Result<Reply>> {
    line.send(envelope)?;
    loop {
        match line.receive(u64::MAX)? {
            Frame::Progress(step) => progress(step),
            Frame::Done(reply) => return Ok(reply),
        }
    }
}
