//! Definition, references and rename.

use serde_json::{Value, json};

use crate::editor::{Editor, with};

const APP: &str = "config/app.yml";

/// A rename that missed one of these would change the output with no error.
const PROBES: &str = r#"#@ load("@ytt:data", "data")
#@ app = data.values.app
probes: #@ [hasattr(app, "size"), getattr(data.values.app, "size", "none"), "size" in app]
"#;

fn editor() -> Editor {
    Editor::new(&[
        ("config/schema.yml", "#@data/values-schema\n---\napp:\n  size: 1\n  ports:\n  - {name: a, size: 0}\n"),
        ("config/values.yml", "#@data/values\n---\napp:\n  \"size\": 2\n"),
        ("environments/prod.yml", "app:\r\n  size: 3\r\n"),
        ("unrelated.yml", "size: 4\nkind: A\n"),
        ("config/helpers.star", "def label(name, tier=\"a\"):\n  return name + tier\nend\n"),
        ("config/other.yml", "#@ load(\"helpers.star\", tag=\"label\")\na: #@ tag(\"a\")\n"),
        ("config/probes.yml", PROBES),
        ("config/worker.yml", "#@library/ref \"@jobs/worker\"\n#@data/values\n---\nsize: 5\n"),
        ("config/_ytt_lib/jobs/worker/schema.yml", "#@data/values-schema\n---\nsize: 0\n"),
        ("config/_ytt_lib/jobs/worker/job.yml", "#@ load(\"@ytt:data\", \"data\")\nsize: #@ data.values.size\n"),
        ("config/_ytt_lib/jobs/worker/api.star", "port = 80\n"),
        (
            APP,
            r#"#@ load("@ytt:data", "data")
#@ load("@ytt:library", "library")
#@ load("@ytt:template", "template")
#@ load("helpers.star", "label")
#@ load("@jobs/worker:api.star", "port")
#@ app = data.values.app
#@ def worker_values():
size: #@ app["size"]
#@ end
#@ worker = library.get("jobs/worker").with_data_values({"size": 6})
#@yaml/text-templated-strings
---
😀: #@ label("x", tier=str(data.values.app.size))
text: "😀 (@= str(app.size) @)"
sizes: #@ [item.size for item in app.ports] + [port, worker.export("port")]
--- #@ template.replace(worker.with_data_values(worker_values()).eval())
"#,
        ),
    ])
}

fn rename(editor: &mut Editor, name: &str, passage: &str, new_name: &str) -> Result<Value, String> {
    let at = editor.find(name, passage);
    editor.try_request("textDocument/rename", with(at, json!({"newName": new_name})))
}

#[test]
fn definitions_are_found() {
    let mut editor = editor();
    for (name, passage, expected) in [
        (APP, "values.app.si‸ze", "config/schema.yml:4 'size'"),
        (APP, "item.‸size", "config/schema.yml:6 'size'"),
        (APP, "str(a‸pp.size)", "config/app.yml:6 'app'"),
        (APP, "lab‸el(\"x\"", "config/helpers.star:1 'label'"),
        (APP, "ti‸er=", "config/helpers.star:1 'tier'"),
        (APP, "help‸ers.star", "config/helpers.star:1 ''"),
        (APP, "[po‸rt,", "config/_ytt_lib/jobs/worker/api.star:1 'port'"),
        (APP, "{\"si‸ze\"", "config/_ytt_lib/jobs/worker/schema.yml:3 'size'"),
        ("config/other.yml", "ta‸g(", "config/helpers.star:1 'label'"),
        ("environments/prod.yml", "si‸ze", "config/schema.yml:4 'size'"),
        ("config/_ytt_lib/jobs/worker/job.yml", "values.s‸ize", "config/_ytt_lib/jobs/worker/schema.yml:3 'size'"),
    ] {
        let at = editor.find(name, passage);
        let found = editor.request("textDocument/definition", at);
        assert!(found.is_object(), "{passage}");
        assert_eq!(editor.describe(&found["uri"], &found["range"]), expected, "{passage}");
    }
}

#[test]
fn references_tell_namesakes_apart() {
    let mut editor = editor();
    let mut report = String::new();
    for passage in ["values.app.si‸ze", "{\"si‸ze\"", "lab‸el(\"x\"", "[po‸rt,"] {
        let at = with(editor.find(APP, passage), json!({"context": {"includeDeclaration": true}}));
        report += &format!("{passage}\n");
        for found in editor.request("textDocument/references", at).as_array().unwrap() {
            report += &format!("  {}\n", editor.describe(&found["uri"], &found["range"]));
        }
    }
    insta::assert_snapshot!(report);
}

#[test]
fn a_renamed_project_still_renders() {
    let mut editor = editor();
    editor.open(APP);
    let whole = with(editor.file(APP), json!({"whole": true}));
    let before = editor.request("ytt/preview", whole.clone());
    assert_eq!(before["failed"], false, "{}", before["text"]);
    for (passage, new_name) in [
        ("values.app.si‸ze", "count"),
        ("{\"si‸ze\"", "workers"),
        ("lab‸el(\"x\"", "caption"),
        ("ti‸er=", "layer"),
        ("[po‸rt,", "number"),
        ("#@ a‸pp =", "settings"),
    ] {
        let edit = rename(&mut editor, APP, passage, new_name).unwrap();
        editor.apply_all(&edit);
        assert!(editor.text(APP).contains(new_name));
        assert_eq!(editor.request("ytt/preview", whole.clone())["text"], before["text"], "{passage}");
    }
    assert_eq!(editor.text("environments/prod.yml"), "app:\r\n  count: 3\r\n");
    assert_eq!(editor.text("unrelated.yml"), "size: 4\nkind: A\n");
    assert_eq!(editor.diagnostics(), [""; 0]);
}

#[test]
fn a_rename_reaches_the_keys_in_defaults_examples_and_expressions() {
    let schema = r#"#@ def spare():
- port: 1
#@ end
#@data/values-schema
---
#@schema/default [{"port": 2}, {"tls": {"port": 30}}]
#@schema/examples ("one", [{"port": 3}]), ("none", [])
listeners:
- port: 4
  #@schema/default {"port": 31}
  tls: {port: 32}
#@schema/default spare()
others:
- port: 33
"#;
    let values = "#@data/values\n---\nlisteners:\n- #@ {\"port\": 5}\n";
    let app = "#@ load('@ytt:data', 'data')\nall: #@ data.values\n";
    let mut editor = Editor::new(&[("config/schema.yml", schema), ("config/values.yml", values), (APP, app)]);
    for passage in ["- po‸rt: 4", "- po‸rt: 33"] {
        let edit = rename(&mut editor, "config/schema.yml", passage, "number").unwrap();
        editor.apply_all(&edit);
    }
    let mut expected = schema.replace("- port", "- number");
    for end in ["\": 2}", "\": 3}"] {
        expected = expected.replace(&format!("port{end}"), &format!("number{end}"));
    }
    assert_eq!(editor.text("config/schema.yml"), expected);
    assert_eq!(editor.text("config/values.yml"), values.replace("port", "number"));
    assert_eq!(editor.diagnostics(), [""; 0]);
}

#[test]
fn a_rename_that_would_break_something_is_refused() {
    let mut editor = editor();
    for (passage, new_name, reason) in [
        ("values.app.si‸ze", "ports", "already"),
        ("values.app.si‸ze", "pod-count", "not a name"),
        ("#@ a‸pp =", "worker", "already means"),
        ("#@ a‸pp =", "str", "already means"),
        ("#@ a‸pp =", "if", "not a name"),
        ("lab‸el(\"x\"", "_label", "cannot be loaded"),
        ("st‸r(", "text", "can be renamed"),
    ] {
        let outcome = rename(&mut editor, APP, passage, new_name);
        assert!(outcome.clone().is_err_and(|error| error.contains(reason)), "{new_name}: {outcome:?}");
    }
    editor.set("config/other.yml", "#@ load(\"helpers.star\", \"label\")\na: #@ label(\n");
    assert!(rename(&mut editor, APP, "lab‸el(\"x\"", "caption").unwrap_err().contains("syntax error"));
}
