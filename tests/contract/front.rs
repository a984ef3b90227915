//! A server that a test writes as a function, usually one that passes requests on to the gateway.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::thread;

use crate::harness::*;

pub struct Front {
    pub url: String,
    /// The method and path of each request, and whether the test's function panicked over it.
    seen: Arc<Mutex<Vec<(String, bool)>>>,
}

/// `None` closes the connection.
pub type Answer = Option<(u16, Vec<(String, String)>, String)>;

pub fn answer(status: u16, body: Value) -> Answer {
    Some((status, vec![("Content-Type".into(), "application/json".into())], body.to_string()))
}

/// Sends it on, which also holds the answer to the gateway's OpenAPI documents.
pub fn forward(call: &Call) -> Answer {
    // The documents cannot describe a path that is wrong by a slash alone.
    let call = if call.path.ends_with('/') { call.unchecked() } else { call.clone() };
    let reply = call.try_send().ok()?;
    let headers = reply.headers.iter().map(|(name, value)| {
        (name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned())
    });
    Some((reply.status, headers.collect(), reply.text))
}

pub fn header<'a>(call: &'a Call, name: &str) -> Option<&'a str> {
    let found = call.headers.iter().find(|(present, _)| present.eq_ignore_ascii_case(name));
    found.map(|(_, value)| value.as_str())
}

impl Front {
    pub fn start(handle: impl Fn(Call) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let front = Self {
            url: format!("http://{}", listener.local_addr().unwrap()),
            seen: Arc::default(),
        };
        let (handle, seen) = (Arc::new(handle), front.seen.clone());
        thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (handle, seen) = (handle.clone(), seen.clone());
                thread::spawn(move || {
                    let mut stream = BufReader::new(stream);
                    while let Some(call) = read(&mut stream) {
                        let line = format!("{} {}", call.method, call.path);
                        let answer = catch_unwind(AssertUnwindSafe(|| handle(call)));
                        seen.lock().unwrap().push((line, answer.is_err()));
                        if write(stream.get_mut(), answer.unwrap_or_default()).is_none() {
                            break;
                        }
                    }
                });
            }
        });
        front
    }

    /// Fails if the test's function panicked over any of them.
    #[track_caller]
    pub fn requests(&self) -> Vec<String> {
        let seen = self.seen.lock().unwrap();
        assert_eq!(seen.iter().find(|(_, panicked)| *panicked), None);
        seen.iter().map(|(line, _)| line.clone()).collect()
    }
}

fn read(stream: &mut BufReader<TcpStream>) -> Option<Call> {
    let mut head =
        stream.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty());
    let first = head.next()?;
    let mut words = first.split(' ');
    let mut call = Target::shared().call(words.next()?, words.next()?);
    for line in head {
        let (name, value) = line.split_once(": ")?;
        call = call.also(name, value);
    }
    call.body =
        vec![0; header(&call, "Content-Length").map_or(0, |length| length.parse().unwrap())];
    stream.read_exact(&mut call.body).ok()?;
    Some(call.without("Host").without("Content-Length"))
}

fn write(stream: &mut TcpStream, answer: Answer) -> Option<()> {
    let (status, headers, body) = answer?;
    let mut text = format!("HTTP/1.1 {status} \r\nContent-Length: {}\r\n", body.len());
    for (name, value) in headers.iter().filter(|(name, _)| name != "content-length") {
        text += &format!("{name}: {value}\r\n");
    }
    stream.write_all(format!("{text}\r\n{body}").as_bytes()).ok()
}
