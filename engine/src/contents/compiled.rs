//! One file as bytecode and constant nodes.

use std::sync::Arc;

use bumpalo::Bump;
use self_cell::{MutBorrow, self_cell};
use ytt_compiler::{Language, Vocabulary, bytecode::Unit, compile_within};
use ytt_diagnostics::Result;
use ytt_vm::Vm;
use ytt_yaml::{FileId, read};

use crate::decode;

/// The options that change how a file is read. A private library can be asked for in any of them.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Dialect {
    pub strict: bool,
    pub ignore_unknown_comments: bool,
    pub implicit_map_key_overrides: bool,
}

/// All that decides what a file's bytes compile to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Reading {
    pub language: Language,
    /// Its comments are not code.
    pub is_plain: bool,
    pub dialect: Dialect,
}

pub(crate) struct Compiled(OwnedUnit);

/// The arena of a larger file grows as it is filled, so that the limits see it grow.
const LARGEST_FIRST_CHUNK: usize = 1 << 20;

struct Storage {
    bytes: Arc<Vec<u8>>,
    arena: MutBorrow<Bump>,
}

self_cell!(
    struct OwnedUnit {
        owner: Storage,
        #[covariant]
        dependent: Unit,
    }
);

impl Compiled {
    pub(super) fn compile(
        vm: &Vm<'_>,
        bytes: Arc<Vec<u8>>,
        file: FileId,
        reading: Reading,
        vocabulary: Vocabulary,
    ) -> Result<Self> {
        // Nodes take about as many bytes as their source, and one chunk is cheaper than many.
        let arena = MutBorrow::new(Bump::with_capacity(LARGEST_FIRST_CHUNK.min(bytes.len() + bytes.len() / 2)));
        let unit = OwnedUnit::try_new(Storage { bytes, arena }, |storage| {
            compile_unit(vm, &storage.bytes, storage.arena.borrow_mut(), file, reading, vocabulary)
        })?;
        Ok(Self(unit))
    }

    pub fn unit(&self) -> &Unit<'_> {
        self.0.borrow_dependent()
    }
}

fn compile_unit<'a>(
    vm: &Vm<'_>,
    bytes: &'a [u8],
    arena: &'a Bump,
    file: FileId,
    reading: Reading,
    vocabulary: Vocabulary,
) -> Result<Unit<'a>> {
    let Reading { language, is_plain, dialect } = reading;
    let Dialect { strict, ignore_unknown_comments, implicit_map_key_overrides } = dialect;
    let options =
        ytt_compiler::Options { file, strict, ignore_unknown_comments, implicit_map_key_overrides, vocabulary };
    let compile = |source| decode::guarded_in(vm, arena, |guard| compile_within(source, arena, options, guard));
    if language == Language::Text {
        return compile(ytt_compiler::Source::Text(bytes));
    }
    let text = decode::text_in(vm, arena, bytes, file)?;
    if is_plain {
        let options = read::Options { file, strict };
        let plain = decode::guarded_in(vm, arena, |guard| read::plain_within(text, arena, options, guard))?;
        let warnings = ytt_compiler::plain_file_warnings(file, text, &plain);
        return Ok(Unit::of_documents(file, text.as_bytes(), plain.documents, warnings));
    }
    compile(language.source(text))
}
