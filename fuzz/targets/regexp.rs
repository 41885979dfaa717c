//! Any pattern, replacement and subject, one on each line: `match` and `replace` agree on what matches.

#![no_main]

use std::sync::LazyLock;

use ytt_engine::{File, Key, Kind, Options, Program, Request, Values};

const TEMPLATE: &str = r#"
#@ load("@ytt:data", "data")
#@ load("@ytt:regexp", "regexp")
#@ pattern, subject = data.values.pattern, data.values.subject
#@ found = []
#@ same = regexp.replace(pattern, subject, lambda match: found.append(match) or match)
#@ regexp.replace(pattern, subject, data.values.replacement)
#@ if same != subject or regexp.replace(pattern, subject, "${0}") != subject:
#@   fail("replacing each match with itself changed the subject")
#@ elif regexp.match(pattern, subject) != bool(found):
#@   fail("match and replace disagree")
#@ end
"#;

static PROGRAM: LazyLock<Program> =
    LazyLock::new(|| Program::compile(vec![File::new("regexp.yml", TEMPLATE)], &Options::default()).unwrap());

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut lines = bytes.splitn(3, |&byte| byte == b'\n');
    let mut request = Request::default();
    request.limits.max_steps = 100_000;
    for name in ["pattern", "replacement", "subject"] {
        request.values.push(Values::text(Key::parse(name), lines.next().unwrap_or_default()));
    }
    let diagnostics = PROGRAM.render(&request).diagnostics;
    assert!(diagnostics.iter().all(|diagnostic| diagnostic.kind != Kind::Assertion), "{diagnostics}");
});
