//! A scripted server for either API.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};
use std::thread::JoinHandle;

use rustls::{ServerConfig, ServerConnection, StreamOwned};
use serde_json::{Value, json};

pub const APIS: [&str; 2] = ["openai", "anthropic"];

pub struct Server {
    pub api: &'static str,
    pub url: String,
    pub address: SocketAddr,
    requests: Arc<Mutex<Vec<Request>>>,
    is_stopped: Arc<AtomicBool>,
    thread: Option<JoinHandle<()>>,
}

trait Stream: Read + Write {}
impl<S: Read + Write> Stream for S {}

#[derive(Clone)]
pub struct Request {
    pub path: String,
    pub headers: BTreeMap<String, String>,
    pub body: Value,
}

#[derive(Clone)]
pub enum Reply {
    Says(String),
    CutOff(String),
    Refuses,
    /// The status, more lines of the header, and the body.
    Raw(u16, String, String),
    /// It keeps the connection open, and never answers.
    Silent,
    HangsUp,
}

impl Reply {
    pub fn error(status: u16, header: &str, message: &str) -> Reply {
        let body = json!({ "type": "error", "error": { "type": "some_error", "message": message } });
        Reply::Raw(status, header.into(), body.to_string())
    }
}

impl Request {
    /// The system's part and the user's, as `cairn context` prints them.
    pub fn prompt(&self) -> String {
        let messages = self.body["messages"].as_array().unwrap().iter().map(|message| &message["content"]);
        let parts = self.body.get("system").into_iter().chain(messages).map(|part| part.as_str().unwrap());
        parts.collect::<Vec<_>>().join("\n")
    }

    /// The lines of JSON in the prompt.
    pub fn feedback(&self) -> Vec<Value> {
        self.prompt().lines().filter_map(|line| serde_json::from_str(line).ok()).collect()
    }
}

impl Server {
    /// The last reply is given again and again.
    pub fn scripted(api: &'static str, replies: Vec<Reply>) -> Server {
        Server::start(api, move |number, _| replies[number.min(replies.len() - 1)].clone())
    }

    /// `script` gets each request with its number from 0.
    pub fn start(api: &'static str, script: impl Fn(usize, &Request) -> Reply + Send + 'static) -> Server {
        Server::listen(api, None, script)
    }

    /// With `tls`, it speaks HTTPS.
    pub fn listen(
        api: &'static str,
        tls: Option<Arc<ServerConfig>>,
        script: impl Fn(usize, &Request) -> Reply + Send + 'static,
    ) -> Server {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = listener.local_addr().unwrap();
        let url = format!("{}://{address}/v1", if tls.is_some() { "https" } else { "http" });
        let (requests, is_stopped) = (Arc::new(Mutex::new(Vec::new())), Arc::new(AtomicBool::new(false)));
        let (seen, stop) = (requests.clone(), is_stopped.clone());
        let thread = std::thread::spawn(move || {
            let mut kept = Vec::new();
            for stream in listener.incoming().flatten().take_while(|_| !stop.load(Ordering::SeqCst)) {
                let mut stream: Box<dyn Stream> = match tls.clone() {
                    Some(tls) => Box::new(StreamOwned::new(ServerConnection::new(tls).unwrap(), stream)),
                    None => Box::new(stream),
                };
                let Some(request) = read(&mut stream) else { continue };
                let number = seen.lock().unwrap().len();
                seen.lock().unwrap().push(request.clone());
                let (status, header, body) = match script(number, &request) {
                    Reply::Says(text) => (200, String::new(), message(api, &text, ["stop", "end_turn"])),
                    Reply::CutOff(text) => {
                        (200, String::new(), message(api, &text, ["length", "max_tokens"]))
                    }
                    Reply::Refuses => {
                        (200, String::new(), message(api, "I cannot help.", ["stop", "refusal"]))
                    }
                    Reply::Raw(status, header, body) => (status, header, body),
                    Reply::Silent => {
                        kept.push(stream);
                        continue;
                    }
                    Reply::HangsUp => continue,
                };
                let head = format!("HTTP/1.1 {status} Scripted\r\n{header}Content-Length: {}", body.len());
                write!(stream, "{head}\r\nConnection: close\r\n\r\n{body}").ok();
            }
        });
        Server { api, url, address, requests, is_stopped, thread: Some(thread) }
    }

    pub fn requests(&self) -> Vec<Request> {
        self.requests.lock().unwrap().clone()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        self.is_stopped.store(true, Ordering::SeqCst);
        let thread = self.thread.take().unwrap();
        if !thread.is_finished() {
            TcpStream::connect(self.address).ok();
        }
        assert!(thread.join().is_ok() || std::thread::panicking(), "the script failed");
    }
}

fn read(stream: impl Read) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|it| !it.is_empty()).collect();
    let fields = lines.iter().filter_map(|line| line.split_once(": "));
    let headers: BTreeMap<_, String> =
        fields.map(|(name, value)| (name.to_lowercase(), value.into())).collect();
    let mut body = vec![0; headers.get("content-length").map_or(0, |length| length.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let path = lines.first()?.split(' ').nth(1)?.into();
    Some(Request { path, headers, body: serde_json::from_slice(&body).unwrap_or_default() })
}

/// `endings` has each API's word for why the reply ends.
fn message(api: &str, text: &str, endings: [&str; 2]) -> String {
    let field = if endings[1] == "refusal" { "refusal" } else { "content" };
    let body = match api {
        "openai" => json!({
            "object": "chat.completion",
            "model": "scripted-1",
            "choices": [{ "index": 0, "finish_reason": endings[0], "message": { "role": "assistant", field: text } }],
            "usage": { "prompt_tokens": 1500, "completion_tokens": 100 },
        }),
        _ => json!({
            "type": "message",
            "model": "scripted-1",
            "content": [{ "type": "thinking", "thinking": "{\"candidates\": []}" }, { "type": "text", "text": text }],
            "stop_reason": endings[1],
            "usage": { "input_tokens": 1000, "cache_read_input_tokens": 500, "output_tokens": 100 },
        }),
    };
    body.to_string()
}
