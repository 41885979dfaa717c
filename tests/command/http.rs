//! Inputs from a server that each test starts on the loopback interface.

use std::{
    io::{BufRead, BufReader, Write},
    net::TcpListener,
    thread,
};

use crate::project::Project;

/// Returns its host and port.
fn serve() -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap().to_string();
    thread::spawn(move || {
        for mut stream in listener.incoming().map(Result::unwrap) {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let (status, length, body) = match head[0].split([' ', '?']).nth(1).unwrap() {
                "/app/a.yml" => ("200 OK", 5, "a: 1\n"),
                "/moved.yml" => ("302 Found\r\nLocation: /app/a.yml", 0, ""),
                "/cut.yml" => ("200 OK", 50, "a: 1\n"),
                "/huge.yml" => ("200 OK", 1u64 << 40, ""),
                _ => ("404 Not Found", 0, ""),
            };
            _ = write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n{body}");
        }
    });
    address
}

#[test]
fn a_url_can_stand_for_any_file() {
    let (project, server) = (Project::new(&[]), serve());
    let url = format!("'http://{server}/app/a.yml?ref=main'");
    assert_eq!(project.output(&format!("ytt -f {url} -f http://{server}/moved.yml")), "a: 1\n---\na: 1\n");
    assert_eq!(project.output(&format!("ytt -f {url} -f b.yml={url} --files-inspect")), "- a.yml\n- b.yml\n");
    let values = format!("ytt --data-values-file {url} --data-value-file b={url} --data-values-inspect");
    assert_eq!(project.output(&values), "a: 1\nb: |\n  a: 1\n");
}

#[test]
fn a_failed_download_is_an_error_that_hides_credentials() {
    let (project, server) = (Project::new(&[]), serve());
    for (name, cause) in
        [("absent.yml", "404"), ("cut.yml", "cut.yml"), ("huge.yml", "larger than"), ("a b.yml", "not valid")]
    {
        for flag in ["-f", "--data-values-file"] {
            let stderr = project.refuses(&format!("ytt {flag} 'http://me:SECRET@{server}/{name}?token=SECRET'"), cause);
            assert!(!stderr.contains("SECRET"), "{stderr}");
        }
    }
}
