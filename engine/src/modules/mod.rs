//! The `@ytt:` modules that need nothing but their arguments.

mod assert;

use ytt_vm::Module;

/// Each is loaded as `@ytt:NAME`, and exports itself as `NAME`.
pub(crate) static MODULES: &[Module] = &[assert::MODULE];
