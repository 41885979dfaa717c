//! What an input holds, and what is worked out from that alone: the bytecode of a file, and the tree of a values file.
//!
//! Nothing here knows a file's path or its place in a project. So every program and request that has a clone of the same
//! [`crate::File`] or [`crate::Values`] shares one read, and one compilation.

mod compiled;
mod identity;
mod once_map;
mod once_work;
mod recent;
mod values;

use std::{
    io,
    sync::{
        Arc, OnceLock,
        atomic::{AtomicBool, Ordering},
    },
};

use ytt_compiler::Vocabulary;
use ytt_diagnostics::Result;
use ytt_vm::Vm;
use ytt_yaml::FileId;

pub(crate) use compiled::{Compiled, Dialect, Reading};
use identity::Identity;
pub(crate) use once_map::OnceMap;
use once_work::OnceWork;
pub(crate) use recent::RecentContents;
pub(crate) use values::ValuesText;

/// The contents of one file.
pub(crate) struct Contents {
    identity: Identity,
    bytes: Bytes,
    compilations: OnceMap<Reading, Compilation>,
}

#[derive(Clone)]
enum Bytes {
    Ready(Arc<Vec<u8>>),
    Lazy(Arc<LazyBytes>),
}

struct LazyBytes {
    read: Box<dyn Fn() -> io::Result<Vec<u8>> + Send + Sync>,
    result: OnceLock<io::Result<Arc<Vec<u8>>>>,
}

#[derive(Default)]
struct Compilation {
    /// Some thread has taken the work on, so others that only work ahead can pass it by.
    is_claimed: AtomicBool,
    result: OnceWork<Compiled>,
}

impl Contents {
    pub fn new(bytes: Vec<u8>) -> Arc<Self> {
        Self::of(Bytes::Ready(Arc::new(bytes)))
    }

    pub fn lazy(read: impl Fn() -> io::Result<Vec<u8>> + Send + Sync + 'static) -> Arc<Self> {
        Self::of(Bytes::Lazy(Arc::new(LazyBytes { read: Box::new(read), result: OnceLock::new() })))
    }

    /// The same bytes with another id, for a file that stands twice in one project.
    pub fn duplicate(&self) -> Arc<Self> {
        Self::of(self.bytes.clone())
    }

    fn of(bytes: Bytes) -> Arc<Self> {
        Arc::new(Self { identity: Identity::new(), bytes, compilations: OnceMap::default() })
    }

    /// What the positions in its nodes and bytecode refer to it by.
    pub fn id(&self) -> FileId {
        self.identity.id()
    }

    /// The bytes, which are read on the first call.
    pub fn bytes(&self) -> Result<&Arc<Vec<u8>>, &io::Error> {
        match &self.bytes {
            Bytes::Ready(bytes) => Ok(bytes),
            Bytes::Lazy(lazy) => lazy.result.get_or_init(|| (lazy.read)().map(Arc::new)).as_ref(),
        }
    }

    pub fn bytes_if_read(&self) -> Option<&[u8]> {
        match &self.bytes {
            Bytes::Ready(bytes) => Some(bytes),
            Bytes::Lazy(lazy) => Some(lazy.result.get()?.as_ref().ok()?),
        }
    }

    /// The result of compiling `bytes`, which must be those of [`Contents::bytes`]. The first call does the work.
    pub fn compiled(
        &self,
        vm: &Vm<'_>,
        bytes: &Arc<Vec<u8>>,
        reading: Reading,
        vocabulary: Vocabulary,
    ) -> Result<&Compiled> {
        let compile = || Compiled::compile(vm, Arc::clone(bytes), self.id(), reading, vocabulary);
        self.compilations.get(reading).result.get_or_do(vm, bytes.len(), compile)
    }

    /// Whether the caller is the first to offer to compile the file.
    pub fn claim(&self, reading: Reading) -> bool {
        let is_claimed = &self.compilations.get(reading).is_claimed;
        // Looking first spares a write to memory that other cores are reading.
        !is_claimed.load(Ordering::Relaxed) && !is_claimed.swap(true, Ordering::Relaxed)
    }

    /// One for each way in which the file has been compiled so far.
    pub fn compilations(&self) -> impl Iterator<Item = &Compiled> {
        self.compilations.values().filter_map(|compilation| compilation.result.get())
    }
}
