//! One TCP connection, with no HTTP library to reconnect, retry or tidy up.

use std::io::{BufRead, BufReader, ErrorKind, Read, Write};
use std::net::TcpStream;

use reqwest::header::{HeaderMap, HeaderName};

use super::{Call, PATIENCE, Reply};

pub struct Wire {
    host: String,
    stream: BufReader<TcpStream>,
}

#[derive(Debug)]
pub enum Received {
    /// The connection closed before a single byte came.
    Nothing,
    /// The connection closed inside the body. `promised` is its `Content-Length`.
    Part {
        reply: Reply,
        promised: usize,
    },
    Whole(Reply),
}

impl Wire {
    /// Connects to the gateway that would get this call.
    pub fn to(call: &Call) -> Self {
        let host = call.gateway_url().trim_start_matches("http://").to_owned();
        let stream = TcpStream::connect(&host).unwrap();
        stream.set_read_timeout(Some(PATIENCE)).unwrap();
        stream.set_nodelay(true).unwrap();
        Self { host, stream: BufReader::new(stream) }
    }

    /// The call as HTTP/1.1.
    pub fn encode(&self, call: &Call) -> Vec<u8> {
        let mut head = format!("{} {} HTTP/1.1\r\n", call.method, call.path);
        let defaults =
            [("Host", self.host.clone()), ("Content-Length", call.body.len().to_string())];
        for (name, value) in defaults {
            if !call.headers.iter().any(|(given, _)| given.eq_ignore_ascii_case(name)) {
                head += &format!("{name}: {value}\r\n");
            }
        }
        for (name, value) in &call.headers {
            head += &format!("{name}: {value}\r\n");
        }
        [head.as_bytes(), b"\r\n", &call.body].concat()
    }

    pub fn write_bytes(&mut self, bytes: &[u8]) {
        self.stream.get_mut().write_all(bytes).unwrap();
    }

    pub fn write(&mut self, call: &Call) {
        self.write_bytes(&self.encode(call));
    }

    #[track_caller]
    pub fn exchange(&mut self, call: &Call) -> Received {
        self.write(call);
        self.read(call)
    }

    #[track_caller]
    pub fn read(&mut self, call: &Call) -> Received {
        let Some(status_line) = self.line() else { return Received::Nothing };
        let status = status_line.split(' ').nth(1).unwrap().parse().unwrap();
        let mut headers = HeaderMap::new();
        while let Some((name, value)) = self.line().expect("a whole head").split_once(':') {
            headers.append(name.parse::<HeaderName>().unwrap(), value.trim().parse().unwrap());
        }
        let promised: usize =
            headers.get("content-length").map_or(0, |n| n.to_str().unwrap().parse().unwrap());
        let mut body = Vec::new();
        unless_closed((&mut self.stream).take(promised as u64).read_to_end(&mut body));
        let reply = Reply::new(call.method.clone(), call.path.clone(), status, headers, &body);
        if body.len() < promised {
            return Received::Part { reply, promised };
        }
        call.check(&reply);
        Received::Whole(reply)
    }

    fn line(&mut self) -> Option<String> {
        let mut line = String::new();
        unless_closed(self.stream.read_line(&mut line));
        (!line.is_empty()).then_some(line)
    }
}

/// A reset is one more way of closing. A timeout is not: it fails the test.
fn unless_closed(read: std::io::Result<usize>) {
    if let Err(error) = read {
        assert_eq!(error.kind(), ErrorKind::ConnectionReset, "the connection stayed open");
    }
}

impl Received {
    #[track_caller]
    pub fn whole(self) -> Reply {
        match self {
            Self::Whole(reply) => reply,
            other => panic!("expected a whole response, got {other:?}"),
        }
    }

    #[track_caller]
    pub fn assert_nothing(self) {
        assert!(matches!(self, Self::Nothing), "expected a closed connection, got {self:?}");
    }
}
