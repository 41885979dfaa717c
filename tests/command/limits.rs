//! Templates that ask for more than the system has.

use crate::project::Project;

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_address_space_is_an_error() {
    let project = Project::new(&[
        ("text.txt", "(@ line = 'x' * 100000 @)(@ while True: @)(@= line @)(@ end @)"),
        ("output.yml", "a: #@ ['x' * 1000000] * 1000\n"),
        ("strings.star", "line = 'x' * 100000\nwhile True: copy = line + '.'\n"),
    ]);
    for file in ["text.txt", "output.yml", "strings.star"] {
        project.refuses(&format!("ulimit -v 400000; ytt -f {file}"), "the system has no more memory");
    }
}
