//! A library, with the values that it is to be evaluated with.

use ytt_diagnostics::Result;
use ytt_vm::{Struct, Value, Vm, traced};
use ytt_yaml::Node;

use super::{
    Session,
    kept_modules::KeptModules,
    layer::{Addressed, Layer},
    load::Scope,
    reuse::Reuse,
};
use crate::{
    contents::Dialect,
    explain::Recorder,
    overlay::{Overlay, Style},
    project::{DirectoryId, Plan, SourceFile},
};

const VALUES: &[u8] = b"values";

/// The root library, or a private one.
#[derive(Clone, Copy)]
pub(super) struct Library<'v> {
    pub session: &'v Session<'v>,
    pub root: DirectoryId,
    pub dialect: Dialect,
    pub skip_validation: bool,
    /// What is given from outside, in order: for this library, and for those within it.
    pub layers: &'v [Layer<'v>],
    /// It has one if a value is being explained.
    pub recorder: Option<&'v Recorder<'v>>,
    pub reuse: Reuse<'v>,
}

/// What the files that run in one phase of a library see.
pub(super) struct LibraryContext<'v> {
    pub library: Library<'v>,
    /// The fields of `@ytt:data`. They are one for all the files, as in the reference: a list in `values` that one
    /// changes is changed for the next.
    pub data: &'v Struct<'v>,
    /// What `data.values` shows, before any template changed it.
    pub final_values: Node<'v>,
    pub addressed: &'v [Addressed<'v>],
    pub modules: KeptModules<'v>,
}

traced!(struct Library<'v> { session, root, dialect, skip_validation, layers, recorder, reuse });
traced!(struct LibraryContext<'v> { library, data, final_values, addressed, modules });
traced!(static Dialect);

impl<'v> Library<'v> {
    pub fn new(session: &'v Session<'v>, root: DirectoryId, dialect: Dialect) -> Self {
        let skip_validation = session.request.skip_validation;
        Self { session, root, dialect, skip_validation, layers: &[], recorder: None, reuse: Reuse::None }
    }

    pub fn with_layers(self, layers: &'v [Layer<'v>]) -> Self {
        Self { layers, ..self }
    }

    pub fn plan(&self, vm: &Vm<'v>) -> Result<&'v Plan> {
        self.session.project.plan(vm, self.root, self.dialect)
    }

    pub fn overlay<'a>(&self, vm: &'a Vm<'v>, style: Style) -> Overlay<'a, 'v> {
        Overlay { vm, style, explained: self.session.explained(), drops_annotations: false, is_last: false }
    }
}

impl<'v> LibraryContext<'v> {
    pub fn new(
        vm: &Vm<'v>,
        library: Library<'v>,
        values: Node<'v>,
        addressed: &'v [Addressed<'v>],
    ) -> Result<&'v Self> {
        let data = vm.structure(&[(VALUES, vm.view(values)?)])?.to("data")?;
        Ok(vm.alloc(Self { library, data, final_values: values, addressed, modules: KeptModules::new() }))
    }

    pub fn values(&self, vm: &Vm<'v>) -> Result<Value<'v>> {
        self.data.get(vm, VALUES).map(|values| values.unwrap_or(Value::None))
    }

    /// One of the library's own files, ready to run.
    pub fn file(&'v self, source: &'v SourceFile) -> Scope<'v> {
        Scope { context: self, source, root: self.library.root, loaded_by: None }
    }
}
