//! Renders every project under `tests/cases`. A new test is a new file there: see [`crate::case`] for the format.

use crate::case::Case;

#[test]
fn cases() {
    insta::glob!("../cases", "**/*.case", |path| {
        let report: Vec<String> =
            Case::all_in(path).iter().map(|case| format!("=== {}\n{}", case.title, case.report())).collect();
        insta::with_settings!({
            snapshot_path => path.parent().unwrap(),
            snapshot_suffix => "",
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), report.join("\n"));
        });
    });
}
