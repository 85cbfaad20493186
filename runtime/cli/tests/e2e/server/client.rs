//! A server in a project, and a client for it. HTTP/1.0 keeps replies unframed, and lets tests misbehave.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::ops::Deref;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};
use serde_json::{Value, json};

use super::{JOBS, PACKAGES, text};
use crate::harness::Project;

const PATIENCE: Duration = Duration::from_secs(300);
pub const FORM: (&str, &str) = ("Content-Type", "multipart/form-data; boundary=cut-here");

/// It is killed when it is dropped.
pub struct Server {
    /// Has no token.
    client: Client,
    child: Child,
}

pub struct Client {
    pub port: u16,
    token: Option<String>,
}

pub struct Response {
    pub status: u16,
    head: String,
    body: BufReader<TcpStream>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Frame {
    pub id: usize,
    pub event: String,
    pub data: Value,
}

impl Server {
    pub fn start(project: &Project, settings: Value) -> Self {
        project.write("testlab.config.yaml", settings.to_string());
        Self::of_command(project, &["serve", "-p", "0", "--log-level", "warn"])
    }

    /// Any command whose first line of output ends in its port.
    pub fn of_command(project: &Project, arguments: &[&str]) -> Self {
        Self::of(project.command(arguments))
    }

    pub fn of(command: Command) -> Self {
        Self::logging_to(command, Stdio::inherit())
    }

    pub fn logging_to(mut command: Command, log: impl Into<Stdio>) -> Self {
        let mut child = command.stderr(log).spawn().unwrap();
        let mut greeting = String::new();
        BufReader::new(child.stdout.as_mut().unwrap()).read_line(&mut greeting).unwrap();
        let mut server = Self { client: Client { port: 0, token: None }, child };
        server.client.port = greeting.trim().split_once("http://127.0.0.1:").expect(&greeting).1.parse().unwrap();
        server
    }

    pub fn signal(&self, signal: Signal) {
        kill_process(self.pid(), signal).unwrap();
    }

    pub fn pid(&self) -> Pid {
        Pid::from_child(&self.child)
    }

    pub fn exit(mut self) -> ExitStatus {
        self.child.wait().unwrap()
    }

    pub fn with_token(&self, token: &str) -> Client {
        Client { port: self.port, token: Some(token.to_owned()) }
    }
}

impl Deref for Server {
    type Target = Client;

    fn deref(&self) -> &Client {
        &self.client
    }
}

impl Client {
    /// Sends the head of a request, such as `GET /`, that announces a body of `length` bytes.
    pub fn begin(&self, request: &str, headers: &[(&str, &str)], length: usize) -> TcpStream {
        let mut connection = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        connection.set_read_timeout(Some(PATIENCE)).unwrap();
        let mut head = format!("{request} HTTP/1.0\r\nContent-Length: {length}\r\n");
        if headers.iter().all(|(name, _)| *name != "Host") {
            head += &format!("Host: localhost:{}\r\n", self.port);
        }
        head.extend(self.token.iter().map(|token| format!("Authorization: Bearer {token}\r\n")));
        head.extend(headers.iter().map(|(name, value)| format!("{name}: {value}\r\n")));
        connection.write_all((head + "\r\n").as_bytes()).unwrap();
        connection
    }

    pub fn send(&self, request: &str, headers: &[(&str, &str)], body: impl AsRef<[u8]>) -> Response {
        let mut connection = self.begin(request, headers, body.as_ref().len());
        connection.write_all(body.as_ref()).unwrap();
        Response::read(connection)
    }

    pub fn get(&self, path: &str) -> Response {
        self.send(&format!("GET {path}"), &[], "")
    }

    pub fn post(&self, path: &str, body: impl ToString) -> Response {
        self.send(&format!("POST {path}"), &[], body.to_string())
    }

    pub fn upload(&self, name: &str, content: &[u8]) -> Response {
        self.send(&format!("POST {PACKAGES}"), &[FORM], form(name, content))
    }

    /// Uploads a package, and gives its id.
    pub fn store(&self, package: &[u8]) -> String {
        text(&self.upload("kit-1.0.tck", package).json(201)["package_id"]).to_owned()
    }

    pub fn start_package(&self, id: &str, inputs: Value) -> String {
        let request = json!({"package_id": id, "runtime_vars": inputs});
        text(&self.post("/testlab/run/package", request).json(202)["job_id"]).to_owned()
    }

    pub fn run_package(&self, id: &str, inputs: Value) -> Value {
        self.finished(&self.start_package(id, inputs))
    }

    pub fn start_test(&self, phases: &str) -> String {
        text(&self.post(&format!("{JOBS}/run"), test(phases)).json(202)["job_id"]).to_owned()
    }

    /// Returns once the test waits for a call.
    pub fn start_waiting(&self, phases: &str) -> String {
        let id = self.start_test(phases);
        self.stream(&id).until("step.waiting");
        id
    }

    pub fn job(&self, id: &str) -> Value {
        self.get(&format!("{JOBS}/{id}")).json(200)
    }

    pub fn steer(&self, id: &str, action: &str) -> Response {
        self.post(&format!("{JOBS}/{id}/{action}"), "")
    }

    pub fn finished(&self, id: &str) -> Value {
        eventually(|| Some(self.job(id)).filter(|job| !job["finished_at"].is_null()))
    }

    /// The ids of the jobs that a query lists.
    pub fn listed(&self, query: &str) -> Vec<String> {
        let jobs = self.get(&format!("{JOBS}?{query}")).json(200);
        jobs.as_array().unwrap().iter().map(|job| text(&job["job_id"]).to_owned()).collect()
    }

    pub fn stream(&self, id: &str) -> Response {
        self.get(&format!("{JOBS}/{id}/stream"))
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

impl Response {
    pub fn read(connection: TcpStream) -> Self {
        let (mut body, mut head) = (BufReader::new(connection), String::new());
        while body.read_line(&mut head).unwrap() > 2 {}
        Self { status: head.split(' ').nth(1).expect("a reply").parse().unwrap(), head, body }
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    #[track_caller]
    pub fn text(mut self, status: u16) -> String {
        let mut text = String::new();
        self.body.read_to_string(&mut text).unwrap();
        assert_eq!(self.status, status, "{text}");
        text
    }

    #[track_caller]
    pub fn bytes(mut self) -> Vec<u8> {
        let mut bytes = Vec::new();
        self.body.read_to_end(&mut bytes).unwrap();
        assert_eq!(self.status, 200, "{}", String::from_utf8_lossy(&bytes));
        bytes
    }

    #[track_caller]
    pub fn json(self, status: u16) -> Value {
        serde_json::from_str(&self.text(status)).unwrap()
    }

    #[track_caller]
    pub fn refuses(self, status: u16, mentioning: &str) {
        let body = self.json(status);
        assert!(text(&body["detail"]).contains(mentioning), "{body}");
    }

    /// The data of the stream's next frame of this event.
    #[track_caller]
    pub fn until(&mut self, event: &str) -> Value {
        let mut last = None;
        let found = self.inspect(|frame| last = Some(frame.clone())).find(|frame| frame.event == event);
        found.unwrap_or_else(|| panic!("the stream ended before {event}, with {last:?}")).data
    }
}

impl Iterator for Response {
    type Item = Frame;

    fn next(&mut self) -> Option<Frame> {
        let mut lines = (&mut self.body).lines().map(Result::unwrap);
        let mut field = |name: &str| lines.find_map(|line| line.strip_prefix(name).map(str::to_owned));
        let (id, event, data) = (field("id: ")?, field("event: ")?, field("data: ")?);
        Some(Frame { id: id.parse().unwrap(), event, data: serde_json::from_str(&data).unwrap() })
    }
}

pub fn test(phases: &str) -> String {
    format!("kind: test\nsyntax: v1-alpha\nnamespace: kit\nid: main\nmetadata: {{name: Main, version: '1'}}\n{phases}")
}

pub fn form(name: &str, content: &[u8]) -> Vec<u8> {
    let head = format!("--cut-here\r\nContent-Disposition: form-data; name=\"file\"; filename=\"{name}\"\r\n\r\n");
    [head.as_bytes(), content, b"\r\n--cut-here--\r\n"].concat()
}

#[track_caller]
pub fn eventually<T>(mut observe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + PATIENCE;
    loop {
        if let Some(found) = observe() {
            return found;
        }
        assert!(Instant::now() < deadline, "it never happened");
        std::thread::sleep(Duration::from_millis(20));
    }
}
