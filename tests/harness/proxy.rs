//! A TCP proxy between a gateway and the test's PostgreSQL, which does what networks and poolers do.
//!
//! It reads as much of the wire protocol as it needs: after the start-up packet, each message is a
//! tag byte, a length and a body.

use std::collections::HashMap;
use std::io;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::net::{TcpListener, TcpStream, UnixStream};
use tokio::sync::mpsc;
use tokio::task::JoinHandle;
use tokio::time::{Instant, sleep, sleep_until};

use super::{Database, RUNTIME, Serve, eventually};

/// What TCP, TLS and a password add to a connection, which the test's server does without.
const HANDSHAKE_ROUND_TRIPS: u32 = 5;

pub struct Proxy {
    url: String,
    rules: Arc<Rules>,
    server: JoinHandle<()>,
}

#[derive(Default)]
struct Rules {
    round_trip: Mutex<Duration>,
    drops_options: AtomicBool,
    /// Words of the SQL, and of the parameters, of the statement whose reply is to be lost.
    doomed: Mutex<Option<(String, String)>>,
    replies_lost: AtomicUsize,
}

impl Proxy {
    pub fn to(database: &Database) -> Self {
        let listener = RUNTIME.block_on(TcpListener::bind("127.0.0.1:0")).unwrap();
        let address = listener.local_addr().unwrap();
        let rules = Arc::<Rules>::default();
        let (socket, shared) = (database.socket(), rules.clone());
        let server = RUNTIME.spawn(async move {
            while let Ok((client, _)) = listener.accept().await {
                tokio::spawn(relay(client, socket.clone(), shared.clone()));
            }
        });
        Self { url: format!("postgres://umavez@{address}/postgres?sslmode=disable"), rules, server }
    }

    /// The options of a gateway that reaches its database through this proxy.
    pub fn serve(&self) -> Serve {
        Serve::with(&["--database-url", &self.url])
    }

    pub fn set_round_trip(&self, round_trip: Duration) {
        *self.rules.round_trip.lock().unwrap() = round_trip;
    }

    /// As PgBouncer does under `ignore_startup_parameters = options`.
    pub fn drop_startup_options(&self) {
        self.rules.drops_options.store(true, SeqCst);
    }

    /// The next statement that has `sql` in its text and `parameter` among its values runs and
    /// commits, but the reply that would say so is swallowed, and its connection closes. Inside a
    /// transaction, that is the reply to the `COMMIT`. An empty string matches anything.
    pub fn lose_reply_to(&self, sql: &str, parameter: &str) {
        *self.rules.doomed.lock().unwrap() = Some((sql.into(), parameter.into()));
    }

    #[track_caller]
    pub fn wait_for_lost_replies(&self, count: usize) {
        let lost = || self.rules.replies_lost.load(SeqCst);
        eventually("the reply is lost", || (lost() >= count).then_some(()));
    }
}

impl Drop for Proxy {
    fn drop(&mut self) {
        self.server.abort();
    }
}

async fn relay(mut client: TcpStream, socket: PathBuf, rules: Arc<Rules>) -> io::Result<()> {
    client.set_nodelay(true)?;
    let round_trip = *rules.round_trip.lock().unwrap();
    sleep(round_trip * HANDSHAKE_ROUND_TRIPS).await;
    let mut startup = read_body(&mut client).await?;
    if rules.drops_options.load(SeqCst) {
        startup = without_options(&startup);
    }
    let mut server = UnixStream::connect(socket).await?;
    server.write_all(&with_length(&startup)).await?;

    let ((from_client, to_client), (from_server, to_server)) = (client.split(), server.split());
    let (replies, delayed) = mpsc::unbounded_channel();
    let doomed = AtomicBool::new(false);
    let downstream = async {
        let read = read_replies(from_server, replies, &rules, &doomed);
        tokio::join!(read, deliver(delayed, to_client)).1
    };
    tokio::select! {
        ended = pass_requests(from_client, to_server, &rules, &doomed) => ended,
        ended = downstream => ended,
    }
}

async fn pass_requests(
    client: impl AsyncRead + Unpin,
    mut server: impl AsyncWrite + Unpin,
    rules: &Rules,
    doomed: &AtomicBool,
) -> io::Result<()> {
    let (mut client, mut prepared) = (BufReader::new(client), HashMap::new());
    loop {
        let (tag, body) = (client.read_u8().await?, read_body(&mut client).await?);
        let text = String::from_utf8_lossy(&body);
        let field = |index| text.split('\0').nth(index).unwrap_or_default().to_owned();
        let sql = match tag {
            // Parse gives a statement a name, Bind runs it by that name, and Query runs plain text.
            b'P' => prepared.insert(field(0), field(1)).and(None),
            b'B' => prepared.get(&field(1)).cloned(),
            b'Q' => Some(field(0)),
            _ => None,
        };
        let is_this = |(words, parameter): &mut (String, String)| {
            sql.is_some_and(|sql| sql.contains(&*words)) && text.contains(&*parameter)
        };
        if rules.doomed.lock().unwrap().take_if(is_this).is_some() {
            doomed.store(true, SeqCst);
        }
        server.write_all(&[&[tag], &with_length(&body)[..]].concat()).await?;
    }
}

async fn read_replies(
    server: impl AsyncRead + Unpin,
    replies: mpsc::UnboundedSender<(Instant, Vec<u8>)>,
    rules: &Rules,
    doomed: &AtomicBool,
) -> io::Result<()> {
    let (mut server, mut unsent) = (BufReader::new(server), Vec::new());
    loop {
        let (tag, body) = (server.read_u8().await?, read_body(&mut server).await?);
        unsent.push(tag);
        unsent.extend(with_length(&body));
        match (doomed.load(SeqCst), tag, &body[..]) {
            // ReadyForQuery ends a reply, and says "idle" once the transaction is over.
            (true, b'Z', b"I") => {
                rules.replies_lost.fetch_add(1, SeqCst);
                return Ok(());
            }
            (true, b'Z', _) | (false, ..) => {
                let due = Instant::now() + *rules.round_trip.lock().unwrap();
                let _ = replies.send((due, std::mem::take(&mut unsent)));
            }
            (true, ..) => {}
        }
    }
}

async fn deliver(
    mut replies: mpsc::UnboundedReceiver<(Instant, Vec<u8>)>,
    mut client: impl AsyncWrite + Unpin,
) -> io::Result<()> {
    while let Some((due, bytes)) = replies.recv().await {
        if due > Instant::now() {
            sleep_until(due).await;
        }
        client.write_all(&bytes).await?;
    }
    Ok(())
}

/// The length that comes before a body counts its own four bytes.
async fn read_body(stream: &mut (impl AsyncRead + Unpin)) -> io::Result<Vec<u8>> {
    let mut body = vec![0; stream.read_u32().await? as usize - 4];
    stream.read_exact(&mut body).await?;
    Ok(body)
}

fn with_length(body: &[u8]) -> Vec<u8> {
    [&(body.len() as u32 + 4).to_be_bytes(), body].concat()
}

/// A start-up packet is the protocol's version, then names and values that each end in a zero.
fn without_options(startup: &[u8]) -> Vec<u8> {
    let (version, parameters) = startup.split_at(4);
    let words = Vec::from_iter(parameters.split_inclusive(|byte| *byte == 0));
    let kept = words.chunks(2).filter(|pair| pair[0] != b"options\0");
    [version.to_vec(), kept.flat_map(<[&[u8]]>::concat).collect()].concat()
}
