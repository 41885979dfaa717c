//! Any project, written as the engine's tests write one: it ends within tight limits, the same way each time.

#![no_main]

#[allow(dead_code)]
#[path = "../../engine/tests/engine/case.rs"]
mod case;

use case::{Case, describe};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(mut case) = Case::parse(text) else { return };
    let limits = &mut case.request.limits;
    (limits.max_steps, limits.max_memory) = (limits.max_steps.min(20_000), limits.max_memory.min(8 << 20));
    limits.timeout = None;
    case.request.reusing = ytt_engine::Reusing::AfterOneRender;
    let Ok(program) = case.program() else { return };
    let [first, second] = [(); 2].map(|()| program.render(&case.request));
    let message = first.diagnostics.to_string();
    assert!(!message.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t')), "{message:?}");
    assert!(first.output.is_some() || !message.is_empty());
    first.diagnostics.iter().for_each(|diagnostic| drop(diagnostic.to_json()));
    // A later render reuses work and memory, so only one of the two may meet a limit.
    if !first
        .diagnostics
        .iter()
        .chain(second.diagnostics.iter())
        .any(|diagnostic| diagnostic.kind == ytt_engine::Kind::Limit)
    {
        assert_eq!(describe(&first), describe(&second));
    }
});
