//! The HTTP server on a loopback port. It serves the page's static files and `POST /call`.

use super::api::ApiResponse;
use super::{Studio, catch_panic};
use crate::diagnostic::{Diagnostic, ErrorKind, Result};
use include_dir::{Dir, include_dir};
use serde_json::json;
use std::io::{Chain, Cursor, Read};
use std::net::{Ipv4Addr, TcpListener, TcpStream};
#[cfg(unix)]
use std::os::fd::OwnedFd as Socket;
#[cfg(windows)]
use std::os::windows::io::OwnedSocket as Socket;
use std::sync::Arc;
use tiny_http::{Header, Method, Request, Response, Server};

static PAGE_FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/src/studio/page");

const DEFAULT_PORT: u16 = 7640;
const MAX_BODY_BYTES: u64 = 64 << 10;
const TEXT_CONTENT_TYPE: &str = "text/plain; charset=utf-8";
const LOOPBACK_HOST_NAMES: [&str; 2] = ["127.0.0.1", "localhost"];
const RESPONSE_HEADERS: [(&str, &str); 4] = [
    ("Content-Security-Policy", "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"),
    ("Cross-Origin-Resource-Policy", "same-origin"),
    ("X-Content-Type-Options", "nosniff"),
    ("Cache-Control", "no-store"),
];

type HttpResponse = Response<Chain<Cursor<Vec<u8>>, Cursor<Vec<u8>>>>;

/// Without a `port`, binds `DEFAULT_PORT`, so that an open page reconnects after a restart, or else any free port.
pub fn bind_listener(port: Option<u16>) -> Result<TcpListener> {
    let listener = match port {
        Some(port) => bind_port(port),
        None => bind_port(DEFAULT_PORT).or_else(|_| bind_port(0)),
    };
    listener.map_err(|error| {
        Diagnostic::new(format!("cannot listen on port {}: {error}", port.unwrap_or(DEFAULT_PORT)))
            .with_kind(ErrorKind::Io)
            .with_hint("select another port with --port; --port 0 selects a free one")
    })
}

fn bind_port(port: u16) -> std::io::Result<TcpListener> {
    // Accepted connections inherit `TCP_NODELAY`, which the standard library can set only on a stream. Without it, the
    // last segment of each response waits 40 ms for an acknowledgement.
    let socket = TcpStream::from(Socket::from(TcpListener::bind((Ipv4Addr::LOCALHOST, port))?));
    socket.set_nodelay(true)?;
    Ok(TcpListener::from(Socket::from(socket)))
}

impl Studio {
    pub(super) fn start_server(self: &Arc<Self>, listener: TcpListener) -> Result<()> {
        let server = Server::from_listener(listener, None)
            .map_err(|error| Diagnostic::new(format!("cannot start the server: {error}")).with_kind(ErrorKind::Io))?;
        self.spawn_thread(move |studio| {
            for mut request in server.incoming_requests() {
                // If the thread cannot start, the client gets an error. If the response fails, it has disconnected.
                let _ = studio.spawn_thread(move |studio| {
                    let response = studio.handle_request(&mut request);
                    let _ = request.respond(response);
                });
            }
        })
    }

    fn handle_request(&self, request: &mut Request) -> HttpResponse {
        let path = request.url().split('?').next().unwrap_or_default().to_owned();
        if !is_same_origin(request, &path) {
            return build_text_response(403, "the studio accepts only same-origin requests to localhost");
        }
        match (request.method(), path.as_str()) {
            (Method::Post, "/call") => self.handle_call(request),
            (Method::Get | Method::Head, "/") => serve_static_file("/index.html"),
            (Method::Get | Method::Head, _) => serve_static_file(&path),
            _ => build_text_response(405, "the method must be GET or HEAD, or POST for /call"),
        }
    }

    /// The response body is one line of JSON, followed by `ApiResponse::bytes`.
    fn handle_call(&self, request: &mut Request) -> HttpResponse {
        // A form on another site cannot send this content type.
        if !get_header(request, "Content-Type").is_some_and(|value| value.starts_with("application/json")) {
            return build_text_response(415, "Content-Type must be application/json");
        }
        let call = serde_json::from_reader(request.as_reader().take(MAX_BODY_BYTES)).map_err(|error| {
            Diagnostic::new(format!("the request body is not a valid call of at most {MAX_BODY_BYTES} bytes: {error}"))
        });
        let (status, response) = match call.and_then(|call| catch_panic(|| self.dispatch_call(call))) {
            Ok(response) => (200, response),
            Err(error) => (422, ApiResponse::from(json!(error))),
        };
        build_response(status, "application/octet-stream", format!("{}\n", response.json).into(), response.bytes)
    }
}

fn get_header<'a>(request: &'a Request, name: &'static str) -> Option<&'a str> {
    request.headers().iter().find(|header| header.field.equiv(name)).map(|header| header.value.as_str())
}

/// Returns whether `request` is from the studio's page, or navigates to it. Another site can make a browser send
/// requests to this port, also with a host name of that site that resolves to loopback (DNS rebinding).
fn is_same_origin(request: &Request, path: &str) -> bool {
    let Some(host) = get_header(request, "Host") else { return false };
    // Any port is accepted, because a tunnel may forward another one.
    let host_name =
        host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
    let is_navigation = path == "/" && get_header(request, "Sec-Fetch-Dest") == Some("document");
    let is_allowed_site = |site: &str| is_navigation || ["same-origin", "none"].contains(&site);
    LOOPBACK_HOST_NAMES.iter().any(|name| host_name.eq_ignore_ascii_case(name))
        && get_header(request, "Origin").is_none_or(|origin| origin.strip_prefix("http://") == Some(host))
        && get_header(request, "Sec-Fetch-Site").is_none_or(is_allowed_site)
}

fn serve_static_file(path: &str) -> HttpResponse {
    let Some(file) = path.strip_prefix('/').and_then(|name| PAGE_FILES.get_file(name)) else {
        return build_text_response(404, "not found");
    };
    let content_type = match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => TEXT_CONTENT_TYPE,
    };
    build_response(200, content_type, file.contents().to_vec(), Vec::new())
}

fn build_text_response(status: u16, text: &str) -> HttpResponse {
    build_response(status, TEXT_CONTENT_TYPE, text.into(), Vec::new())
}

/// The body is `head` followed by `tail`, which is not copied.
fn build_response(status: u16, content_type: &str, head: Vec<u8>, tail: Vec<u8>) -> HttpResponse {
    let headers = RESPONSE_HEADERS.into_iter().chain([("Content-Type", content_type)]);
    let length = head.len() + tail.len();
    let body = Cursor::new(head).chain(Cursor::new(tail));
    let response = Response::empty(status).with_data(body, Some(length)).with_chunked_threshold(usize::MAX);
    headers.filter_map(|(name, value)| Header::from_bytes(name, value).ok()).fold(response, Response::with_header)
}
