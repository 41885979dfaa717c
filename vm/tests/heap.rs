//! What safe code can do with references to the heap, and the collector must still get right.
//!
//! Debug builds overwrite what they free, so a reference that the collector missed shows as a wrong result.

use bumpalo::Bump;
use ytt_compiler::{Options, Source, bytecode::LoadSite, compile};
use ytt_vm::{
    Args, Builtin, Cells, Collecting, Holder, Limits, Loader, Module, Object, Result, Value, Vm, traced, vocabulary,
    with_vm,
};
use ytt_yaml::{FileId, Item, Node, Pos};

static HOST: Module = Module {
    name: "host",
    functions: &[
        // Keeps a list's elements in Rust while a callback empties the list.
        Builtin::new("hold", |vm, args| {
            let [list, callback] = args.exactly()?;
            let elements: Vec<_> = vm.iterate(list)?.collect();
            vm.call(callback, &[])?;
            vm.list(&elements)
        }),
        // Makes an array outside the heap, whose item is in the heap.
        Builtin::new("outside", |vm, args| {
            let item = Item::element(vm.node(args.exactly::<1>()?[0], Pos::NONE)?, Pos::NONE);
            Ok(vm.value(Node::array(vm.arena().alloc_slice_copy(&[item]))))
        }),
        // Makes an object with a place that can be set, and with a list's elements as they are now.
        Builtin::new("box", |vm, args| {
            let elements = args.exactly::<1>()?[0].as_cells().unwrap_or_default();
            Ok(vm.object(Boxed { value: Holder::new(Value::None), elements }))
        }),
    ],
};

struct Boxed<'v> {
    value: Holder<Value<'v>>,
    elements: Cells<'v>,
}

traced!(struct Boxed<'v> { value, elements });

impl<'v> Object<'v> for Boxed<'v> {
    fn type_name(&self) -> &'static str {
        "box"
    }

    fn methods(&self) -> &'static [Builtin] {
        const { &[Builtin::of_object("swap")] }
    }

    fn call(&'v self, vm: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
        let old = self.value.get();
        self.value.set(vm, args.exactly::<1>()?[0]);
        Ok(old)
    }

    fn elements(&self) -> Option<Cells<'v>> {
        Some(self.elements)
    }
}

struct Host;

traced!(static Host);

impl<'v> Loader<'v> for Host {
    fn load(&'v self, vm: &Vm<'v>, _: &LoadSite<'v>, values: &mut [Value<'v>]) -> Result<()> {
        values.fill(vm.object(HOST));
        Ok(())
    }
}

/// What `code` prints. It is the same however often the VM collects.
fn printed(code: &str) -> String {
    const PRELUDE: &str = "load('host', 'host')\n\
                           def churn():\n  return len([str(n) * 50 for n in range(30)])\nend\n\
                           def called(work):\n  return sorted([0], key=lambda _: work() and 0)\nend\n";
    let (source, arena) = (format!("{PRELUDE}{code}\n"), Bump::new());
    let options = Options {
        file: FileId::default(),
        strict: false,
        ignore_unknown_comments: false,
        implicit_map_key_overrides: false,
        vocabulary: vocabulary(&[], &[]),
    };
    let unit = compile(Source::Starlark(&source), &arena, options).unwrap();
    let [first, others @ ..] = [Collecting::Never, Collecting::WhenDue, Collecting::AtEveryChance].map(|collecting| {
        with_vm(&Bump::new(), Limits::NONE, |vm, _| {
            vm.set_collecting(collecting);
            vm.run(&unit, &Host).unwrap();
            String::from_utf8(vm.take_printed()).unwrap()
        })
    });
    assert_eq!(others, [first.clone(), first.clone()]);
    first.trim_end().to_owned()
}

#[test]
fn what_rust_holds_lasts_through_a_callback() {
    let code = "xs = [[str(n)] for n in range(2)]\nprint(host.hold(xs, lambda: [xs.clear(), churn()]))";
    assert_eq!(printed(code), r#"[["0"], ["1"]]"#);
}

#[test]
fn memory_outside_the_heap_keeps_what_it_refers_to() {
    assert_eq!(printed("x = host.outside(str(12) * 2)\nchurn()\ncalled(churn)\nprint(x[0])"), "1212");
}

#[test]
fn an_old_object_keeps_a_young_value() {
    let code = "box = host.box([])\ncalled(lambda: [box.swap([str(1)]), churn()])\nchurn()\nprint(box.swap(None))";
    assert_eq!(printed(code), r#"["1"]"#);
}

#[test]
fn elements_that_a_list_has_dropped_last_for_those_who_have_them() {
    let code = "xs = [[str(n)] for n in range(3)]\nbox = host.box(xs)\nxs.clear()\nchurn()\nprint(list(box))";
    assert_eq!(printed(code), r#"[["0"], ["1"], ["2"]]"#);
}

#[test]
fn slices_that_overlap_stay_whole() {
    let code = "t = tuple([str(n) for n in range(100)])\ns = ','.join(t) * 9\n\
                parts = [t[:1], t[60:], t[30:70], s[:600], s[1500:], s[500:1600]]\nt, s = None, None\nchurn()\n\
                print([len(''.join(part)) for part in parts[:3]], [part.count(',') for part in parts[3:]])";
    assert_eq!(printed(code), "[1, 80, 80] [208, 375, 378]");
}

#[test]
fn a_string_grows_in_place_across_collections() {
    let code = "s, kept = 'x' * 300, []\nfor n in range(200):\n  s = '(' + s + str(n % 10)\n  kept.append(s)\nend\n\
                print([text[-1] for text in kept[:3]], len(s), s.count('('), s.count('x'))";
    assert_eq!(printed(code), r#"["0", "1", "2"] 700 200 300"#);
}

#[test]
fn a_place_that_callbacks_set_again_and_again_keeps_its_last_value() {
    let code = "xs = [0, 0]\ndef fill():\n  for n in range(3000):\n    xs[n % 2] = str(n)\n  end\nend\n\
                called(fill)\nchurn()\nprint(xs)";
    assert_eq!(printed(code), r#"["2998", "2999"]"#);
}

/// Each place is old by the time that it is set, and each value has no other reference.
#[test]
fn an_old_generation_keeps_young_values() {
    let code = "def counter(n):\n  last = None\n  read = lambda: last\n  churn()\n  last = [str(n)]\n  return read\nend\n\
                xs, table, box, reads = [], {}, host.box([]), []\n\
                for n in range(40):\n  xs.append([str(n)])\n  table[str(n % 7)] = [str(n)]\n  box.swap([str(n)])\n\
                reads.append(counter(n))\n  latest = [str(n)]\n  churn()\nend\n\
                def show():\n  print(xs[-9], table['0'], box.swap(None), latest, [read()[0] for read in reads[::9]])\nend\n\
                show()";
    assert_eq!(printed(code), r#"["31"] ["35"] ["39"] ["39"] ["0", "9", "18", "27", "36"]"#);
}

#[test]
fn a_callback_with_generations_of_its_own_keeps_what_it_gave_an_outer_list() {
    let code = "xs = []\ndef fill():\n  own = []\n  for n in range(30):\n    xs.append([str(n)])\n\
                own.append([str(n)])\n    churn()\n  end\n  xs.append(own[::10])\nend\n\
                called(fill)\nchurn()\nprint(xs[:30:10], xs[30])";
    assert_eq!(printed(code), r#"[["0"], ["10"], ["20"]] [["0"], ["10"], ["20"]]"#);
}
