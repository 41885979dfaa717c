//! Reusing a base render: it saves work, keeps nothing of a job, and cannot be seen in any outcome.

mod allocations;
#[allow(dead_code)]
#[path = "../engine/case.rs"]
mod case;

use std::{path::Path, thread};

use case::{Case, describe};
use ytt_engine::{File, Format, Key, Options, Program, Request, Reusing, Values};

/// Each line of a case's file `jobs` has the values of one, after `@NAME ` if they are for a library.
fn take_jobs(case: &mut Case) -> Vec<String> {
    let (_, jobs) = case.files.pop_if(|(name, _)| name == "jobs").expect("a case ends with its jobs");
    ["{}"].into_iter().chain(jobs.lines()).map(str::to_owned).collect()
}

fn values_of(job: &str) -> Values {
    match job.split_once(' ').filter(|_| job.starts_with('@')) {
        Some((library, text)) => Values::documents("job", text).for_library(library),
        None => Values::documents("job", job),
    }
}

fn render(program: &Program, request: &Request, reusing: Reusing, job: &str) -> String {
    let mut request = request.clone();
    request.reusing = reusing;
    describe(&program.render_with(&request, &[values_of(job)]))
}

/// The base is made after the first job that succeeds, so the second round has it for all.
fn assert_reuse_is_invisible(case: &Case, program: &Program, request: &Request, jobs: &[String]) {
    for job in jobs.iter().chain(jobs.iter().rev()) {
        let alone = render(program, request, Reusing::Never, job);
        assert_eq!(render(program, request, Reusing::AfterOneRender, job), alone, "{}: {job}", case.title);
    }
}

#[test]
fn a_job_gives_the_same_after_others_as_alone() {
    let mut report = String::new();
    for mut case in Case::all_in(Path::new("tests/reuse/projects.case")) {
        let jobs = take_jobs(&mut case);
        report += &format!("=== {}\n", case.title);
        for job in &jobs {
            report += &format!("> {job}\n{}", render(&case.program().unwrap(), &case.request, Reusing::Never, job));
        }
        for format in [Format::Yaml, Format::Json] {
            let mut request = case.request.clone();
            request.format = format;
            let program = case.program().unwrap();
            assert_reuse_is_invisible(&case, &program, &request, &jobs);
            assert_reuse_is_invisible(&case, &program, &case.request, &jobs);
            for shared in &jobs {
                assert_reuse_is_invisible(&case, &program.with_values(vec![values_of(shared)]), &request, &jobs);
            }
        }
    }
    insta::with_settings!({ snapshot_path => "", prepend_module_to_snapshot => false, omit_expression => true }, {
        insta::assert_snapshot!("projects", report);
    });
}

/// `table.yml` allocates in each of a thousand turns, and reads only `width`.
fn project_with_a_costly_file() -> Program {
    let table = "#@ load('@ytt:data', 'data')\n#@ load('@ytt:json', 'json')\n\
                 size: #@ len([json.encode({'turn': i}) for i in range(1000)]) * data.values.width\n";
    let name = "#@ load('@ytt:data', 'data')\nname: #@ data.values.name\n";
    Program::compile(vec![File::new("name.yml", name), File::new("table.yml", table)], &Options::default()).unwrap()
}

fn with_width(program: &Program, width: usize) -> Program {
    program.with_values(vec![Values::documents("shared", format!("{{name: none, width: {width}}}"))])
}

fn assert_renders(program: &Program, name: usize, width: usize) {
    let outcome = program.render_with(&Request::default(), &[Values::yaml(Key::parse("name"), name.to_string())]);
    assert_eq!(describe(&outcome), format!("name: {name}\n---\nsize: {}\n", width * 1000));
}

#[test]
fn a_job_does_not_run_a_file_whose_values_are_unchanged() {
    let program = with_width(&project_with_a_costly_file(), 2);
    let allocations_of_job = |name| allocations::during(|| assert_renders(&program, name, 2)).count;
    let counts: Vec<_> = (0..20).map(allocations_of_job).collect();
    assert!(counts[1] > 1000 && counts[19] < counts[1] / 10, "{counts:?}");
}

#[test]
fn jobs_and_dropped_programs_leave_nothing_behind() {
    let program = project_with_a_costly_file();
    let run = |programs: usize, jobs: usize| {
        for bound in (1..=programs).map(|_| with_width(&program, 1)) {
            (0..jobs).for_each(|name| assert_renders(&bound, name, 1));
        }
    };
    run(1, 20);
    // The pool of arenas is shared with the other tests, so a few may be made or freed on this thread.
    let kept = allocations::during(|| run(12, 200)).kept_count;
    assert!(kept < 12, "{kept} blocks are left");
}

#[test]
fn threads_and_derived_programs_keep_their_own_values() {
    let narrow = with_width(&project_with_a_costly_file(), 1);
    let wide = with_width(&narrow, 3);
    thread::scope(|scope| {
        for (thread, (program, width)) in [(&narrow, 1), (&narrow, 1), (&wide, 3), (&wide, 3)].into_iter().enumerate() {
            scope.spawn(move || (0..40).for_each(|job| assert_renders(program, thread * 100 + job, width)));
        }
    });
    let edited = wide.with_replacements(vec![File::new("table.yml", "size: 7000\n")]).unwrap();
    drop((narrow, wide));
    (0..20).for_each(|name| assert_renders(&edited, name, 7));
}

#[test]
fn a_pattern_that_earlier_jobs_have_used_costs_no_more_steps() {
    let template = "#@ load('@ytt:regexp', 'regexp')\n#@ load('@ytt:data', 'data')\n\
                    valid: #@ regexp.match('^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$', data.values.name)\n";
    let program = Program::compile(vec![File::new("app.yml", template)], &Options::default()).unwrap();
    let mut request = Request::default();
    request.limits.max_steps = 1500;
    for job in 0..100 {
        let name = format!("name: a-name-that-is-not-short-{job}");
        assert_eq!(render(&program, &request, Reusing::WhenDue, &name), "valid: true\n", "job {job}");
    }
}
