//! What holds for any project: no value, and no render, shows in another that shares its memory.

use std::thread;

use proptest::{
    collection::{btree_map, vec},
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use ytt_engine::{File, Options, Program, Request, Values};

use crate::case::describe;

#[derive(Clone, Debug)]
enum Tree {
    Number(u8),
    Array(Vec<Tree>),
    Map(Vec<(&'static str, Tree)>),
}

fn tree() -> impl Strategy<Value = Tree> {
    let map = |inner| {
        btree_map(select(&["a", "b", "c"][..]), inner, 1..4).prop_map(|entries| Tree::Map(Vec::from_iter(entries)))
    };
    let inner = (0..3u8).prop_map(Tree::Number).prop_recursive(
        3,
        12,
        3,
        move |inner| prop_oneof![1 => vec(inner.clone(), 1..3).prop_map(Tree::Array), 2 => map(inner)],
    );
    map(inner.boxed())
}

/// The items of a tree as a block, each under the annotations that `annotate` gives for its kind.
fn block(tree: &Tree, indent: usize, annotate: &mut dyn FnMut(bool) -> String) -> String {
    let items: Vec<(String, &Tree)> = match tree {
        Tree::Number(number) => return format!(" {number}\n"),
        Tree::Array(elements) => elements.iter().map(|element| ("-".to_owned(), element)).collect(),
        Tree::Map(entries) => entries.iter().map(|(key, value)| (format!("{key}:"), value)).collect(),
    };
    let mut text = "\n".to_owned();
    for (start, value) in items {
        let annotations = annotate(matches!(tree, Tree::Array(_)));
        text += &format!("{annotations}{:indent$}{start}{}", "", block(value, indent + 2, annotate));
    }
    text
}

fn plain(tree: &Tree, indent: usize) -> String {
    block(tree, indent, &mut |_| String::new())
}

fn overlay(tree: &Tree, choices: &[usize]) -> String {
    const ACTIONS: [&str; 6] = ["merge", "merge", "replace or_add=True", "remove", "insert before=True", "append"];
    let mut choices = choices.iter().cycle();
    block(tree, 0, &mut |in_array| {
        let action = ACTIONS[choices.next().unwrap() % if in_array { 6 } else { 4 }];
        let matching = if in_array { "by=overlay.all, expects='0+'" } else { "missing_ok=True" };
        format!("#@overlay/match {matching}\n#@overlay/{action}\n")
    })
}

/// The same constant twice, from a function and from an alias, with an overlay on one use of each if `edit` is set.
fn project(constant: &Tree, edits: &str) -> Program {
    let (constant, indented) = (plain(constant, 0), plain(constant, 2));
    let template = format!(
        "#@ load('@ytt:data', 'data')\n#@ load('@ytt:overlay', 'overlay')\n\
         #@ def constant():{constant}#@ end\n#@ def edits():{edits}#@ end\n#@ shared = constant()\n\
         #@ edited = overlay.apply(shared, edits()) if data.values.edit else shared\n\
         --- #@ shared\n---\ndefaults: #@ data.values.defaults\n\
         ---\nfirst: &first{indented}second: *first\n--- #@ edited\n\
         #@ if/end data.values.edit:\n#@overlay/match by=overlay.index(2)\n---\nfirst: #@ edits()\n"
    );
    let values = format!("#@data/values\n---\nedit: false\ndefaults:{indented}");
    Program::compile(vec![File::new("t.yml", template), File::new("values.yml", values)], &Options::default()).unwrap()
}

fn request(values: &str) -> Request {
    let mut request = Request::default();
    request.values.push(Values::documents("job.yml", values));
    request
}

proptest! {
    #![proptest_config(Config { cases: 150, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn an_overlay_never_changes_a_shared_constant(constant in tree(), edits in tree(), choices in vec(0..12_usize, 1..8)) {
        let program = project(&constant, &overlay(&edits, &choices));
        let before = program.render(&request("")).into_result().unwrap();
        for _ in 0..2 {
            // An overlay that does not fit must do no harm either.
            if let Some(edited) = program.render(&request("edit: true")).output {
                let alias = |output: &ytt_engine::Output| {
                    String::from_utf8_lossy(output.document(2).unwrap()).split_once("second:").unwrap().1.to_owned()
                };
                prop_assert_eq!(edited.document(0), before.document(0));
                prop_assert_eq!(alias(&edited), alias(&before));
            }
            program.render(&request(&format!("defaults:{}", plain(&edits, 2))));
            let after = program.render(&request("")).into_result().unwrap();
            prop_assert_eq!(after.stream(), before.stream());
        }
    }
}

proptest! {
    #![proptest_config(Config { cases: 30, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn threaded_and_serial_renders_agree(
        constant in tree(),
        edits in tree(),
        choices in vec(0..12_usize, 1..8),
        jobs in vec((any::<bool>(), tree()), 8),
    ) {
        let job = |(edit, defaults): &(bool, Tree)| {
            request(&format!("edit: {edit}\ndefaults:{}", plain(defaults, 2)))
        };
        let (requests, edits) = (Vec::from_iter(jobs.iter().map(job)), overlay(&edits, &choices));
        let alone: Vec<_> = requests.iter().map(|request| describe(&project(&constant, &edits).render(request))).collect();
        let program = project(&constant, &edits);
        thread::scope(|scope| {
            for first in 0..4 {
                let (program, turns) = (&program, requests.iter().zip(&alone).cycle().skip(2 * first).take(8));
                scope.spawn(move || turns.for_each(|(request, alone)| assert_eq!(describe(&program.render(request)), *alone)));
            }
        });
    }
}

/// Long strings and lists grow in place, beside the values that share their memory. Each step joins two earlier values,
/// or slices one, and all of them must still be what copying would have made.
fn check_joins(steps: &[(usize, usize, usize)], wrap: &str, unwrap: &str) {
    let mut values = vec!["ab".repeat(150), "c".to_owned(), "defgh".to_owned(), String::new()];
    let mut code = String::from_iter(
        values.iter().map(|text| format!("#@ v.append({})\n", wrap.replace('X', &format!("'{text}'")))),
    );
    for &(choice, back, other) in steps {
        let (a, b) = (values.len() - 1 - back, other % values.len());
        let (expression, value) = match choice {
            _ if values[a].len() > 5000 => (format!("v[{a}][:300]"), values[a][..300].to_owned()),
            0 => (format!("v[{a}][1:]"), values[a].get(1..).unwrap_or_default().to_owned()),
            1 => (format!("v[{a}][:-1]"), values[a][..values[a].len().saturating_sub(1)].to_owned()),
            2..6 => (format!("v[{b}] + v[{a}]"), format!("{}{}", values[b], values[a])),
            _ => (format!("v[{a}] + v[{b}]"), format!("{}{}", values[a], values[b])),
        };
        code += &format!("#@ v.append({expression})\n");
        values.push(value);
    }
    let template = format!("#@ v = []\n{code}--- #@ '.'.join([{unwrap} for x in v])");
    let program = Program::compile(vec![File::new("t.yml", template)], &Options::default()).unwrap();
    assert_eq!(describe(&program.render(&Request::default())), values.join(".") + "\n");
}

proptest! {
    #![proptest_config(Config { cases: 40, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn joining_changes_no_earlier_value(
        steps in vec((0..12_usize, prop_oneof![4 => Just(0), 1 => 0..4_usize], prop_oneof![8 => 1..4_usize, 1 => 0..99_usize]), 1..40),
    ) {
        let steps = [&[(6, 3, 1)], &steps[..]].concat();
        check_joins(&steps, "X", "x");
        check_joins(&steps, "list(X.elems())", "''.join(x)");
    }
}
