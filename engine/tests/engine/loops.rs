//! A loop takes back the memory of its turns, and nothing that can still be reached is lost with it.

use proptest::{
    prelude::*,
    sample::select,
    test_runner::{Config, RngSeed},
};
use ytt_engine::{Diagnostics, File, Options, Program, Request};

const SURROUNDINGS: &str = r#"#@ load("@ytt:data", "data")
#@ load("@ytt:ip", "ip")
#@ load("@ytt:json", "json")
#@ load("@ytt:overlay", "overlay")
#@ load("@ytt:regexp", "regexp")
#@ load("@ytt:struct", "struct")
#@ load("@ytt:url", "url")
#@ load("@ytt:yaml", "yaml")
#@ def nodes(x):
name: &name #@ str(x)
again: *name
#@ end
#@ def edit(x):
#@overlay/replace via=lambda left, right: str(x)
name:
#@ end
#@ def add(xs, x):
#@   for n in range(2):
#@     xs.append([str(x)[:20], n]) if n else str(n)
#@   end
#@   return xs
#@ end
#@ def deep(n):
#@   return [deep(n - 1), str(n)][1] if n else ""
#@ end
#@ def matched(x):
#@overlay/match by=overlay.subset({"name": "0"}), expects=lambda n: [x, n] != []
-
  #@overlay/match missing_ok=True
  also: #@ [str(x)]
#@ end
#@ def counter(x):
#@   seen = [str(x)]
#@   seen.append(lambda y=[x]: seen[:1] + y)
#@   return seen
#@ end
START
#@   kept, table, carried, text, pinned, i = [], {}, None, "-" * 300, [], 0
#@   captured, has_late = "start", False
#@   while False:
#@     late = None
#@   end
#@   read = lambda: captured
#@   calls, pair, twins, keyed, base, patch = [], (0, 0), (0, 0), {0: 0}, [{"name": "0"}], []
#@   for turn in range(6):
#@     own = [str(turn)]
BODY
#@   end
#@   result = [kept, table, str(carried), text, read(), data.values, str(late) if has_late else None]
#@   result += [[str(f()) for f in calls], str(pair), keyed[keyed.keys()[0]], overlay.apply(base, patch)]
FINISH
---
result: #@ result
"#;

const VALUES: &str = "#@data/values\n---\nlists: [{a: [1]}, {a: [2]}, {a: [3]}]\n";

/// Each makes a value in a new way. `i` differs from one statement to the next.
const VALUES_MADE: &[&str] = &[
    "str(i)",
    "[i, str(i)]",
    "(str(i), i)",
    "{str(i): [i]}",
    "{str(i): i}.items()[0]",
    "[str(n) for n in range(i % 9) if n]",
    "{str(n): n for n in range(i % 20)}",
    "(1 << 70) + i",
    "('x' * 300 + str(i) + 'y')[290:]",
    "('a-%d' % i).split('-')[1]",
    "struct.decode(struct.make(a=str(i)))",
    "struct.encode({str(n): n for n in range(i % 3, 40)})['20']",
    "yaml.decode(json.encode({'a': [i]}))",
    "nodes(i)",
    "yaml.decode('a: !Ref x%d' % i)",
    "regexp.replace('[0-9]', str(i), lambda digit: add([], digit)[0][0])",
    "overlay.apply(nodes(0), edit(i))",
    "ip.parse_cidr('10.0.%d.1/24' % (i % 200))[1].addr().string()",
    "url.parse('https://u:p@h/%d' % i).without_user().string()",
    "struct.bind(add, [])(i)",
    "add([], i)",
    "deep(i % 30)",
    "sorted([str(i), '5'], key=lambda s: add([], s))",
    "len(data.values.lists[i % 3].a)",
    "(own + [str(i)] * 20 + [i] + [str(i)])[2:]",
];

/// Each does something with `$`. Most let it die.
const USES: &[&str] = &[
    "str($)",
    "x = $; i += len(str(x))",
    "x = [$]; y = x; x = $; i += len(str(y))",
    "own.append($); i += len(str(own))",
    "own = [$]",
    "kept.append($)",
    "kept.append($) if i % 5 == 0 else None",
    "kept += [$]",
    "kept = kept + [$]",
    "kept.insert(0, $); kept[-1] = $",
    "add(kept, $)",
    "struct.bind(add, kept)($)",
    "x = struct.bind(str, $); i += len(str(carried)); carried = [x(), x]",
    "table[str(i % 3)] = $",
    "table.setdefault(str(i), $)",
    "table.update(a=$)",
    "i += len(str(carried)); carried = $",
    "carried = (lambda x: [x].index)($); i += len(str(carried))",
    "captured = $",
    "calls = calls[-2:] + [counter($)[1]]; i += len(str(calls[0]()))",
    "x = [$]; pair = (x, x)",
    "pair[0].append(i) if pair[0] else None; i += len(str(pair[1]))",
    "x = struct.make(a=$); pair = ([x], [x])",
    "x = counter(i)[1]; keyed = {(x, 'k'): $}; keyed.update({n: n for n in range(i % 20)})",
    "patch = matched($); base = overlay.apply(base, patch) if i % 4 == 0 and len(str(base)) < 99 else base",
    "carried = [$]; carried.append(carried.append); carried.append(carried)",
    "text += str($)",
    "i += len(str(late)) if has_late else 0; late = $; has_late = True",
    "data.values.lists[i % 3].a.append($)",
];

/// `END` stands wherever a turn can end.
fn block() -> impl Strategy<Value = String> {
    let statement = (select(USES), select(VALUES_MADE))
        .prop_map(|(usage, value)| format!("i += 1\n{}\n", usage.replace('$', &format!("({value})"))));
    statement.prop_recursive(3, 8, 3, |inner| {
        let shapes = [
            "$",
            "for _ in range(4):\n$END\nend\n",
            "for _ in [str(i), str(i), str(i)]:\nown = []\n$END\nend\n",
            "while i % 7:\n$i += 7 - i % 7 if i % 3 == 0 else 1\nEND\nif i % 11 < 3:\nbreak\nend\nend\n",
            "if i % 2:\n$end\n",
            "$if i % 3 == 0:\nEND\ncontinue\nend\n",
        ];
        (select(Vec::from(shapes)), prop::collection::vec(inner, 1..3))
            .prop_map(|(shape, parts)| shape.replace('$', &parts.concat()))
    })
}

/// The loops are in a function, and then at the top level, where their variables are globals.
fn render(body: &str, max_memory: u64) -> Result<String, Diagnostics> {
    let in_function =
        render_between("#@ def main():", body, "#@ return result\n#@ end\n#@ result = main()", max_memory)?;
    assert_eq!(render_between("", body, "", max_memory)?, in_function);
    Ok(in_function)
}

fn render_between(start: &str, body: &str, finish: &str, max_memory: u64) -> Result<String, Diagnostics> {
    let body: Vec<_> = body.lines().map(|line| format!("#@ {line}")).collect();
    let template = SURROUNDINGS.replace("START", start).replace("BODY", &body.join("\n")).replace("FINISH", finish);
    let files = vec![File::new("t.yml", template), File::new("v.yml", VALUES)];
    let mut request = Request::default();
    request.limits.max_memory = max_memory;
    let output = Program::new(files, &Options::default())?.render(&request).into_result()?;
    Ok(String::from_utf8_lossy(output.stream()).into_owned())
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn taking_memory_back_changes_no_result(body in block()) {
        let body = body + "END\n";
        // A list from before the loops that is added to in each turn keeps everything.
        let kept = render(&body.replace("END", "pinned.append(0)"), 1 << 30).unwrap();
        prop_assert_eq!(render(&body.replace("END", ""), 1 << 30).unwrap(), kept);
    }
}

#[test]
fn short_lived_values_take_no_more_memory_than_one_turn() {
    for value in VALUES_MADE.iter().filter(|value| !value.contains("nodes")) {
        let body = format!("for n in range(2000):\nx = {value}\ny = [x] * 40\ni = n % 50\nend");
        assert_eq!(render(&body, 2 << 20).err().map(|error| error.to_string()), None, "{value}");
    }
}

#[test]
fn what_was_known_about_freed_memory_is_forgotten() {
    let indexed_keys = "x = struct.encode({str(10 + (k + n) % 40): k for k in range(40)})[str(10 + n % 40)]";
    let spare_room = "grown = 'g' * 300 + 'a' + 'b' if n % 2 else 'g' * (n // 2)\nnear = 'n' * 300\n\
                      longer = 'l' * 256 + 'tail' * 20\nx = len(near.strip('n')) + len(grown.strip('gab'))";
    for turn in [indexed_keys, spare_room] {
        render(&format!("for n in range(3000):\n{turn}\nfail(n) if x else None\nend"), 1 << 30).unwrap();
    }
}

#[test]
fn a_variable_that_is_first_set_in_a_turn_lasts_if_a_later_one_reads_it() {
    let turn = "fail(n) if n and previous != [str(n - 1)] else None\nprevious = [str(n)]";
    let clutter = "x = [n] * 9";
    render(&format!("while False:\nprevious = None\nend\nfor n in range(3000):\n{clutter}\n{turn}\nend"), 1 << 30)
        .unwrap();
}

#[test]
fn a_value_that_is_copied_in_each_turn_takes_the_memory_of_a_few() {
    for (start, turn) in [
        ("[]", "[n] + x"),
        ("()", "x + (n,)"),
        ("{}", "dict(x, **{str(n): n})"),
        ("set([])", "x | set([n])"),
        ("'a' * 20000", "x.replace('a', 'b', 1)"),
        ("{str(k): 0 for k in range(1000)}", "overlay.apply(x, {str(n): n})"),
    ] {
        let body = format!("x = {start}\nfor n in range(1000 if turn else 0):\nx = {turn}\nend\ni = len(x)");
        assert_eq!(
            render(&format!("{body}\nif turn:\nbreak\nend"), 3 << 20).err().map(|it| it.to_string()),
            None,
            "{turn}"
        );
    }
}

/// If each loop tried to copy it, this would take fifty times as long.
#[test]
fn a_value_that_is_returned_through_many_loops_is_not_copied_by_each() {
    let template = "#@ def make(depth):\n#@ for n in range(3):\n#@ if n < 2:\n#@ made = str(n) * 9\n#@ else:\n\
                    #@ made = make(depth - 1) if depth else [[k] for k in range(50000)]\n#@ end\n#@ end\n\
                    #@ return made\n#@ end\n--- #@ [len(make(30000)) for again in range(4)]";
    let program = Program::new(vec![File::new("t.yml", template)], &Options::default()).unwrap();
    assert_eq!(program.render(&Request::default()).into_result().unwrap().stream(), b"- 50000\n".repeat(4));
}

#[test]
fn values_that_last_still_count() {
    let refusal = render("for n in range(2000):\nkept.append([n] * 40)\nend", 2 << 20).unwrap_err();
    assert!(refusal[0].message.contains("memory limit"), "{refusal}");
}
