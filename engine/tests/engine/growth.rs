//! Work that must stay linear. Each project is so large that a square would pass the limits many times over.

use proptest::{
    collection::vec,
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};

use ytt_engine::{Query, Task};

use crate::case::Case;

const SIZE: usize = 4000;
const LOADS: &str =
    "#@ load('@ytt:assert', 'assert')\n#@ load('@ytt:library', 'library')\n#@ load('@ytt:overlay', 'overlay')\n";
const INVENTORY: &str = "overlay.subset({'kind': 'Inventory'})";
const HOST: &str = "overlay.subset({'name': 'h%d' % i})";
const RELABEL: &str = "metadata:\n  labels: #@ {'k%d' % i: 'new'}";

/// Renders `template`, in which `N` is the size, with so many steps and bytes for each unit of it.
#[track_caller]
fn render(size: usize, steps: usize, bytes: usize, template: &str) -> String {
    run(Task::Render, size, steps, bytes, template)
}

#[track_caller]
fn run(task: Task, size: usize, steps: usize, bytes: usize, template: &str) -> String {
    let template = template.replace("(N)", &format!("({size})"));
    let text = format!("growth\nmax-steps {}\nmax-memory {}\n-- t.yml\n{LOADS}{template}", steps * size, bytes * size);
    let mut case = Case::parse(&text).unwrap();
    case.request.task = task;
    let output = case.program().unwrap().render(&case.request).into_result();
    String::from_utf8_lossy(output.unwrap_or_else(|error| panic!("{error}\n{template}")).stream()).into_owned()
}

#[track_caller]
fn render_linear(template: &str) -> String {
    render(SIZE, 200, 4000, template)
}

/// A wide document, and an overlay for each `i`.
fn overlays(by: &str, edit: &str) -> String {
    format!(
        "---\nkind: Inventory\nmetadata:\n  name: main\n  labels: #@ {{'k%d' % i: i for i in range(N)}}\n\
         hosts: #@ [{{'name': 'h%d' % i, 'role': 'web'}} for i in range(N)]\n\
         #@ for/end i in range(N):\n#@overlay/match by={by}\n---\n{edit}"
    )
}

fn host_overlays(by: &str, action: &str) -> String {
    overlays(INVENTORY, &format!("hosts:\n#@overlay/match by={by}\n#@overlay/{action}\n- role: new"))
}

#[test]
fn closures_of_one_function_are_told_apart_as_keys() {
    assert_eq!(render_linear("--- #@ len({(lambda: i): i for i in range(N)})"), format!("{SIZE}\n"));
}

#[test]
fn inserting_and_removing() {
    let after_each = render_linear(&host_overlays(HOST, "insert after=True"));
    assert_eq!(after_each.matches("  role: web\n- role: new\n").count(), SIZE);
    assert_eq!(render_linear(&host_overlays("overlay.index(2 * i)", "insert after=True")), after_each);
    let in_front = render_linear(&host_overlays("overlay.index(0)", "insert before=True"));
    assert!(in_front.contains(&format!("hosts:\n{}- name: h0\n", "- role: new\n".repeat(SIZE))));
    assert!(render_linear(&host_overlays("overlay.index(0)", "remove")).ends_with("hosts: []\n"));
}

#[test]
fn combined_matchers_find_an_item_without_trying_all() {
    for by in [
        format!("overlay.and_op(overlay.subset({{'role': 'web'}}), {HOST})"),
        format!("overlay.and_op({HOST}, lambda index, left, right: index >= 0)"),
        format!("overlay.or_op(overlay.subset({{'name': 'none'}}), {HOST})"),
    ] {
        assert_eq!(render_linear(&host_overlays(&by, "merge")).matches("role: new").count(), SIZE, "{by}");
    }
}

#[test]
fn a_deep_pattern_finds_a_document_without_trying_all() {
    let pod = "{'spec': {'template': {'spec': {'containers': [{'env': [{'name': i}]}]}}}}";
    let each = "#@ for/end i in range(N):";
    let template =
        format!("{each}\n--- #@ {pod}\n{each}\n#@overlay/match by=overlay.subset({pod})\n#@overlay/replace\n--- #@ i");
    assert_eq!(render(SIZE, 200, 6000, &template), Vec::from_iter((0..SIZE).map(|i| format!("{i}\n"))).join("---\n"));
}

#[test]
fn keys_are_renamed_in_place() {
    let edit = "metadata:\n  labels:\n    #@overlay/match by=overlay.subset(i)\n    #@overlay/replace\n    \
        #@yaml/text-templated-strings\n    new(@= str(i) @): x";
    let labels = String::from_iter((0..SIZE).map(|i| format!("    new{i}: x\n")));
    assert!(render_linear(&overlays(INVENTORY, edit)).contains(&format!("  labels:\n{labels}hosts:")));
}

#[test]
fn a_matcher_that_tries_every_item_allocates_for_none() {
    let by = format!("overlay.not_op(overlay.not_op({HOST}))");
    assert_eq!(render(400, 4000, 4000, &host_overlays(&by, "merge")).matches("role: new").count(), 400);
}

#[test]
fn matchers_copy_only_what_they_look_at() {
    for by in [
        &format!("overlay.and_op({INVENTORY}, overlay.not_op(overlay.subset({{'metadata': {{'name': 'x'}}}})))"),
        "lambda _, left, right: left['kind'].startswith('Inv') and left['metadata']['name'] == 'main'",
        "lambda _, left, right: 'labels' in left['metadata'] and 'spec' not in left",
    ] {
        assert_eq!(render_linear(&overlays(by, RELABEL)).matches(": new").count(), SIZE, "{by}");
    }
    let appended = render_linear(&overlays("overlay.subset({'hosts': [{'name': 'h0'}]})", "hosts: [new]"));
    assert_eq!(appended.matches("- new").count(), SIZE);
    render_linear(&overlays(INVENTORY, "#@overlay/assert\nmetadata:\n  labels: #@ {'k%d' % i: i}"));
}

#[test]
fn many_wide_collections_are_edited_in_turn() {
    let template = "#@ for/end _ in range(12):\n---\nlabels: #@ {'k%d' % i: i for i in range(N)}\n\
        #@ for/end i in range(N):\n#@overlay/match by=overlay.all, expects=12\n---\nlabels: #@ {'k%d' % i: 'new'}";
    assert_eq!(render(1000, 500, 6000, template).matches(": new").count(), 12 * 1000);
}

#[test]
fn one_call_applies_many_overlays() {
    let template = "--- #@ overlay.apply({'k%d' % i: i for i in range(N)}, *[{'k%d' % i: 'new'} for i in range(N)])";
    assert_eq!(render_linear(template).matches(": new").count(), SIZE);
}

/// What `x` is after `turn` has run for each `i`.
fn looped(start: &str, turn: &str, result: &str) -> String {
    render(SIZE, 100, 2000, &format!("#@ x = {start}\n#@ for i in range(N): {turn}\n--- #@ {result}"))
}

#[test]
fn a_loop_of_overlays_pays_only_for_the_paths_that_it_changes() {
    let start = "{'count': 0, 'hosts': [{'name': i} for i in range(N)]}";
    assert_eq!(looped(start, "x = overlay.apply(x, {'count': i + 1})", "x['count']"), format!("{SIZE}\n"));
}

#[test]
fn a_string_is_built_up_in_any_way() {
    let parts = Vec::from_iter((0..SIZE).map(|i| format!("part{i}")));
    let (forwards, backwards) = (parts.join(","), Vec::from_iter(parts.into_iter().rev()).join(","));
    for (turn, expected) in [
        ("x = '%s,part%d' % (x, i)", &forwards),
        ("x = '{},part{}'.format(x, i)", &forwards),
        ("x = ','.join([x, 'part%d' % i])", &forwards),
        ("x = 'part%d,%s' % (i, x)", &backwards),
        ("x = 'part{1},{0}'.format(x, i)", &backwards),
        ("x = ','.join(['part%d' % i, x])", &backwards),
    ] {
        assert_eq!(looped("''", turn, "x.strip(',')").trim_end(), expected, "{turn}");
    }
}

#[test]
fn a_list_is_used_up_by_slicing() {
    assert_eq!(looped("list(range(N)) + ['last']", "x = x[1:]", "x"), "- last\n");
}

#[test]
fn a_caught_error_does_not_search_for_a_hint() {
    let start = "struct.encode({'k%d' % i: i for i in range(N)})";
    let template = format!("#@ load('@ytt:struct', 'struct')\n#@ x = {start}\n");
    for read in ["x['missing']", "x.missing"] {
        let caught = render_linear(&format!("{template}--- #@ [assert.try_to(lambda: {read}) for _ in range(N)][-1]"));
        assert!(caught.contains("missing"), "{caught}");
    }
}

#[test]
fn a_library_is_given_values_again_and_again() {
    let result = "x.data_values().count\n-- _ytt_lib/a/values.yml\n#@data/values\n---\ncount: 0";
    assert_eq!(looped("library.get('a')", "x = x.with_data_values({'count': i + 1})", result), format!("{SIZE}\n"));
}

/// Data values that are declared by `annotation`, then a layer to set each, and then `last`.
fn layered(annotation: &str, last: &str) -> String {
    let keys = String::from_iter((0..SIZE).map(|i| format!("  k{i}: 0\n")));
    let layers = String::from_iter((0..SIZE).map(|i| format!("#@data/values\n---\nall: {{k{i}: 1}}\n")));
    let declared = format!("#@{annotation}\n---\nname: ''\nall:\n{keys}");
    format!("#@ load('@ytt:data', 'data')\n--- #@ data.values\n-- a.yml\n{declared}-- b.yml\n{layers}{last}")
}

#[test]
fn many_layers_set_wide_data_values() {
    let spelt = "#@data/values\n---\nname: no\n#@data/values\n---\nall: {k0: 2}";
    for (annotation, name) in [("data/values", "false"), ("data/values-schema", "\"no\"")] {
        let values = render_linear(&layered(annotation, spelt));
        assert!(values.starts_with(&format!("name: {name}\nall:\n  k0: 2\n")), "{}", &values[..40]);
        assert_eq!(values.matches(": 1\n").count(), SIZE - 1);
    }
}

#[test]
fn many_documents_add_to_a_schema_and_to_its_arrays() {
    let keys =
        (0..SIZE).map(|i| format!("#@data/values-schema\n---\nwide:\n  #@overlay/match missing_ok=True\n  k{i}: 1\n"));
    let schema = format!("#@data/values-schema\n---\nall: [0]\nwide: {{}}\n{}", String::from_iter(keys));
    let values = "#@data/values\n---\nall: [1]\n".repeat(SIZE);
    let template = "#@ load('@ytt:data', 'data')\n--- #@ [len(data.values.wide), len(data.values.all)]";
    let output = render_linear(&format!("{template}\n-- schema.yml\n{schema}-- values.yml\n{values}"));
    assert_eq!(output, format!("- {SIZE}\n- {SIZE}\n"));
}

/// The data value `hosts`, which has those annotations and that example, after `documents`.
fn hosts_after(declaration: &str, documents: impl Iterator<Item = String>) -> String {
    let values = String::from_iter(documents.map(|hosts| format!("#@data/values\n---\nhosts: {hosts}\n")));
    let template = "#@ load('@ytt:data', 'data')\n--- #@ data.values.hosts";
    format!("{template}\n-- schema.yml\n#@data/values-schema\n---\n{declaration}\n-- values.yml\n{values}")
}

const HOSTS: &str = "#@schema/map-of\nhosts:\n  example:\n    port: 80\n    zone: a\n    #@schema/map-of\n    tags: {example: 0}\n    \
    #@schema/nullable\n    tls: {key: k, days: 1}\n    aliases: [{name: x, ttl: 5}]";

#[test]
fn many_documents_add_keys_to_a_map_of() {
    let added = (0..SIZE).map(|i| format!("{{h{i}: {{zone: b}}, all: {{zone: b, tags: {{t{i}: 1}}}}}}"));
    let hosts = render(SIZE, 200, 8000, &hosts_after(HOSTS, added));
    assert_eq!(hosts.matches("  zone: b\n  port: 80\n").count(), SIZE);
    assert_eq!(hosts.matches(": 1\n").count(), SIZE);
}

#[test]
fn many_documents_add_keys_to_a_map_of_any_type() {
    let added = (0..SIZE).map(|i| format!("\n  #@overlay/match missing_ok=True\n  h{i}: 1"));
    assert_eq!(render_linear(&hosts_after("#@schema/type any=True\nhosts: {}", added)).lines().count(), SIZE);
}

#[test]
fn a_wide_map_is_explained_under_many_overlays() {
    let idle = "#@overlay/match by=overlay.all\n---\nmetadata: {labels: {k9: new}}";
    let template = format!("{}\n{idle}", overlays(INVENTORY, RELABEL));
    for path in ["metadata.labels", "metadata"] {
        let answer = run(Task::Explain(Query::new(path)), SIZE, 200, 16_000, &template);
        let steps: Vec<_> =
            answer.lines().filter_map(|line| line.split_once("merged: ")?.1.split_once(" -> ")).collect();
        assert_eq!(steps.len(), SIZE);
        assert!(
            steps[2].0.contains(r#""k1":"new","k2":2,"#) && steps[2].1.contains(r#""k2":"new","k3":3,"#),
            "{:?}",
            steps[2]
        );
        assert!(steps.iter().all(|(_, after)| after.ends_with('…')));
    }
}

#[test]
#[should_panic = "TYPE MISMATCH"]
fn a_wrong_value_among_many_layers_is_reported_though_the_next_mends_it() {
    render_linear(&layered("data/values-schema", "#@data/values\n---\nname: 1\n#@data/values\n---\nname: right"));
}

/// What finds hosts, where `K` is a small number.
const MATCHERS: &[&str] = &[
    "overlay.index(K)",
    "overlay.subset({'name': K})",
    "overlay.subset({'name': K})",
    "overlay.subset({'tags': {'t1': K}})",
    "overlay.subset({'ports': [K]})",
    "'name'",
    "overlay.and_op(overlay.subset({'tags': {'t1': 1}}), overlay.subset({'name': K}), lambda i, l, r: i % 3 > 0)",
    "overlay.or_op(overlay.subset({'name': K}), overlay.subset({'tags': {'t1': K + 2}}))",
    "overlay.and_op(overlay.not_op(overlay.index(K)), lambda i, l, r: l['name'] % 5 == K % 5)",
    "lambda i, l, r: 'tags' in l and 't2' not in l['tags']",
    "lambda i, l, r: 'tags' in l and (l['tags']['t1'] == K or len(l['tags']) < 40)",
    "lambda i, l, r: 'ports' in l and any([l['ports'][0] == port for port in [K]])",
    "lambda i, l, r: i >= 2 * K and i % 7 > 0",
    "lambda i, l, r: ('tags' if K % 2 else 'ports') in l",
    "lambda i, l, r: 'tags' in l and 't2' in (l['tags'] if K % 2 else l)",
    "lambda i, l, r: 'tags' in l and any(['t1' in tags and 't2' not in tags for tags in [l['tags']]])",
    "lambda i, l, r: (lambda: 'tags' in l and 't2' in l['tags'])()",
];

const EDITS: &[&str] = &[
    "#@overlay/insert before=True\n- {name: K}",
    "#@overlay/insert after=True, via=lambda left, _: left\n- {name: K}",
    "#@overlay/remove\n- {name: K}",
    "#@overlay/append\n- #@ host(K)",
    "#@overlay/replace\n- #@ host(K)",
    "- {name: K, tags: {t1: K}}",
    "- {name: K, tags: {t1: K}}",
    "- name: K\n  tags:\n    t1: K\n    #@overlay/remove\n    t2:",
    "- name: K\n  ports:\n  #@overlay/match by=overlay.index(0)\n  #@overlay/insert before=True\n  - K",
];

/// What a values document can say of one host.
const HOST_VALUES: &[&str] = &[
    "{}",
    "{port: K}",
    "{zone: zK, port: 1}",
    "{zone: no}",
    "{tags: {tK: K}}",
    "{tls: {days: K}}",
    "{tls: {key: kK}}",
    "{tls: null}",
    "{aliases: [{ttl: K}]}",
];

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    /// A document with an action ends a run of those that are checked ahead.
    #[test]
    fn values_documents_do_together_what_they_do_one_by_one(edits in vec((0..4_u8, select(HOST_VALUES), 0..9_u8), 30)) {
        let documents = edits.iter().map(|(host, values, number)| format!("{{h{host}: {}}}", values.replace('K', &number.to_string())));
        let together = hosts_after(HOSTS, documents);
        let one_by_one = together.replace("#@data/values\n", "#@data/values\n#@overlay/merge\n");
        prop_assert_eq!(render(1, 1 << 30, 1 << 30, &together), render(1, 1 << 30, 1 << 30, &one_by_one));
    }

    /// Each call in a comprehension starts afresh, with no lookup, gap or open editor.
    #[test]
    fn overlays_do_together_what_they_do_one_by_one(edits in vec((select(MATCHERS), select(EDITS), 0..40_usize), 60)) {
        let mut template = "#@ def host(name): return {'name': name, 'tags': {'t%d' % t: t for t in range(40)}, 'ports': list(range(40))}\n\
            #@ hosts, edits = [{'hosts': [host(name) for name in range(70)]}], []\n".to_owned();
        for (by, edit, number) in edits {
            let most = if edit.contains("insert") { 9 } else { 99 };
            let edit = format!(
                "#@overlay/match by={by}, when=lambda count: 0 < count and count < {most}\n\
                 #@overlay/match-child-defaults missing_ok=True\n{edit}"
            );
            template += &format!("#@ def edit():\nhosts:\n{}\n#@ end\n#@ edits.append(edit())\n", edit.replace('K', &number.to_string()));
        }
        let render = |end| render(1, 1 << 30, 1 << 30, &format!("{template}{end}"));
        let one_by_one = render("--- #@ [hosts.append(overlay.apply(hosts[-1], edit)) for edit in edits] and hosts[-1]");
        prop_assert_eq!(render("--- #@ overlay.apply(hosts[0], *edits)"), one_by_one);
    }
}
