//! The HTTP server, and its limits on the connections, bytes and time that a client can take.

use std::convert::Infallible;
use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::{Duration, Instant};

use http_body_util::Full;
use hyper::body::{Bytes, Incoming};
use hyper::header::{self, HeaderName, HeaderValue};
use hyper::server::conn::http1;
use hyper::{Method, Response, StatusCode};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::{OwnedSemaphorePermit, Semaphore};
use tokio::time::{sleep, timeout};

use super::request::{HoldId, PageRequest, Refusal, Token};
use super::site::{HttpReply, Site};

const MOST_CONNECTIONS: usize = 128;
/// The most bytes in a request's line and headers. The apgcode of a large object takes some
/// thousands.
const MOST_REQUEST_BYTES: usize = 32 << 10;
/// The time that a client has to send its request.
const TIME_TO_ASK: Duration = Duration::from_secs(3);
/// The time limit of a whole connection. It carries one request, so this covers the wait, the work
/// and a slow tunnel.
const TIME_TO_FINISH: Duration = Duration::from_secs(120);
/// The longest that a page which follows a job waits for a new commit in one request. It is short,
/// because only these replies tell the page that the server is alive.
const TIME_TO_CHANGE: Duration = Duration::from_secs(2);
/// How often the board's file is checked for a new commit during that wait.
const TIME_BETWEEN_LOOKS: Duration = Duration::from_millis(200);
/// How often the server checks whether it has been asked to stop.
const TICK: Duration = Duration::from_millis(100);

/// Headers of every reply. They ensure that the page loads nothing from elsewhere, runs only its
/// own script files, and is neither framed nor stored.
const SAFEGUARDS: [(HeaderName, &str); 4] = [
    (
        header::CONTENT_SECURITY_POLICY,
        "default-src 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "no-referrer"),
    (header::CACHE_CONTROL, "no-store"),
];

/// A reply that is ready to be sent.
struct ReadyReply {
    answer: HttpReply,
    /// Requests for cells are answered one at a time, and so are the others. Holding this permit
    /// makes the next request of the same kind wait until this reply is sent.
    turn: Option<OwnedSemaphorePermit>,
}

/// What all connections share.
struct Server {
    token: Token,
    site: Site,
    /// Work on cells may take the whole memory budget, so one request does it at a time.
    heavy_turn: Arc<Semaphore>,
    /// All other requests have a queue of their own, so that the page can follow a job during a
    /// census.
    light_turn: Arc<Semaphore>,
}

/// Accepts connections and answers them, until `must_stop` returns true.
pub fn serve(
    listener: std::net::TcpListener,
    token: Token,
    site: Site,
    must_stop: impl Fn() -> bool,
) -> io::Result<()> {
    let permits = |count| Arc::new(Semaphore::new(count));
    let server = Arc::new(Server { token, site, heavy_turn: permits(1), light_turn: permits(1) });
    let connections = permits(MOST_CONNECTIONS);
    listener.set_nonblocking(true)?;
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    runtime.enable_all().max_blocking_threads(2).build()?.block_on(async {
        let listener = TcpListener::from_std(listener)?;
        while !must_stop() {
            server.site.source.release_forgotten();
            let accept =
                async { (connections.clone().acquire_owned().await, listener.accept().await) };
            match timeout(TICK, accept).await {
                Ok((permit, Ok((stream, _)))) => {
                    let server = server.clone();
                    tokio::spawn(async move {
                        serve_connection(stream, server).await;
                        drop(permit);
                    });
                }
                // The process may be out of file descriptors, which passes as connections end.
                Ok((_, Err(_))) => sleep(TICK).await,
                // No client has come within a tick.
                Err(_) => {}
            }
        }
        Ok(())
    })
}

/// Serves the one request of a connection, within the limits on its size and time.
async fn serve_connection(stream: TcpStream, server: Arc<Server>) {
    let service = hyper::service::service_fn(|request| {
        let server = server.clone();
        async move { Ok::<_, Infallible>(respond(request, server).await) }
    });
    let connection = http1::Builder::new()
        .keep_alive(false)
        .max_buf_size(MOST_REQUEST_BYTES)
        .timer(TokioTimer::new())
        .header_read_timeout(TIME_TO_ASK)
        .serve_connection(TokioIo::new(stream), service);
    // If the connection fails or times out, there is no client left to report that to.
    let _ = timeout(TIME_TO_FINISH, connection).await;
}

/// Turns an HTTP request into its response.
async fn respond(request: hyper::Request<Incoming>, server: Arc<Server>) -> Response<Full<Bytes>> {
    let ReadyReply { answer, turn } = match parse_request(&request, &server.token) {
        Ok(PageRequest::Change(held, tag)) => await_change(held, tag, server).await,
        Ok(request) => work_on(request, server).await,
        Err(refusal) => ReadyReply { answer: refusal.into(), turn: None },
    };
    let body = Bytes::from_owner(Body { bytes: answer.body, _turn: turn });
    let mut response = Response::new(Full::new(body));
    *response.status_mut() = answer.status;
    let safeguards = SAFEGUARDS.map(|(name, value)| (name, HeaderValue::from_static(value)));
    response.headers_mut().extend(answer.headers.into_iter().chain(safeguards));
    response
}

/// Checks the host, the token and the method of an HTTP request, and parses what it asks for.
fn parse_request(
    request: &hyper::Request<Incoming>,
    token: &Token,
) -> Result<PageRequest, Refusal> {
    let host = request.headers().get(header::HOST).and_then(|host| host.to_str().ok());
    let parsed = PageRequest::parse(host.unwrap_or(""), &request.uri().to_string(), token)?;
    match *request.method() {
        Method::GET | Method::HEAD => Ok(parsed),
        _ => Err(Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "the viewer only reads")),
    }
}

/// Waits until the board's description no longer has the `ETag` `tag`, or the time is up, and
/// returns the description. Polling here costs far less than repeated requests from a browser.
async fn await_change(held: Option<HoldId>, tag: u32, server: Arc<Server>) -> ReadyReply {
    let deadline = Instant::now() + TIME_TO_CHANGE;
    loop {
        let work = work_on(PageRequest::Change(held, tag), server.clone()).await;
        if work.answer.tag() != tag || Instant::now() > deadline {
            return work;
        }
        drop(work);
        sleep(TIME_BETWEEN_LOOKS).await;
    }
}

/// Waits until earlier requests of the same kind (for cells, or not) are done, and then answers
/// this one on another thread.
async fn work_on(request: PageRequest, server: Arc<Server>) -> ReadyReply {
    let is_heavy = matches!(request, PageRequest::Cells(..));
    let queue = if is_heavy { &server.heavy_turn } else { &server.light_turn };
    let turn = queue.clone().acquire_owned().await.ok();
    // If the client goes away, hyper drops this future, and so the flag is raised.
    let abandoned = RaisedOnDrop::default();
    let flag = abandoned.0.clone();
    let work = tokio::task::spawn_blocking(move || ReadyReply {
        answer: server.site.answer(request, flag),
        turn,
    });
    work.await.unwrap_or_else(|error| {
        let refusal = Refusal::new(StatusCode::INTERNAL_SERVER_ERROR, error);
        ReadyReply { answer: refusal.into(), turn: None }
    })
}

/// A shared flag that becomes true when this value is dropped.
#[derive(Default)]
struct RaisedOnDrop(Arc<AtomicBool>);

impl Drop for RaisedOnDrop {
    fn drop(&mut self) {
        self.0.store(true, Relaxed);
    }
}

/// The bytes of a reply. The next request of the same kind waits until they are sent, so that
/// replies cannot pile up in memory.
struct Body {
    bytes: Vec<u8>,
    _turn: Option<OwnedSemaphorePermit>,
}

impl AsRef<[u8]> for Body {
    fn as_ref(&self) -> &[u8] {
        &self.bytes
    }
}
