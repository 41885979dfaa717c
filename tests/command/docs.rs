//! Runs the examples in the README and the manual.
//!
//! A fenced block whose info string ends in `file=NAME` is an input file. A `console` block holds `$ ` commands, each
//! followed by its exact output: standard output, then standard error. Files are forgotten at each `##` heading.

use std::{fs, path::Path};

use crate::project::Project;

#[test]
fn examples_print_what_the_pages_say() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let pages = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages = pages.chain([root.join("README.md")]).filter(|page| page.extension().is_some_and(|end| end == "md"));
    let mut faults = Vec::new();
    for page in pages.filter(|page| page.exists()) {
        let name = page.strip_prefix(root).unwrap().display();
        faults.extend(check(&fs::read_to_string(&page).unwrap()).into_iter().map(|fault| format!("{name}:{fault}")));
    }
    assert!(faults.is_empty(), "\n{}", faults.join("\n"));
}

#[test]
fn a_wrong_example_is_caught() {
    let file = "```yaml file=a.yml\na: 1\n```\n";
    let example = "```console\n$ cat \\\n    a.yml\na: 1\n```\n";
    assert_eq!(check(&format!("{file}{example}")), [""; 0]);
    assert_eq!(check(&format!("{file}{}", example.replace("a: 1", "a: 2"))).len(), 1);
    assert_eq!(check(&format!("{file}## Next\n{example}")).len(), 1);
}

/// Each fault starts with its line number.
fn check(page: &str) -> Vec<String> {
    let (mut project, mut faults) = (Project::new(&[]), Vec::new());
    let mut lines = (1..).zip(page.lines());
    while let Some((_, line)) = lines.next() {
        if line.starts_with("## ") {
            project = Project::new(&[]);
        }
        let info = line.trim_start_matches('`');
        let fence = &line[..line.len() - info.len()];
        if fence.len() < 3 {
            continue;
        }
        let block: Vec<(usize, &str)> = lines.by_ref().take_while(|(_, line)| *line != fence).collect();
        if let Some((_, name)) = info.split_once(" file=") {
            project.write(name, &text(&block));
        } else if info == "console" {
            let examples = block.chunk_by(|_, (_, line)| !line.starts_with("$ "));
            faults.extend(examples.filter_map(|example| check_example(example, &project)));
        }
    }
    faults
}

fn check_example(example: &[(usize, &str)], project: &Project) -> Option<String> {
    let number = example[0].0;
    let continued = example.iter().take_while(|(_, line)| line.ends_with('\\')).count();
    let (command, expected) = example.split_at((continued + 1).min(example.len()));
    let (command, expected) = (text(command), text(expected));
    let Some(command) = command.strip_prefix("$ ") else { return Some(format!("{number}: expected '$ COMMAND'")) };
    let run = project.run(command);
    let actual = run.stdout + &run.stderr;
    // A page cannot show whether the last line has a line break.
    let differs = actual.trim_end_matches('\n') != expected.trim_end_matches('\n');
    differs.then(|| format!("{number}: $ {command}--- expected\n{expected}--- actual\n{actual}"))
}

fn text(lines: &[(usize, &str)]) -> String {
    lines.iter().flat_map(|(_, line)| [line, "\n"]).collect()
}
