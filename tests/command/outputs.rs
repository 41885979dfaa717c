//! Standard output, and the two kinds of output directory.

use std::{fs, os::unix::fs::PermissionsExt};

use crate::project::Project;

const ADD: &str = "--output-files";
const EMPTY: &str = "--dangerous-emptied-output-directory";

fn project() -> Project {
    Project::new(&[("in/a.yml", "a: 1\n"), ("in/sub/b.yml", "b: 2\n"), ("out/old.txt", "old")])
}

#[test]
fn files_are_added_and_listed() {
    let project = project();
    assert_eq!(
        project.output("ytt -f in --output-files ./x/../out/"),
        "creating: out/a.yml\ncreating: out/sub/b.yml\n"
    );
    assert_eq!(project.listing("out"), "a.yml old.txt sub sub/b.yml");
    project.output("ytt -f in --output-files out -o json");
    assert_eq!(project.listing("out"), "a.yml old.txt sub sub/b.yml");
    assert_eq!(project.read("out/sub/b.yml"), r#"{"b":2}"#);
}

#[test]
fn an_emptied_directory_keeps_only_the_output() {
    let project = project();
    project.write("kept/file", "kept");
    project.output("mkdir -p out/a.yml/deep; ln -s ../kept out/sub; ln -s ../in/a.yml out/link");
    project.output(&format!("ytt -f in {EMPTY} out"));
    assert_eq!(project.listing("out"), "a.yml sub sub/b.yml");
    assert_eq!((project.listing("kept"), project.read("in/a.yml")), ("file".into(), "a: 1\n".into()));
}

#[test]
fn files_are_private_and_executable_only_like_their_source() {
    let project = project();
    project.output("echo run > in/run.txt; chmod +x in/run.txt; ytt -f in --output-files new");
    let mode = |name| fs::metadata(project.path(name)).unwrap().permissions().mode() & 0o777;
    assert_eq!(["new", "new/a.yml", "new/run.txt"].map(mode), [0o700, 0o600, 0o700]);
}

#[test]
fn a_file_is_replaced_rather_than_rewritten() {
    let project = project();
    project.output("ln out/old.txt out/a.yml; ytt -f in --output-files out");
    assert_eq!([project.read("out/a.yml"), project.read("out/old.txt")], ["a: 1\n", "old"]);
}

#[test]
fn no_spelling_overwrites_an_input() {
    let project = project();
    project.write("values/a.yml", "k: 1\n");
    project.output("ln -s in alias; mkdir hard; ln in/a.yml hard/a.yml");
    for directory in ["in", "./in/", "in/sub/..", "absent/../in", "$PWD/in", "alias", "hard"] {
        project.refuses(&format!("ytt -f in {ADD} {directory}"), "overwrite the input");
    }
    for values in ["--data-values-file values", "--data-value-file k=values/a.yml"] {
        project.refuses(&format!("ytt -f in {values} {ADD} values"), "overwrite the input");
        project.refuses(&format!("ytt -f in {values} {EMPTY} values"), "delete the input");
    }
    #[cfg(target_os = "linux")]
    project.refuses(&format!("ytt -f a.yml=- {ADD} in < in/a.yml"), "overwrite the input");
}

#[test]
fn no_spelling_deletes_an_input_or_the_working_directory() {
    let project = project();
    project.output("ln -s in alias; ln -s ../in out/way; ln -s out shortcut; mkdir -p deep/er");
    for arguments in
        ["-f in @ in", "-f in @ in/sub", "-f alias/a.yml @ in", "-f in @ alias/sub", "-f out/way/a.yml @ out"]
    {
        project.refuses(&format!("ytt {}", arguments.replace('@', EMPTY)), "delete the input");
    }
    for directory in [".", "./", "..", "../er", "$PWD", "absent/.."] {
        project.refuses(&format!("cd deep/er; ytt -f ../../in {EMPTY} {directory}"), "delete the working directory");
    }
    for directory in ["shortcut", "shortcut/"] {
        project.refuses(&format!("ytt -f in {EMPTY} {directory}"), "symbolic link");
    }
}

#[test]
fn output_stays_in_its_directory() {
    let project = project();
    for flag in [ADD, EMPTY] {
        project.refuses(&format!("ytt -f in --file-mark sub/b.yml:path=x/../../b.yml {flag} out"), "outside");
    }
    assert_eq!(project.output("ytt -f /x/../c.yml=in/a.yml --output-files out"), "creating: out/c.yml\n");
    project.write("elsewhere/a.yml", "kept");
    for (link, cause) in [
        ("../elsewhere out/sub", "leads out"),
        ("../elsewhere/a.yml out/a.yml", "leads out"),
        ("../new out/a.yml", "broken"),
    ] {
        project.output(&format!("rm -f out/sub out/a.yml; ln -s {link}"));
        project.refuses("ytt -f in --output-files out", cause);
    }
}

#[test]
fn outputs_cannot_collide() {
    let project = project();
    for flag in [ADD, EMPTY] {
        project.refuses(&format!("ytt -f in/a.yml -f ./a.yml=in/sub/b.yml {flag} out"), "two outputs");
        project.refuses(&format!("ytt -f in/a.yml -f a.yml/b.yml=in/sub/b.yml {flag} out"), "is another output");
        project.refuses(&format!("ytt -f in {flag} out/old.txt"), "not a directory");
    }
    project.output("ln -s . out/same; mkdir out/taken.yml");
    project.refuses("ytt -f in/a.yml -f same/a.yml=in/sub/b.yml --output-files out", "two outputs");
    project.refuses("ytt -f in/a.yml -f taken.yml=in/sub/b.yml --output-files out", "a directory is in its place");
    project.refuses("ytt -f in/a.yml -f old.txt/b.yml=in/sub/b.yml --output-files out", "Not a directory");
}

#[test]
fn a_failed_render_or_write_leaves_the_directory_as_it_was() {
    let project = project();
    project.write("out/a.yml", "old");
    project.write("fails.yml", "a: #@ 1 // 0\n");
    project.write("large.yml", "a: #@ 'x' * 100000\n");
    let too_long = "x".repeat(300);
    for destination in [ADD, EMPTY].iter().flat_map(|flag| [format!("{flag} out"), format!("{flag} new/out")]) {
        project.refuses(&format!("ytt -f in -f fails.yml {destination}"), "fails.yml:1");
        project.refuses(&format!("ytt -f in -f {too_long}.yml=large.yml {destination}"), "too long");
        // A limit on the size of files fails a write as a full disk does.
        project.refuses(&format!("trap '' XFSZ; ulimit -f 8; ytt -f in -f large.yml {destination}"), "cannot write");
    }
}

#[test]
fn a_closed_pipe_ends_quietly_and_a_write_error_fails() {
    let project = Project::new(&[("large.yml", "a: #@ 'x' * 2000000\n")]);
    assert_eq!(project.output("set -o pipefail; ytt -f large.yml | head -c 4"), "a: x");
    project.write("copy.yml", "");
    let run = project.run("trap '' XFSZ; ulimit -f 8; ytt -f large.yml > copy.yml");
    assert!(run.code == Some(1) && run.stderr.contains("cannot write to standard output"), "{run:#?}");
}

#[test]
fn text_output_gets_a_warning_on_standard_output_only() {
    let project = project();
    project.write("in/t.txt", "text");
    let run = project.run("ytt -f in");
    assert!(run.stdout == "a: 1\n---\nb: 2\n" && run.stderr.contains("t.txt"), "{run:#?}");
    project.refuses("ytt -f in --warnings-as-errors", "t.txt");
    project.output("ytt -f in --warnings-as-errors --output-files out");
}

#[test]
fn an_inspection_empties_no_directory() {
    let project = project();
    let run = project.run(&format!("ytt -f in --data-values-inspect {EMPTY} out"));
    assert!(run.code == Some(0) && run.stderr.contains("writes no files"), "{run:#?}");
    assert_eq!(project.listing("out"), "old.txt");
}

#[test]
fn a_signal_waits_for_the_files_to_be_written() {
    const FILES: usize = 2000;
    let project = Project::new(&[]);
    (0..FILES).for_each(|number| project.write(&format!("config/{number}.yml"), "a: 1"));
    let mut child = project.shell(&format!("exec ytt -f config {ADD} out > /dev/null")).spawn().unwrap();
    while !project.path("out").exists() && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    project.run(&format!("kill -INT {}", child.id()));
    assert!(matches!(child.wait().unwrap().code(), Some(0 | 130)));
    let written = project.tree("out");
    assert!(written.len() == FILES && written.keys().all(|name| name.ends_with(".yml")));
}
