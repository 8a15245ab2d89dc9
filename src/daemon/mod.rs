//! The long-running owner: serves the socket, runs the jobs on schedule and follows sources.

mod alarms;
mod chores;

use std::net::SocketAddr;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use sd_notify::NotifyState;
use tokio::signal::unix::{SignalKind, signal};

use self::alarms::{Alarms, WakeUp};
use self::chores::Chores;
use crate::client::connect;
use crate::engine::Clock;
use crate::error::{Error, Result};
use crate::models::Models;
use crate::service::{Owner, Server};
use crate::settings::{Home, Settings};
use crate::store::Lock;

/// For the chores that have no schedule. It also catches a job whose alarm was missed, as the
/// scheduler falls silent when the clock is set back.
const PULSE: Duration = Duration::from_secs(2);
/// Work that cannot be interrupted, such as a download, is abandoned after this. Nothing
/// acknowledged is lost.
const LONGEST_STOP: Duration = Duration::from_secs(4);

pub fn run(home: &Home, models: Arc<Models>, clock: Clock, listen: Option<String>) -> Result<()> {
    let address = listen
        .or(Settings::load(home)?.listen)
        .map(|address| crate::http::address(&address))
        .transpose()?;
    let owner = Arc::new(Owner::open(
        home,
        wait_for_lock(home)?,
        models,
        clock,
        true,
    )?);
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    runtime.block_on(serve(&owner, address))?;
    tracing::info!("stopped");
    Ok(())
}

fn wait_for_lock(home: &Home) -> Result<Lock> {
    let _asking = Lock::ask(home)?;
    for attempt in 0u64.. {
        if let Some(lock) = Lock::try_take(home)? {
            return Ok(lock);
        }
        if crate::client::is_daemon(connect(home)?) {
            return Err(
                Error::failed(format!("a daemon already serves {}", home.data.display()))
                    .hint("stop it first, or use another --home"),
            );
        }
        if attempt == 50 {
            tracing::info!("waiting for another process to finish with the store");
        }
        std::thread::sleep(Duration::from_millis(20));
    }
    unreachable!("the attempts never run out")
}

async fn serve(owner: &Arc<Owner>, address: Option<SocketAddr>) -> Result<()> {
    let [mut terminate, mut interrupt, mut hang_up] = [
        signal(SignalKind::terminate())?,
        signal(SignalKind::interrupt())?,
        signal(SignalKind::hangup())?,
    ];
    if let Some(address) = address {
        crate::http::start(owner.clone(), address).await?;
    }
    let engine = &owner.service.engine;
    let server = Server::start(owner.clone())?;

    // One wake-up can wait behind a running job. Further ones are dropped.
    let (wake, wake_ups) = mpsc::sync_channel(1);
    // Threads inherit their priority, so the pool that serves queries must not be started by a job.
    rayon::current_num_threads();
    let mut chores = Chores::new(owner.clone());
    let worker = std::thread::spawn(move || {
        crate::models::lower_priority();
        while wake_ups.recv() == Ok(WakeUp::Look) {
            chores.step()
        }
    });
    let mut alarms = Alarms::start(wake.clone()).await?;
    sd_notify::notify(&[NotifyState::Ready])?;
    tracing::info!(socket = %engine.home.socket().display(), "ready");

    let watchdog = sd_notify::watchdog_enabled();
    let mut pulse =
        tokio::time::interval(watchdog.map_or(PULSE, |patience| PULSE.min(patience / 2)));
    loop {
        tokio::select! {
            _ = pulse.tick() => {
                let _ = wake.try_send(WakeUp::Look);
                if let Err(error) = alarms.set(engine).await {
                    tracing::warn!(%error, "cannot set the alarms");
                }
                watchdog.inspect(|_| drop(sd_notify::notify(&[NotifyState::Watchdog])));
            }
            _ = terminate.recv() => break,
            _ = interrupt.recv() => break,
            _ = hang_up.recv() => match engine.reload_settings() {
                Ok(()) => tracing::info!("reloaded the settings"),
                Err(error) => tracing::error!(%error, "kept the old settings"),
            },
        }
    }
    let _ = sd_notify::notify(&[NotifyState::Stopping]);
    std::thread::spawn(|| {
        std::thread::sleep(LONGEST_STOP);
        signal_hook::low_level::exit(0);
    });
    engine.stop();
    alarms.stop().await?;
    drop(server);
    let _ = wake.send(WakeUp::Stop);
    worker
        .join()
        .map_err(|_| Error::failed("the jobs' thread ran into a bug"))
}
