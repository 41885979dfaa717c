//! Renders on a system that has little memory to give.
#![cfg(target_os = "linux")]

use crate::project::Project;

/// Each needs far more than 128 MiB, in another part of the engine. The shell makes the large inputs.
const GREEDY: &[&str] = &[
    "yes -- '- #@ 1 + 2' | head -c 20M > t.yml; ytt -f t.yml",
    "yes 'f(1, [2], {3: 4})' | head -c 20M > t.star; ytt -f t.star",
    "yes '(@= x @)' | head -c 20M > t.txt; ytt -f t.txt",
    "yes '#' | head -c 20M > t.yml; echo '#@ 1' >> t.yml; ytt -f t.yml",
    "yes -- '- 1' | head -c 20M > v.yml; ytt --data-values-file v.yml",
    "truncate -s 900M t.yml; ytt -f t.yml",
    "head -c 900M /dev/zero | ytt -f -",
    "mkdir many; for n in {1..30}; do truncate -s 20M many/$n.yml; done; ytt --data-values-file many",
    r#"echo 'a: #@ "é"[0] * 40000000' > t.yml; ytt -f t.yml"#,
    r#"echo 'int("é"[0] * 40000000 + str(float("1" * 20000000)))' > t.star; ytt -f t.star"#,
    "echo 'd = {n: None for n in range(100000000) if True}' > t.star; ytt -f t.star",
    "echo \"a: #@ ['x' * 1000000] * 1000\" > t.yml; ytt -f t.yml",
    "echo \"x = repr('\\\\0' * 50000000)\" > t.star; ytt -f t.star",
];

/// The exit status of a shell line, its messages, and the most memory that any of its processes had resident.
#[allow(unsafe_code, clippy::zombie_processes)]
fn measure(line: &str) -> (i32, String, i64) {
    let project = Project::new(&[]);
    let shell = project.shell(&format!("{line} 2> messages")).spawn().unwrap();
    // SAFETY: the usage is plain numbers, and the call writes only to it and to the status.
    let (status, usage) = unsafe {
        let (mut status, mut usage) = (0, std::mem::zeroed::<libc::rusage>());
        libc::wait4(shell.id().cast_signed(), &mut status, 0, &mut usage);
        (status, usage)
    };
    (libc::WEXITSTATUS(status), project.read("messages"), usage.ru_maxrss << 10)
}

#[test]
fn a_limit_of_64_mib_fits_in_128() {
    for line in GREEDY {
        let (code, messages, peak) = measure(&format!("{line} --max-memory 64M --ignore-unknown-comments"));
        assert!(code == 1 && messages.contains("memory limit"), "{line}: {messages}");
        assert!(peak < 128 << 20, "{line}: {peak}");
    }
}

#[test]
fn memory_that_is_refused_never_aborts() {
    for (line, limit) in GREEDY.iter().zip((130_000..).step_by(9000)) {
        let run = Project::new(&[]).run(&format!("ulimit -v {limit}; {line} --ignore-unknown-comments"));
        assert!(run.code == Some(1) && run.stderr.contains("memory"), "{limit}: {line}: {run:?}");
    }
}

#[test]
fn running_out_of_address_space_is_an_error() {
    let project = Project::new(&[
        ("text.txt", "(@ line = 'x' * 100000 @)(@ while True: @)(@= line @)(@ end @)"),
        ("output.yml", "a: #@ ['x' * 1000000] * 1000\n"),
        ("strings.star", "line, copies = 'x' * 100000, []\nwhile True: copies.append(line + '.')\n"),
    ]);
    for file in ["text.txt", "output.yml", "strings.star"] {
        project.refuses(&format!("ulimit -v 400000; ytt -f {file}"), "the system has no more memory");
    }
}

/// The process keeps memory in reserve, which is not that of its first render.
#[test]
fn a_small_render_fits_a_small_max_memory() {
    let project = Project::new(&[("a.yml", "a: #@ len([n for n in range(10000)])\n")]);
    assert_eq!(project.output("ytt -f a.yml --max-memory 1M"), "a: 10000\n");
}

#[test]
fn a_small_render_fits_under_a_tight_limit() {
    let project = Project::new(&[("a.yml", "a: #@ 1 + 1\n")]);
    for limit in ["-v 240000", "-v 330000", "-d 240000"] {
        assert_eq!(project.output(&format!("ulimit {limit}; ytt -f a.yml")), "a: 2\n");
    }
}
