//! Serves the marking page on this machine, to the one who has its address.

use std::net::{Ipv4Addr, TcpListener};
use std::sync::{Arc, Mutex};
use std::thread;

use anyhow::{Context, Result, anyhow};
use axum::extract::{DefaultBodyLimit, Query, Request, State};
use axum::http::header::{self, HeaderName};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

use super::desk::{Desk, ItemChange, Outcome, StudentChange};
use super::views;
use crate::base::sync::lock;
use crate::base::units::MIB;
use crate::class::sent::Sent;

const LARGEST_REQUEST: usize = 64 * MIB as usize;

const SCRIPT: &str = "text/javascript; charset=utf-8";
const STYLE: &str = "text/css; charset=utf-8";
/// The page's files, each with its address and type.
const PAGE: [(&str, &str, &str); 13] = [
    ("", "text/html; charset=utf-8", include_str!("page/index.html")),
    ("base.css", STYLE, include_str!("../report/html/base.css")),
    ("page.css", STYLE, include_str!("page/page.css")),
    ("code.js", SCRIPT, include_str!("page/code.js")),
    ("comments.js", SCRIPT, include_str!("page/comments.js")),
    ("dom.js", SCRIPT, include_str!("page/dom.js")),
    ("list.js", SCRIPT, include_str!("page/list.js")),
    ("main.js", SCRIPT, include_str!("page/main.js")),
    ("overviews.js", SCRIPT, include_str!("page/overviews.js")),
    ("results.js", SCRIPT, include_str!("page/results.js")),
    ("rubric.js", SCRIPT, include_str!("page/rubric.js")),
    ("saving.js", SCRIPT, include_str!("page/saving.js")),
    ("state.js", SCRIPT, include_str!("page/state.js")),
];

/// Even if a student's text were taken for markup, it could run nothing and reach nowhere.
const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src data:; \
    connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";
const HEADERS: [(HeaderName, &str); 4] = [
    (header::CONTENT_SECURITY_POLICY, POLICY),
    (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
    (header::REFERRER_POLICY, "same-origin"),
    (header::CACHE_CONTROL, "no-store"),
];

type Shared = Arc<Mutex<Desk>>;

/// What a request must show.
#[derive(Clone)]
struct Gate {
    port: u16,
    secret: String,
}

pub struct Server {
    pub address: String,
    pub desk: Shared,
}

impl Server {
    /// Serves on a thread of its own until the process ends. Port 0 is any that is free.
    pub fn start(desk: Desk, port: u16) -> Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).map_err(|error| {
            anyhow!("cannot listen on port {port}: {error}; give another --port")
        })?;
        listener.set_nonblocking(true)?;
        let mut random = [0; 16];
        getrandom::fill(&mut random).map_err(|error| anyhow!("cannot make a secret: {error}"))?;
        let secret = format!("{:032x}", u128::from_le_bytes(random));
        let gate = Gate { port: listener.local_addr()?.port(), secret };
        let address = format!("http://127.0.0.1:{}/{}/", gate.port, gate.secret);

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let listener = runtime.block_on(async { tokio::net::TcpListener::from_std(listener) })?;
        let desk = Arc::new(Mutex::new(desk));
        let routes = routes(gate, Arc::clone(&desk));
        thread::Builder::new()
            .spawn(move || runtime.block_on(async { axum::serve(listener, routes).await }))?;
        Ok(Self { address, desk })
    }
}

fn routes(gate: Gate, desk: Shared) -> Router {
    let at = |name: &str| format!("/{}/{name}", gate.secret);
    let to_page = Redirect::temporary(&at(""));
    let mut routes = Router::new()
        .route(&format!("/{}", gate.secret), get(|| async { to_page }))
        .route(&at("class"), get(class))
        .route(&at("news"), get(news))
        .route(&at("student"), get(student))
        .route(&at("file"), get(file))
        .route(&at("download"), get(download))
        .route(&at("pair"), get(pair))
        .route(&at("search"), get(search))
        .route(&at("marks"), post(save_marks))
        .route(&at("item"), post(save_item));
    for (name, kind, text) in PAGE {
        let serve = move || async move { ([(header::CONTENT_TYPE, kind)], text) };
        routes = routes.route(&at(name), get(serve));
    }
    let routes = routes.layer(DefaultBodyLimit::max(LARGEST_REQUEST)).with_state(desk);
    // The gate stands before the routing, whose time would tell how much of a secret is right.
    Router::new().fallback_service(routes).layer(middleware::from_fn_with_state(gate, guard))
}

impl Gate {
    /// Another site's page can reach this port, also under a name of its own that it has pointed
    /// here. `Origin` and `Host` give those away.
    fn admits(&self, request: &Request) -> bool {
        let all = |name| request.headers().get_all(name).into_iter();
        let is_here = |scheme: &str, value: &HeaderValue| {
            ["127.0.0.1", "localhost"]
                .iter()
                .any(|it| *value == format!("{scheme}{it}:{}", self.port))
        };
        let shown = request.uri().path().split('/').nth(1).unwrap_or_default();
        // These digests are compared in constant time.
        blake3::hash(shown.as_bytes()) == blake3::hash(self.secret.as_bytes())
            && all(header::HOST).map(|host| is_here("", host)).eq([true])
            && all(header::ORIGIN).all(|origin| is_here("http://", origin))
    }
}

async fn guard(State(gate): State<Gate>, request: Request, next: Next) -> Response {
    let mut response = match gate.admits(&request) {
        true => next.run(request).await,
        false => {
            (StatusCode::FORBIDDEN, "Open the address that `minos mark` printed.\n").into_response()
        }
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

/// Does `work` where it may wait for the disk. An error is answered with its message.
async fn answer<R: IntoResponse + Send + 'static>(
    work: impl FnOnce() -> Result<R> + Send + 'static,
) -> Response {
    match tokio::task::spawn_blocking(work).await.unwrap_or_else(|panic| Err(panic.into())) {
        Ok(answer) => answer.into_response(),
        Err(error) => (StatusCode::INTERNAL_SERVER_ERROR, format!("{error:#}")).into_response(),
    }
}

fn at_desk<R>(desk: &Shared, work: impl FnOnce(&mut Desk) -> Result<R>) -> Result<R> {
    let mut desk = lock(desk);
    desk.catch_up()?;
    work(&mut desk)
}

async fn view(
    desk: Shared,
    work: impl FnOnce(&mut Desk) -> Result<Value> + Send + 'static,
) -> Response {
    answer(move || at_desk(&desk, work).map(Json)).await
}

/// Every parameter that some address takes.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Asked {
    key: String,
    name: String,
    text: String,
    place: usize,
    edition: usize,
    seen: usize,
}

async fn class(State(desk): State<Shared>) -> Response {
    view(desk, |desk| Ok(views::class(desk))).await
}

async fn news(State(desk): State<Shared>, Query(asked): Query<Asked>) -> Response {
    view(desk, move |desk| Ok(views::news(desk, asked.edition, asked.seen))).await
}

async fn student(State(desk): State<Shared>, Query(asked): Query<Asked>) -> Response {
    let work = move |desk: &mut Desk| {
        let place = desk.place(&asked.key)?;
        desk.reread(place)?;
        views::student(desk, place)
    };
    view(desk, work).await
}

async fn pair(State(desk): State<Shared>, Query(asked): Query<Asked>) -> Response {
    view(desk, move |desk| views::pair(desk, asked.place)).await
}

async fn search(State(desk): State<Shared>, Query(asked): Query<Asked>) -> Response {
    view(desk, move |desk| Ok(views::search(desk, &asked.text))).await
}

/// The desk is left before the file is read and coloured, so that no mark waits for that.
fn read_file(desk: &Shared, asked: &Asked) -> Result<Vec<u8>> {
    let mut sent = at_desk(desk, |desk| {
        Ok(Sent::open(&desk.root, &desk.class.students[desk.place(&asked.key)?]))
    })?;
    sent.read(&asked.name)?.context("this student sent no such file")
}

async fn file(State(desk): State<Shared>, Query(asked): Query<Asked>) -> Response {
    answer(move || Ok(Json(views::blocks(&asked.name, &read_file(&desk, &asked)?)))).await
}

async fn download(State(desk): State<Shared>, Query(asked): Query<Asked>) -> Response {
    let as_file = [
        (header::CONTENT_TYPE, "application/octet-stream"),
        (header::CONTENT_DISPOSITION, "attachment"),
    ];
    answer(move || Ok((as_file, read_file(&desk, &asked)?))).await
}

fn status(outcome: &Outcome) -> StatusCode {
    if *outcome == Outcome::Saved { StatusCode::OK } else { StatusCode::CONFLICT }
}

/// Answers with the students' marks as they then are on the disk.
async fn save_marks(
    State(desk): State<Shared>,
    Json(changes): Json<Vec<StudentChange>>,
) -> Response {
    let save = move |desk: &mut Desk| {
        let outcome = desk.save_students(&changes)?;
        let places = changes.iter().filter_map(|change| desk.place(&change.key).ok());
        Ok((status(&outcome), Json(json!({"rows": views::rows(desk, places)}))))
    };
    answer(move || at_desk(&desk, save)).await
}

async fn save_item(State(desk): State<Shared>, Json(change): Json<ItemChange>) -> Response {
    let save = |desk: &mut Desk| Ok((status(&desk.save_item(change)?), Json(json!({"rows": []}))));
    answer(move || at_desk(&desk, save)).await
}
