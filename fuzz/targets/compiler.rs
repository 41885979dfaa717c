//! Any bytes, in each language: an error on a line of the file, or bytecode that passes the verifier.

#![no_main]

use bumpalo::Bump;
use ytt_compiler::{Options, Source};
use ytt_yaml::{FileId, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    compile(bytes, Source::Text(bytes));
    if let Ok(text) = read::decode(bytes, FileId::default()) {
        compile(text.as_bytes(), Source::Starlark(&text));
        compile(text.as_bytes(), Source::Yaml(&text));
    }
});

fn compile(bytes: &[u8], source: Source) {
    let options = Options {
        file: FileId::program(0),
        strict: false,
        ignore_unknown_comments: bytes.len().is_multiple_of(2),
        implicit_map_key_overrides: bytes.len().is_multiple_of(3),
        vocabulary: ytt_vm::vocabulary(&["data/values", "overlay/match"], &["data"]),
    };
    match ytt_compiler::compile(source, &Bump::new(), options) {
        Ok(unit) => drop(ytt_compiler::disassemble(&unit, bytes, options.vocabulary)),
        Err(error) => assert_ne!(error.first().pos.line, 0, "{error:?}"),
    }
}
