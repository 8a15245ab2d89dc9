//! Takes connections, and keeps those that only hang on from using up the daemon's descriptors.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use axum::body::Body;
use axum::extract::Request;
use axum::response::Response;
use hyper::server::conn::http1;
use hyper::service::service_fn;
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinHandle;

/// Well below the usual limit of 1,024 descriptors, which the socket and the store share.
const MOST_CONNECTIONS: usize = 400;
/// For a request's headers, and for an open connection to bring its next request.
const SLOWEST_HEADERS: Duration = Duration::from_secs(30);

struct Open {
    task: JoinHandle<()>,
    /// How many of its requests are being answered.
    answering: Arc<AtomicUsize>,
}

/// Counts a request as being answered until it is dropped, however that comes about.
struct Answering(Arc<AtomicUsize>);

impl Drop for Answering {
    fn drop(&mut self) {
        self.0.fetch_sub(1, Ordering::Relaxed);
    }
}

/// Serves until the runtime ends.
pub async fn accept<F>(
    listener: TcpListener,
    answer: impl Fn(Request) -> F + Clone + Send + 'static,
) where
    F: Future<Output = Response> + Send + 'static,
{
    let mut open = Vec::<Open>::new();
    loop {
        let stream = match listener.accept().await {
            Ok((stream, _)) => stream,
            Err(error) => {
                tracing::warn!(%error, "cannot accept a connection");
                tokio::time::sleep(Duration::from_millis(100)).await;
                continue;
            }
        };
        open.retain(|connection| !connection.task.is_finished());
        if open.len() >= MOST_CONNECTIONS {
            // The oldest that is only waiting gives way, so that a flood cannot shut out the team
            // either.
            let is_waiting = |connection: &Open| connection.answering.load(Ordering::Relaxed) == 0;
            let Some(oldest) = open.iter().position(is_waiting) else {
                continue;
            };
            let task = open.remove(oldest).task;
            task.abort();
            let _ = task.await;
        }
        let answering = Arc::<AtomicUsize>::default();
        open.push(Open {
            task: tokio::spawn(converse(stream, answering.clone(), answer.clone())),
            answering,
        });
    }
}

async fn converse<F>(stream: TcpStream, answering: Arc<AtomicUsize>, answer: impl Fn(Request) -> F)
where
    F: Future<Output = Response>,
{
    let _ = stream.set_nodelay(true);
    let service = service_fn(move |request: Request<_>| {
        answering.fetch_add(1, Ordering::Relaxed);
        let counted = Answering(answering.clone());
        let response = answer(request.map(Body::new));
        async move {
            let _counted = counted;
            Ok::<_, std::convert::Infallible>(response.await)
        }
    });
    let mut server = http1::Builder::new();
    server
        .timer(TokioTimer::new())
        .header_read_timeout(SLOWEST_HEADERS);
    let _ = server.serve_connection(TokioIo::new(stream), service).await;
}
