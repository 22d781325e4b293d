//! A forge on loopback that keeps comments, pages them and misbehaves on demand.

use super::routes::{Kind, act};
use serde_json::Value;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

pub const TOKEN: &str = "s3cret-t0ken";
pub const US: i64 = 1;
pub const STRANGER: i64 = 2;
pub const ACTIONS: i64 = 3;
pub const OTHER_APP: i64 = 4;
pub const HEAD: &str = "3f2a91c07be4";

pub enum Fault {
    /// Gives this status, these header lines and this body, and does nothing.
    Answer(u16, String, String),
    /// Hangs up and does nothing.
    Drop,
    /// Does what was asked, then hangs up.
    DropAfterActing,
    /// Does what was asked, then answers as a gateway that gave up.
    TimeOutAfterActing,
    /// Keeps the connection open and never answers.
    Hang,
    /// Another job does this first. Then comes the other fault, or else the request is served.
    Race(fn(&mut State), Option<Box<Fault>>),
}

#[derive(Default)]
pub struct State {
    /// Author and text. A comment's id is its index.
    pub comments: Vec<(i64, String)>,
    /// The id of each comment that was edited, once for each time.
    pub edits: Vec<usize>,
    pub deleted: Vec<usize>,
    /// Each strikes once, at the first request whose `METHOD /path` holds the text.
    pub faults: Vec<(&'static str, Fault)>,
    /// `METHOD /path` of every request.
    pub requests: Vec<String>,
    /// The origin that `Link` headers name.
    pub link_origin: String,
    hanging: Vec<TcpStream>,
}

pub struct Server {
    pub forge: Kind,
    address: SocketAddr,
    state: Arc<Mutex<State>>,
}

impl Server {
    pub fn start(forge: Kind) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let state = Arc::new(Mutex::new(State { link_origin: format!("http://{address}"), ..State::default() }));
        let shared = Arc::downgrade(&state);
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                let Some(state) = shared.upgrade() else { return };
                serve(forge, &stream.unwrap(), &state);
            }
        });
        Self { forge, address, state }
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.address)
    }

    pub fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap()
    }
}

pub struct Request {
    pub line: String,
    pub headers: Vec<String>,
    pub body: Value,
}

fn serve(forge: Kind, mut stream: &TcpStream, state: &Mutex<State>) {
    let request = read(stream);
    let mut state = state.lock().unwrap();
    state.requests.push(request.line.clone());
    let mut fault =
        state.faults.iter().position(|(text, _)| request.line.contains(text)).map(|at| state.faults.remove(at).1);
    if let Some(Fault::Race(other_job, then)) = fault {
        other_job(&mut state);
        fault = then.map(|fault| *fault);
    }
    let (status, headers, body) = match fault {
        None | Some(Fault::Race(..)) => act(forge, &request, &mut state),
        Some(Fault::Answer(status, headers, body)) => (status, headers, body),
        Some(Fault::Drop) => return,
        Some(Fault::Hang) => return state.hanging.push(stream.try_clone().unwrap()),
        Some(Fault::DropAfterActing) => return drop(act(forge, &request, &mut state)),
        Some(Fault::TimeOutAfterActing) => {
            act(forge, &request, &mut state);
            (504, String::new(), "<html>".into())
        }
    };
    let headers: String = headers.lines().map(|line| format!("{line}\r\n")).collect();
    let head = format!("HTTP/1.1 {status} -\r\nconnection: close\r\ncontent-length: {}\r\n{headers}\r\n", body.len());
    // The client hangs up on an answer that is too large.
    let _ = stream.write_all((head + &body).as_bytes());
}

fn read(stream: &TcpStream) -> Request {
    let mut reader = BufReader::new(stream);
    let mut head = reader.by_ref().lines().map(Result::unwrap).take_while(|line| !line.is_empty());
    let line = head.next().unwrap().replace(" HTTP/1.1", "");
    let headers: Vec<_> = head.collect();
    let length = headers.iter().find_map(|header| header.strip_prefix("content-length: ")?.parse().ok());
    let mut body = vec![0; length.unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    Request { line, headers, body: serde_json::from_slice(&body).unwrap_or_default() }
}
