//! A forge on loopback that keeps comments, pages them and misbehaves on demand.

use serde_json::{Value, json};
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex, MutexGuard};

pub const TOKEN: &str = "s3cret-t0ken";
pub const US: i64 = 1;
pub const STRANGER: i64 = 2;
const PAGE_SIZE: usize = 3;

/// The forge that a stand-in acts as. It shares nothing with the code under test.
#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    GitHub,
    GitLab,
    Gitea,
}

impl Kind {
    pub fn api_path(self) -> &'static str {
        match self {
            Kind::GitHub => "/api/v3",
            Kind::GitLab => "/api/v4",
            Kind::Gitea => "/api/v1",
        }
    }
}

pub enum Fault {
    /// Gives this status, these header lines and this body, and does nothing.
    Answer(u16, String, String),
    /// Hangs up and does nothing.
    Drop,
    /// Does what was asked, then hangs up.
    DropAfterActing,
    /// Does what was asked, then answers as a gateway that gave up.
    TimeOutAfterActing,
}

#[derive(Default)]
pub struct State {
    /// Author and text. A comment's id is its index.
    pub comments: Vec<(i64, String)>,
    /// Each strikes once, at the first request whose `METHOD /path` holds the text.
    pub faults: Vec<(&'static str, Fault)>,
    /// `METHOD /path` of every request.
    pub requests: Vec<String>,
    /// The origin that `Link` headers name.
    pub link_origin: String,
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

struct Request {
    line: String,
    headers: Vec<String>,
    body: Value,
}

fn serve(forge: Kind, mut stream: &TcpStream, state: &Mutex<State>) {
    let request = read(stream);
    let mut state = state.lock().unwrap();
    state.requests.push(request.line.clone());
    let fault =
        state.faults.iter().position(|(text, _)| request.line.contains(text)).map(|at| state.faults.remove(at).1);
    let (status, headers, body) = match fault {
        None => act(forge, &request, &mut state),
        Some(Fault::Answer(status, headers, body)) => (status, headers, body),
        Some(Fault::Drop) => return,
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

fn act(forge: Kind, request: &Request, state: &mut State) -> (u16, String, String) {
    let (credentials, list, edit) = match forge {
        Kind::GitHub => {
            ("authorization: Bearer", "/repos/acme/infra/issues/7/comments", "PATCH /repos/acme/infra/issues/comments/")
        }
        Kind::Gitea => {
            ("authorization: token", "/repos/acme/infra/issues/7/comments", "PATCH /repos/acme/infra/issues/comments/")
        }
        Kind::GitLab => (
            "private-token:",
            "/projects/acme%2Finfra/merge_requests/7/notes",
            "PUT /projects/acme%2Finfra/merge_requests/7/notes/",
        ),
    };
    let answer = |status, body: Value| (status, String::new(), body.to_string());
    let line = request.line.replace(forge.api_path(), "");
    let text = || request.body["body"].as_str().unwrap().to_owned();
    if !request.headers.contains(&format!("{credentials} {TOKEN}")) {
        answer(401, json!({ "message": "Bad credentials" }))
    } else if line == "GET /user" {
        answer(200, json!({ "id": US }))
    } else if line.starts_with(&format!("GET {list}?")) {
        page(forge, line.rsplit_once("&page=").unwrap().1.parse().unwrap(), state)
    } else if line == format!("POST {list}") {
        state.comments.push((US, text()));
        answer(201, comment(forge, state.comments.len() - 1, state))
    } else if let Some(id) = line.strip_prefix(edit) {
        // Like a real forge, it lets whoever can write to the repository edit anyone's comment.
        let id: usize = id.parse().unwrap();
        state.comments[id].1 = text();
        answer(200, comment(forge, id, state))
    } else {
        answer(404, json!({ "message": "Not Found" }))
    }
}

fn page(forge: Kind, number: usize, state: &State) -> (u16, String, String) {
    let ids = (0..state.comments.len()).skip((number - 1) * PAGE_SIZE).take(PAGE_SIZE);
    let comments: Value = ids.map(|id| comment(forge, id, state)).collect();
    let relation = if number * PAGE_SIZE < state.comments.len() { "next" } else { "prev" };
    (
        200,
        format!("link: <{}/comments?page={}>; rel=\"{relation}\"", state.link_origin, number + 1),
        comments.to_string(),
    )
}

fn comment(forge: Kind, id: usize, state: &State) -> Value {
    let (author, body) = &state.comments[id];
    let user = json!({ "id": author, "type": if *author == STRANGER { "User" } else { "Bot" } });
    match forge {
        Kind::GitHub | Kind::Gitea => {
            json!({ "id": id, "body": body, "user": user, "html_url": format!("web#{id}") })
        }
        Kind::GitLab => json!({ "id": id, "body": body, "author": { "id": author } }),
    }
}
