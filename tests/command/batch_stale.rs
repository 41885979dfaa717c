//! The record of what each job wrote, and the removal of stale output.

use std::{collections::BTreeMap, thread, time::Instant};

use crate::project::Project;

/// A document for each of the value `names`. The name `fail` fails.
const TEMPLATE: &str = "#@ load('@ytt:data', 'data')
#@ for name in data.values.names:
#@ if name == 'fail': fail('bad name')
---
metadata:
  name: #@ name
#@ end
";

const FLEET: &str = "ytt batch --fleet fleet.yml --output-dir out";
const SPLIT: &str = "ytt batch --fleet fleet.yml --output-dir out --split";

/// Each job is written as `ID=NAME,NAME`.
fn set_fleet(project: &Project, jobs: &str) {
    let job = |(id, names)| format!("---\nid: {id}\nfiles: [app.yml]\nvalues: {{names: [{names}]}}\n");
    project.write("fleet.yml", &jobs.split(' ').filter_map(|job| job.split_once('=')).map(job).collect::<String>());
}

fn rendered(jobs: &str) -> Project {
    let project = Project::new(&[("app.yml", TEMPLATE)]);
    set_fleet(&project, jobs);
    project.output(SPLIT);
    project
}

/// What a first run gives.
fn fresh(project: &Project, line: &str) -> BTreeMap<String, String> {
    project.output(&format!("rm -rf fresh; {}", line.replace("dir out", "dir fresh")));
    project.tree("fresh")
}

fn files(project: &Project) -> String {
    project.output("cd out; find * ! -type d | LC_ALL=C sort | xargs").trim().to_owned()
}

#[test]
fn any_change_of_jobs_or_layout_ends_as_a_first_run_would() {
    let project = rendered("a/b=p,q c=r");
    for (jobs, line) in [
        ("a/b=p c=r,s", SPLIT),
        ("a=p c/d=r,s", SPLIT),
        ("a=p c/d=r,s", FLEET),
        ("a/b=p c=r", FLEET),
        ("A/b=p c=r", SPLIT),
        ("a/b=p c=", SPLIT),
        ("a=p f=p", &*format!("{SPLIT} --split-pattern 'b/{{name}}.yml'")),
        ("a/b=p", SPLIT),
        ("e=p", FLEET),
    ] {
        set_fleet(&project, jobs);
        assert_eq!(project.run(&format!("{line} --diff")).code, Some(1), "{jobs}");
        project.output(line);
        assert_eq!(project.tree("out"), fresh(&project, line), "{jobs}");
        project.output(&format!("{line} --diff"));
    }
}

#[test]
fn the_last_job_leaves_with_a_warning() {
    let each = "ytt batch -f app.yml --each jobs --output-dir out --split";
    for (line, warning) in [(SPLIT, "has no jobs"), (each, "holds no .yml")] {
        let project = Project::new(&[("app.yml", TEMPLATE), ("jobs/a.yml", "names: [p]"), ("out/mine", "")]);
        set_fleet(&project, "a=p");
        project.output(&format!("{line} && rm jobs/a.yml"));
        set_fleet(&project, "");
        project.refuses(&format!("{line} --warnings-as-errors"), warning);
        assert!(project.run(&format!("{line} --diff")).stderr.contains("1 to remove"));
        assert_eq!(files(&project), "a/p.yml mine");
        for _ in 0..2 {
            let run = project.run(line);
            assert!(run.code == Some(0) && run.stderr.contains(warning), "{run:#?}");
            assert_eq!(files(&project), "mine");
        }
    }
}

#[test]
fn a_run_with_nothing_to_change_rewrites_nothing() {
    let (project, inodes) = (rendered("a=p,q b=r"), "find out -type f -exec ls -i {} + | sort");
    let before = project.output(inodes);
    project.output(SPLIT);
    assert_eq!(project.output(inodes), before);
}

#[test]
fn jobs_that_failed_or_are_not_covered_keep_their_output() {
    let project = rendered("a=p,q b=p,q c=p d=p");
    set_fleet(&project, "a=fail b=p");
    project.run(&format!("{SPLIT} --only a --only c"));
    assert_eq!(files(&project), "a/p.yml a/q.yml b/p.yml b/q.yml d/p.yml");
    project.run(&format!("{SPLIT} --fail-fast --jobs 1; {SPLIT} --check"));
    assert_eq!(files(&project), "a/p.yml a/q.yml b/p.yml b/q.yml d/p.yml");
    project.run(SPLIT);
    assert_eq!(files(&project), "a/p.yml a/q.yml b/p.yml");
    set_fleet(&project, "b=p");
    project.output(SPLIT);
    assert_eq!(files(&project), "b/p.yml");
}

#[test]
fn a_job_leaves_only_the_directory_or_fleet_that_it_came_from() {
    let project = rendered("f=p");
    ["one/a.yml", "one/b.yml", "one/sub/c.yml", "two/d.yml"].iter().for_each(|job| project.write(job, "names: [p]"));
    let each = |paths: &str| {
        project.output(&format!("ytt batch -f app.yml --output-dir out --each {paths}"));
        files(&project)
    };
    assert_eq!(each("one two"), "a.yml b.yml d.yml f/p.yml sub/c.yml");
    project.output("rm -r one/b.yml one/sub");
    assert_eq!(each("two"), "a.yml b.yml d.yml f/p.yml sub/c.yml");
    assert_eq!(each("one/a.yml"), "a.yml b.yml d.yml f/p.yml sub/c.yml");
    assert_eq!(each("./two/../one/"), "a.yml d.yml f/p.yml");
    project.write("one/e.yml", "names: [p]");
    each("one");
    project.output("mv one renamed; rm renamed/a.yml");
    assert_eq!(each("renamed --directory-per-job"), "d.yml e/app.yml f/p.yml");
}

#[test]
fn files_that_ytt_did_not_write_stay() {
    let project = rendered("a=p,q,r,s b=p");
    project.write("out/b/README.md", "mine");
    project.write("out/a/q.yml", "edited");
    project.output("mv out/a/r.yml r.yml; ln -s ../../r.yml out/a/r.yml");
    project.write("out/a/s.yml", &project.read("out/a/s.yml").replace('\n', "\r\n"));
    set_fleet(&project, "a=p");
    for _ in 0..2 {
        let run = project.run(SPLIT);
        assert!(run.code == Some(0) && run.stderr.contains("'out/a/q.yml' is no longer made"), "{run:#?}");
        assert_eq!(files(&project), "a/p.yml a/q.yml a/r.yml b/README.md");
    }
    project.refuses(&format!("{SPLIT} --warnings-as-errors"), "no longer made");
}

#[test]
fn a_job_replaces_no_file_that_is_not_its_own() {
    let project = rendered("a=p");
    project.write("out/a/q.yml", "mine");
    set_fleet(&project, "a=p,q");
    project.refuses(SPLIT, "ytt did not write");

    project.write("other.yml", "id: a/p.yml\nfiles: [app.yml]\nvalues: {names: [r]}\n");
    project.refuses("ytt batch --fleet other.yml --output-dir out", "the job 'a' of another fleet");

    project.output("mkdir out/.git; echo mine > out/.git/p.yml; ln -s .git out/b");
    set_fleet(&project, "a=p b=p");
    project.refuses(SPLIT, "symbolic link");
}

#[test]
fn a_job_that_is_not_in_the_record_takes_over_its_files() {
    let project = rendered("a=p");
    project.write("out/b/p.yml", "from before the record");
    set_fleet(&project, "a=p b=p");
    project.output(SPLIT);
    assert_eq!(project.tree("out"), fresh(&project, SPLIT));
}

#[test]
fn an_edited_record_removes_nothing_that_it_should_not() {
    let project = rendered("a=p k/b=p");
    let record = project.read("out/.ytt-record");
    let digest = &record.lines().last().unwrap()[..16];
    project.output("mkdir -p outside out/.git; for copy in outside out out/.git; do cp out/a/p.yml $copy; done");
    project.output("ln -s ../outside out/link; mkdir out/docs; cp out/a/p.yml out/docs");
    let forge = |id: &str, path: &str| {
        project.write("out/.ytt-record", &format!("{record}\njob {id}\nfrom ../fleet.yml\n{digest} {path}\n"));
    };
    let absolute = project.path("outside/p.yml").display().to_string();
    for (id, path) in
        [("a", "p.yml"), ("a", "a/../p.yml"), ("..", "../outside/p.yml"), (".git", ".git/p.yml"), ("", &absolute)]
    {
        forge(id, path);
        assert!(project.refuses(SPLIT, "cannot have written").contains("out/.ytt-record:13"));
    }
    let before = files(&project);
    set_fleet(&project, "a=p k/b=fail");
    for (id, path) in [("link", "link/p.yml"), ("docs", "docs/p.yml"), ("docs", "docs"), ("k", "k/b/p.yml")] {
        forge(id, path);
        project.run(SPLIT);
        assert_eq!((files(&project), project.listing("outside")), (before.clone(), "p.yml".to_owned()), "{path}");
    }
    for (text, cause) in [("ytt-record 2\n", "a later ytt"), ("job a\n", "does not start"), ("?\n", "not a line")] {
        project.write("out/.ytt-record", text);
        project.refuses(SPLIT, cause);
    }
}

/// Users have such records in their repositories, so every later release must act on this sample in the same way.
#[test]
fn a_record_of_version_1_is_read_and_written() {
    let sample = include_str!("samples/record-1.txt");
    let project = rendered("shop/prod=p,q '\"é'=r");
    assert_eq!(project.read("out/.ytt-record"), sample);
    for text in [sample.to_owned(), format!("\u{feff}{}", sample.replace('\n', "\r\n"))] {
        let project = rendered("shop/prod=p,q '\"é'=r");
        project.write("out/.ytt-record", &text);
        set_fleet(&project, "shop/prod=p");
        project.output(SPLIT);
        assert_eq!(project.listing("out"), ".ytt-record shop shop/prod shop/prod/p.yml");
    }
}

#[test]
fn a_merge_conflict_in_the_record_is_resolved_by_the_next_run() {
    let project = rendered("a=p");
    let git = "git -c user.name=a -c user.email=a@example.com";
    project.output(&format!("git init -qb main && git add . && {git} commit -qm base && git branch other"));
    for (jobs, next) in [("a=p b=p", "git checkout -q other"), ("a=p,q c=p", "true")] {
        set_fleet(&project, jobs);
        project.output(&format!("{SPLIT} && git add . && {git} commit -qm change && {next}"));
    }
    project.run(&format!("{git} merge main"));
    assert!(project.read("out/.ytt-record").contains("<<<<<<<"));
    set_fleet(&project, "a=p");
    project.output(SPLIT);
    assert_eq!(project.tree("out"), fresh(&project, SPLIT));
}

fn numbered(jobs: std::ops::Range<usize>, names: &str) -> String {
    jobs.map(|number| format!("g{}/j{number}={names} ", number / 4)).collect()
}

#[test]
fn shards_share_a_directory() {
    let project = rendered(&numbered(0..40, "p,q"));
    set_fleet(&project, &numbered(10..50, "q,r"));
    project.output(&format!("for k in 1 2 3 4 4; do {SPLIT} --shard $k/4 & done; wait"));
    assert_eq!(project.tree("out"), fresh(&project, SPLIT));
}

#[test]
fn a_kill_at_any_point_is_mended_by_the_next_run() {
    const KILLS: u32 = 20;
    let (first, second, third) = (numbered(0..20, "p,q"), numbered(5..25, "q,r"), numbered(3..15, "p,s"));
    let project = rendered(&first);
    set_fleet(&project, &second);
    let start = Instant::now();
    project.output(SPLIT);
    let whole_run = start.elapsed();
    for kill in 0..KILLS {
        set_fleet(&project, &second);
        let mut child = project.shell(&format!("exec {SPLIT}")).spawn().unwrap();
        thread::sleep(whole_run * kill / KILLS);
        child.kill().and_then(|()| child.wait()).unwrap();
        // The fleet changes again, so files that only the killed run made must be found too.
        set_fleet(&project, &third);
        project.output(SPLIT);
        assert_eq!(project.tree("out"), fresh(&project, SPLIT), "kill {kill}");
    }
}
