//! Any bytes, in each language: an error on a line of the file, or bytecode that passes the verifier.

#![no_main]

use bumpalo::Bump;
use ytt_compiler::{Language, Options};
use ytt_yaml::{FileId, read};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    compile(bytes, Language::Text);
    if let Ok(text) = read::decode(bytes, FileId::default()) {
        compile(text.as_bytes(), Language::Starlark);
        compile(text.as_bytes(), Language::Yaml);
    }
});

fn compile(source: &[u8], language: Language) {
    let options = Options {
        file: FileId::program(0),
        strict: false,
        ignore_unknown_comments: source.len().is_multiple_of(2),
        implicit_map_key_overrides: source.len().is_multiple_of(3),
        vocabulary: ytt_vm::vocabulary(&["data/values", "overlay/match"], &["data"]),
    };
    match ytt_compiler::compile(source, language, &Bump::new(), options) {
        Ok(unit) => drop(ytt_compiler::disassemble(&unit, source, options.vocabulary)),
        Err(error) => assert_ne!(error.first().pos.line, 0, "{error:?}"),
    }
}
