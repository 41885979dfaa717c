//! Renders on a system that has little memory to give.

use crate::project::Project;

#[test]
#[cfg(target_os = "linux")]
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

#[test]
#[cfg(target_os = "linux")]
fn a_small_render_fits_under_a_tight_limit() {
    let project = Project::new(&[("a.yml", "a: #@ 1 + 1\n")]);
    for limit in ["-v 240000", "-v 330000", "-d 240000"] {
        assert_eq!(project.output(&format!("ulimit {limit}; ytt -f a.yml")), "a: 2\n");
    }
}
