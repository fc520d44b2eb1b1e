//! What responses mean: their types, their refreshes, and pages that may be cut short.

use linkweave_pages::{Capture, Cause, Failure, HeaderMap, Outcome, Persistence, Response, Url};

const PAGE: &str = "<html><title>Dams</title><p>Read <a href=/next>on</a>.";

fn response(status: u16, head: &str, body: &str) -> Response {
    let mut headers = HeaderMap::new();
    for (name, value) in head.lines().filter_map(|line| line.split_once(':')) {
        headers.append(name.parse::<http::HeaderName>().unwrap(), value.trim().parse().unwrap());
    }
    Response::from_head(status, headers).with_body(body)
}

fn cut(mut response: Response, outcome: Outcome) -> Response {
    response.complete = false;
    response.fault = Some(Failure::new(outcome, "it broke off").momentary());
    response
}

fn url() -> Url {
    Url::parse("http://a.example/x").unwrap()
}

fn capture(response: &Response) -> Capture {
    Capture::from_response(&url(), response)
}

fn redirect(status: u16, head: &str, body: &str) -> Option<String> {
    capture(&response(status, head, body))
        .redirect()
        .map(|target| target.as_str().replace("http://a.example", ""))
}

#[test]
fn each_failure_has_a_cause_an_outcome_and_a_persistence() {
    use Outcome::{Blocked, Empty, HttpError, Wall};
    use Persistence::{Lasting, Momentary, Transient};

    #[rustfmt::skip]
    let cases = [
        (401, "", "", Cause::Status(401), Blocked, Lasting),
        (403, "", "", Cause::Status(403), Blocked, Lasting),
        (403, "", "Solve the CAPTCHA", Cause::BotCheck, Blocked, Transient),
        (404, "", "", Cause::Status(404), HttpError, Lasting),
        (407, "", "", Cause::Status(407), HttpError, Transient),
        (429, "", "", Cause::Status(429), Blocked, Momentary),
        (503, "", "", Cause::Status(503), HttpError, Momentary),
        (200, "cf-mitigated: challenge", PAGE, Cause::BotCheck, Blocked, Transient),
        (200, "", "", Cause::EmptyBody, Empty, Transient),
        (200, "", "<input type=password>", Cause::Wall { at: None }, Wall, Lasting),
        (302, "", "", Cause::UnreadableRedirect, HttpError, Lasting),
        (302, "location: mailto:a@a.example", "", Cause::RedirectOffTheWeb, HttpError, Lasting),
    ];
    for (status, head, body, cause, outcome, persistence) in cases {
        let read = capture(&response(status, head, body));
        let failure = read.failure().unwrap();
        assert_eq!(failure.cause, cause);
        assert_eq!(
            (failure.outcome, failure.persistence),
            (outcome, persistence),
            "{cause}"
        );
        assert!(failure.message.starts_with(&cause.to_string()), "{failure}");
    }
}

#[test]
fn content_types_are_read_as_a_browser_reads_them() {
    let cases = [
        ("text/html charset=utf-8", Some("text/html")),
        ("TEXT/HTML;;", Some("text/html")),
        ("text/html(comment)", Some("text/html")),
        ("\"text/html; charset=utf-8\"", Some("text/html")),
        ("text/html,charset=utf-8", Some("text/html")),
        ("text/plain, text/html", Some("text/html")),
        ("text/html, */*", Some("text/html")),
        ("text/html; x=\"a, text/plain\"", Some("text/html")),
        ("text/plain\ncontent-type: text/html", Some("text/html")),
        ("text/html\ncontent-type: text/plain", Some("text/plain")),
        ("application/pdf", Some("application/pdf")),
        ("unknown/unknown", None),
        ("application/unknown", None),
        ("*/*", None),
        ("html", None),
        ("; charset=utf-8", None),
        ("", None),
    ];
    for (written, kind) in cases {
        let head = format!("content-type: {written}");
        let read = capture(&response(200, &head, PAGE));
        assert_eq!(read.media_type.as_deref(), kind, "{written}");
        assert_eq!(
            read.document().is_some(),
            kind.is_none_or(|kind| kind == "text/html"),
            "{written}"
        );
        assert_eq!(
            capture(&response(200, &head, "%PDF-1.4")).document().is_some(),
            kind == Some("text/html")
        );
    }
}

#[test]
fn the_encoding_is_found_in_any_header_or_in_a_late_meta() {
    let late = format!("<!--{}--><META charset=koi8-r>", " ".repeat(3000));
    for (head, start) in [
        ("content-type: text/html charset=koi8-r", ""),
        ("content-type: text/html; charset=koi8-r\ncontent-type: text/html", ""),
        ("content-type: text/html", &late),
    ] {
        let mut response = response(200, head, start);
        response.body.extend(b"<title>\xc4\xc1</title>");
        assert_eq!(
            capture(&response).document().unwrap().title.as_deref(),
            Some("да"),
            "{head}"
        );
    }
}

#[test]
fn refreshes_are_parsed_by_the_standard() {
    let cases = [
        ("0;\turl=/to", Some("/to")),
        ("0\n;\nURL\n=\n/to", Some("/to")),
        (" 0 , url = '/to' more", Some("/to")),
        ("0;url=&quot;/to", Some("/to")),
        ("0 /to", Some("/to")),
        ("3;/to", Some("/to")),
        (".5;url=/to", Some("/to")),
        ("0.1.2;url=/to", Some("/to")),
        ("0;url=/it's", Some("/it's")),
        ("0;urls", Some("/urls")),
        ("0", None),
        ("0;url=", None),
        ("0;url=/x#top", None),
        ("0x;url=/to", None),
        ("-1;url=/to", None),
        ("url=/to", None),
        ("99999999999999999999;url=/to", None),
        ("0;url=javascript:go()", None),
    ];
    for (content, target) in cases {
        let meta = format!("<meta http-equiv=Refresh content=\"{content}\">");
        assert_eq!(redirect(200, "", &meta).as_deref(), target, "{content}");
        if !content.contains(['\n', '&']) {
            assert_eq!(
                redirect(200, &format!("refresh: {content}"), PAGE).as_deref(),
                target,
                "{content}"
            );
        }
    }
}

#[test]
fn the_soonest_refresh_counts() {
    let meta = |content: &str| format!("<meta http-equiv=refresh content='{content}'>");
    let now = meta("0;url=/to");
    assert!(redirect(200, "", &(meta("x") + &meta("300") + &now)).is_some());
    assert!(redirect(200, "refresh: 900", &now).is_some());
    assert!(redirect(200, "refresh: 0;url=/to\ncontent-type: text/plain", "Moved").is_some());
    assert!(redirect(302, "location:", &now).is_some());
    assert!(redirect(200, "refresh: 0;url=/to\ncontent-type: application/zip", "").is_none());
    assert!(redirect(200, "", &format!("<template>{now}</template>")).is_none());
}

#[test]
fn a_noscript_refresh_counts_only_where_the_script_agrees() {
    let story = "<p>The council voted to take down the old dam in the spring, after years of debate.";
    let target = "http://b.example/s?a=1&b=2";
    let cases = [
        (r#"location.replace("http://b.example/s?a=1&b=2")"#, target, "", true),
        (
            r#"window.opener = null; location.replace("http:\/\/b.example\/s?a=1\u0026b=2")"#,
            target,
            "",
            true,
        ),
        (
            "var to = '//b.example/s?a=1&b=2'; window.location.href = to",
            target,
            "Redirecting",
            true,
        ),
        ("location = 'http://b.example/s?a=1&b=2'", target, story, false),
        ("location = 'http://b.example/other'", target, "", false),
        ("track('http://b.example/s?a=1&b=2')", target, "", false),
        ("start(location.hash)", "/please-enable-javascript", "", false),
        ("if (!window.fetch) location = '/no-js'", "/no-js", "", false),
    ];
    for (script, target, text, is_redirect) in cases {
        let html = format!(
            "<noscript><meta http-equiv=refresh content='0;URL={target}'></noscript><script>{script}</script>{text}"
        );
        assert_eq!(
            redirect(200, "", &html).as_deref(),
            is_redirect.then_some(target),
            "{script}"
        );
    }
}

#[test]
fn a_page_that_broke_off_is_kept_if_it_has_anything() {
    let html = "content-type: text/html";
    let cases = [
        (html, PAGE, Outcome::Page),
        ("", PAGE, Outcome::Page),
        (
            html,
            "<meta http-equiv=refresh content='0;url=/to'><p>Mov",
            Outcome::Redirect,
        ),
        (html, "<meta http-equiv=refresh content='0;url=/t", Outcome::Unreachable),
        (html, "<p>half", Outcome::Unreachable),
        (
            html,
            "<a href=/>Home</a><form><input type=password>",
            Outcome::Unreachable,
        ),
        (html, "", Outcome::Unreachable),
        ("", " ", Outcome::Unreachable),
        ("", "%PDF-1.4", Outcome::Unreachable),
        ("content-type: application/pdf", "%PDF-1.4", Outcome::File),
    ];
    for (head, body, outcome) in cases {
        let read = capture(&cut(response(200, head, body), Outcome::Unreachable));
        assert_eq!(
            (read.outcome(), read.is_partial),
            (outcome, outcome == Outcome::Page),
            "{body}"
        );
        assert_eq!(
            read.is_transient(),
            matches!(outcome, Outcome::Page | Outcome::Unreachable),
            "{body}"
        );
    }
    assert_eq!(
        capture(&cut(response(404, html, PAGE), Outcome::Timeout)).outcome(),
        Outcome::HttpError
    );
}

#[cfg(feature = "warc")]
#[test]
fn warc_records_mark_truncation_and_read_back_the_same() {
    let unread = |head, body| {
        let mut response = response(200, head, body);
        response.complete = false;
        response
    };
    let html = "content-type: text/html\ncontent-length: 999\ntransfer-encoding: chunked";
    let cases = [
        (response(200, html, PAGE), None),
        (cut(response(200, html, PAGE), Outcome::Unreachable), Some("disconnect")),
        (cut(response(200, html, PAGE), Outcome::Timeout), Some("time")),
        (cut(response(200, html, PAGE), Outcome::HttpError), Some("unspecified")),
        (unread(html, PAGE), Some("length")),
        (
            unread("content-type: application/pdf\ncontent-length: 999", ""),
            Some("length"),
        ),
        (unread("content-type: application/pdf", ""), Some("length")),
    ];
    for (sent, reason) in cases {
        let mut warc = linkweave_pages::Warc::new(Vec::new()).unwrap();
        warc.get_mut().clear();
        warc.add(&url(), &sent).unwrap();
        let record = String::from_utf8(warc.into_inner()).unwrap();
        let [fields, head, body, ""] = record.split("\r\n\r\n").collect::<Vec<_>>()[..] else {
            panic!("{record}")
        };
        assert_eq!(
            fields.lines().find_map(|line| line.strip_prefix("WARC-Truncated: ")),
            reason
        );

        let mut stored = response(200, head, body);
        stored.complete = reason.is_none();
        stored.fault.clone_from(&sent.fault);
        stored.finish_decoding(1 << 20).unwrap();
        assert_eq!(stored.body, sent.body);
        assert_eq!(capture(&stored).outcome(), capture(&sent).outcome(), "{record}");
        assert_eq!(capture(&stored).is_partial, capture(&sent).is_partial);
    }
}
