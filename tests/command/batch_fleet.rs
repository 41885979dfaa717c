//! `ytt batch --fleet`.

use crate::{batch_each::TEMPLATE, project::Project};

const FLEET: &str = "ytt batch --fleet fleet.yml --output-dir out";

fn project(fleet: &str) -> Project {
    Project::new(&[("app/app.yml", TEMPLATE), ("fleet.yml", fleet)])
}

#[test]
fn each_job_has_the_bytes_of_a_single_run() {
    let project = Project::new(&[
        ("repo/app/app.yml", TEMPLATE),
        ("repo/app/draft.yml", "not: #@ compiled("),
        ("repo/base.yml", "name: base\nzone: base\ntier: base\n"),
        ("repo/envs/eu.yml", "zone: eu\n"),
        ("repo/patch", "#@ load('@ytt:overlay', 'overlay')\n#@overlay/match by=overlay.all\n---\nname: patched\n"),
        ("common.yml", "common: true\n"),
        (
            "repo/fleet.yml",
            "id: a/one.yml\nfiles: [app, p.yml=patch]\nmarks: [draft.yml:exclude=true]\nvalues_files: [base.yml, envs]
values: {tier: own, flag: own, note: 'a #@ b', version: !v 1}\n---\nid: two.yml\nfiles: [../repo/app/app.yml]\nvalues: {name: two}\n",
        ),
    ]);
    // The template reads the tagged value, which gives a warning.
    assert_eq!(project.run("ytt batch --fleet repo/fleet.yml --output-dir out -v flag=set").code, Some(0));
    project.write("own.yml", "{tier: own, flag: own, note: 'a #@ b', version: !v 1}");
    let single = "cd repo; ytt -f app -f p.yml=patch --file-mark draft.yml:exclude=true -v flag=set \
        --data-values-file base.yml --data-values-file envs --data-values-file ../own.yml";
    assert_eq!(project.read("out/a/one.yml"), project.run(single).stdout);
    project.output("ytt batch --fleet repo/fleet.yml --output-dir out -f common.yml --only two.yml");
    assert_eq!(project.read("out/two.yml"), "common: true\n---\nname: two\n");
}

#[test]
fn the_template_sees_its_directory_but_runs_none_of_it() {
    let project = project(
        "#@ load('@ytt:data', 'data')\n#@ load('lib/names.star', 'name')
id: a.yml\nfiles: [app]\nvalues:\n  name: #@ name + data.read('lib/suffix')\n  seen: #@ ' '.join(sorted(data.list()))\n",
    );
    project.write("lib/names.star", "name = 'shop'\n");
    project.write("lib/suffix", "-1");
    project.write("broken.star", "fail(");
    project.write("values.yml", "#@data/values\n---\n[");
    project.write(".git/HEAD", "");
    project.output("ln -s /absent link; mkfifo pipe");
    let seen = "app/app.yml broken.star fleet.yml lib/names.star lib/suffix link pipe values.yml";
    for _ in 0..2 {
        project.output(&format!("{FLEET} -o jsonl"));
        assert_eq!(project.read("out/a.yml"), format!("{{\"name\":\"shop-1\",\"seen\":\"{seen}\"}}\n"));
    }
    let checked = project.run("echo \"#@ print(data.list())\" >> fleet.yml; ytt batch --fleet fleet.yml --check");
    assert!(checked.stderr.contains("lib/suffix") && !checked.stderr.contains("out/"), "{checked:#?}");
    project.output("rm lib/suffix; ln -s ../values.yml lib/suffix");
    project.refuses(FLEET, "not an allowed destination");
}

/// A pipe can only be read once.
#[test]
fn each_file_is_read_once() {
    let jobs = "#@ for n in range(20):\n---\nid: #@ str(n)\nfiles: #@ ['app', 'p%d.yml=template' % n]\nvalues_files: [values]\n#@ end\n";
    let project = project(jobs);
    let feed = "mkfifo template values; echo 'a: 1' > template & echo 'name: b' > values &";
    project.output(&format!("{feed} timeout -s KILL 60 {FLEET}"));
    assert!((0..20).all(|job| project.read(&format!("out/{job}")) == "name: b\n---\na: 1\n"));
}

#[test]
fn a_malformed_job_stops_the_fleet_at_its_line() {
    for (job, line, cause) in [
        ("- id: b", 3, "to be a map"),
        ("files: [app]", 3, "no id"),
        ("id: b\nvalue: {}", 3, "no field 'value'"),
        ("id: 1.10", 4, "to be a string"),
        ("id: b\nfiles: app", 5, "to be an array"),
        ("id: b\nmarks: [1]", 5, "strings only"),
        ("id: b\nvalues: [1]", 5, "to be a map"),
        ("id: b\nid: c", 5, "in this map already"),
        ("id: b\nvalues:\n  db:\n    password: !Winter24", 5, "quote it"),
        ("id: A", 4, "overlap that of 'a' at fleet.yml:1"),
        ("id: a/b", 4, "overlap that of 'a'"),
        ("id: ../b", 4, "not a plain path"),
        ("id: /b", 4, "not a plain path"),
        ("id: b//c", 4, "not a plain path"),
        ("id: .git/hooks/b", 4, "not a plain path"),
        ("id: .ytt-record", 4, "not a plain path"),
        ("id: #@ 1 // 0", 4, "zero"),
    ] {
        let stderr = project(&format!("id: a\nvalues: {{name: a}}\n---\n{job}\n")).refuses(FLEET, cause);
        assert!(stderr.contains(&format!("fleet.yml:{line}")), "{job}: {stderr}");
    }
    project("id: a").refuses("ytt batch --fleet fleet.yml --output-dir .", "holds the fleet file");
    project("id: a").refuses("ytt batch --fleet app --check", "a .yml or .yaml file");
}

#[test]
fn a_job_that_cannot_be_rendered_fails_alone_at_its_line() {
    for (job, line, cause) in [
        ("files: [absent]", 6, "cannot read 'absent'"),
        ("files: [out/a]", 6, "in the output directory"),
        ("values_files: ['-']", 6, "standard input"),
        ("files:", 6, "has no files"),
        ("files: [app]\nmarks: ['absent:exclude=true']", 5, "absent"),
        ("files: [schema.yml]\nvalues:\n  name: 1", 7, "string"),
    ] {
        let project = project(&format!("id: a\nfiles: [app]\nvalues: {{name: a}}\n---\nid: b\n{job}\n"));
        project.write("schema.yml", "#@data/values-schema\n---\nname: ''\n");
        let run = project.run(FLEET);
        let has = |text: &str| run.stderr.contains(text);
        assert!(has(cause) && has(&format!("fleet.yml:{line}")) && has("1 of 2 jobs failed: b"), "{job}: {run:#?}");
        assert_eq!(project.listing("out"), ".ytt-record a");
    }
}

#[test]
fn only_and_shards_pick_jobs_and_limits_apply_to_each() {
    let project = project(
        "#@ for id in ['shop/prod/eu', 'shop/test/eu', 'blog/prod/us', 'loop']:
---\nid: #@ id\nfiles: [app]\nvalues:\n  name: #@ id\n#@ end\n",
    );
    let written = |flags: &str| {
        project.run(&format!("rm -rf out; {FLEET} --max-steps 10000 {flags}"));
        project.output("cd out; find * -type f | sort | xargs")
    };
    assert_eq!(written("--only shop"), "shop/prod/eu shop/test/eu\n");
    assert_eq!(written("--only '*/prod' --only '**/test/*'"), "blog/prod/us shop/prod/eu shop/test/eu\n");
    assert_eq!(written("--only '*/*/us'"), "blog/prod/us\n");
    project.refuses(&format!("{FLEET} --only prod"), "matches no job");
    project.refuses(&format!("{FLEET} --max-steps 10000 --check"), "1 of 4 jobs failed: loop");
}

#[test]
fn a_jobs_own_values_keep_their_types() {
    let project = project("id: a\nfiles: [types.yml]\nvalues:\n  a: 2000.0\n  b: #@ [-4 / 2, 1e9, 0.5, 7]\n");
    project.write(
        "types.yml",
        "#@ load('@ytt:data', 'data')\n--- #@ ' '.join([type(x) for x in [data.values.a] + data.values.b])\n",
    );
    for flags in ["", "--strict"] {
        project.output(&format!("rm -rf out; {FLEET} {flags}"));
        assert_eq!(project.read("out/a"), "float float float float int\n", "{flags}");
    }
}

#[test]
fn a_jobs_schema_decides_what_a_word_is() {
    let project = project("id: a\nfiles: [app, schema.yml]\nvalues: {name: no, open: no}\n");
    project.write("schema.yml", "#@data/values-schema\n---\nname: ''\nopen: true\n");
    project.output(&format!("{FLEET} --warnings-as-errors"));
    assert_eq!(project.read("out/a"), "name: \"no\"\nopen: false\n");
}

#[test]
fn strict_reading_takes_a_jobs_own_values() {
    let project = project("id: a\nfiles: [app]\nvalues:\n  name: 'two words'\n  none: !!null ~\n");
    project.output(&format!("{FLEET} --strict"));
    assert_eq!(project.read("out/a"), "name: two words\nnone: null\n");
}

#[test]
fn the_example_renders() {
    let (project, example) = (Project::new(&[]), concat!(env!("CARGO_MANIFEST_DIR"), "/examples/fleet"));
    project.output(&format!("cp -R '{example}'/. .; {FLEET} --split && {FLEET} --split --diff"));
    assert!(project.read("out/shop/production/paris/shop_deployment_web.yml").contains("replicas: 6"));
}

#[test]
fn a_values_file_among_the_files_is_still_secret() {
    let project = Project::new(&[
        ("app/app.yml", "#@ load('@ytt:data', 'data')\npin: #@ int(data.values.pin)\n"),
        ("app/prod.json", "\u{feff}{\"pin\": \"HUSH\"}\r\n"),
        ("app/test.yml", "\u{feff}pin: HUSHED\r\n"),
        ("fleet.yml", "id: a.yml\nfiles: [app]\nvalues_files: [app/prod.json]\n"),
    ]);
    for line in [FLEET, "ytt -f app --data-values-file app/test.yml"] {
        assert!(!project.refuses(line, "invalid literal").contains("HUSH"), "{line}");
    }
}
