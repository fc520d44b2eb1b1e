//! Two tiny sites on loopback, so that the example runs offline. The sites that they cite are never requested.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};

/// Starts the server, and returns the home page of each site.
pub fn serve() -> io::Result<Vec<String>> {
    let listener = TcpListener::bind("127.0.0.1:0")?;
    let address = listener.local_addr()?;
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // A client that hangs up must not stop the server.
            let _ = answer(&stream);
        }
    });
    Ok(vec![
        format!("http://{address}/river/"),
        format!("http://{address}/growers/"),
    ])
}

fn page(path: &str) -> Option<&'static str> {
    match path {
        "/river/" => Some("<p>The dam must go. Read <a href='news'>our news</a>."),
        "/river/news" => {
            Some("<p><a href='https://ledger.example/dam'>The Ledger</a> quotes <a href='/growers/'>them</a>.")
        }
        "/growers/" => {
            Some("<p>See <a href='https://ledger.example/'>the news</a> and <a href='https://shop.example/'>pears</a>.")
        }
        _ => None,
    }
}

fn answer(mut stream: &TcpStream) -> io::Result<()> {
    let mut lines = BufReader::new(stream).lines();
    let request_line = lines.next().transpose()?.unwrap_or_default();
    for header in lines {
        if header?.is_empty() {
            break;
        }
    }

    let path = request_line.split(' ').nth(1).unwrap_or_default();
    let (status, body) = match page(path) {
        Some(html) => ("200 OK", html),
        None => ("404 Not Found", "No such page."),
    };
    let length = body.len();
    write!(
        stream,
        "HTTP/1.1 {status}\r\nContent-Type: text/html\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}"
    )
}
