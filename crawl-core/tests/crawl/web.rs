//! A small invented web. URLs are written without `http://`.

use std::collections::HashMap;

use linkweave_crawl_core::Url;
use linkweave_crawl_core::pages::{Failure, HeaderMap, Outcome, Response};

pub type Answer = Result<Response, Failure>;

/// What a server knows of a request.
pub struct RequestState {
    /// How often this URL was requested before.
    pub turn: usize,
    pub has_cookie: bool,
}

type Handler = Box<dyn Fn(&RequestState) -> Answer>;

#[derive(Default)]
pub struct Web {
    handlers: HashMap<Url, Handler>,
}

impl Web {
    pub fn with(self, address: &str, answer: Answer) -> Self {
        self.with_handler(address, move |_| answer.clone())
    }

    /// Gives the answers in turn, and then repeats the last one.
    pub fn with_turns(self, address: &str, answers: Vec<Answer>) -> Self {
        self.with_handler(address, move |state| answers[state.turn.min(answers.len() - 1)].clone())
    }

    pub fn with_handler(mut self, address: &str, handler: impl Fn(&RequestState) -> Answer + 'static) -> Self {
        self.handlers.insert(url(address), Box::new(handler));
        self
    }

    pub fn answer(&self, url: &Url, state: &RequestState) -> Answer {
        self.handlers
            .get(url)
            .map_or_else(|| status(404), |handler| handler(state))
    }
}

pub fn url(address: &str) -> Url {
    Url::parse(&format!("http://{address}")).unwrap()
}

pub fn short(url: &str) -> &str {
    url.trim_start_matches("http://")
}

pub fn reply(status: u16, headers: &[(&'static str, &str)], body: &str) -> Answer {
    let mut map = HeaderMap::new();
    for (name, value) in headers {
        map.append(*name, value.parse().unwrap());
    }
    let mut response = Response::from_head(status, map);
    response.body = body.into();
    response.complete = true;
    Ok(response)
}

pub fn status(status: u16) -> Answer {
    reply(status, &[], "")
}

pub fn text(body: &str) -> Answer {
    reply(200, &[], body)
}

pub fn page(links: &[impl AsRef<str>]) -> Answer {
    let links: String = links
        .iter()
        .map(|link| format!("<a href='{}'>link</a>", link.as_ref()))
        .collect();
    text(&format!("<p>Some words.{links}"))
}

pub fn leaf() -> Answer {
    text("<p>Some words.")
}

pub fn redirect(target: &str) -> Answer {
    reply(302, &[("location", target)], "")
}

pub fn redirect_with_cookie(target: &str) -> Answer {
    reply(302, &[("location", target), ("set-cookie", "seen=1")], "")
}

pub fn no_answer(outcome: Outcome) -> Answer {
    Err(Failure::new(outcome, "no answer").momentary())
}

pub fn cut_short(answer: Answer) -> Answer {
    let mut response = answer?;
    response.complete = false;
    response.fault = no_answer(Outcome::Unreachable).err();
    Ok(response)
}
