//! Annotations whose arguments are computed.

use ytt_yaml::{Annotation, Argument, ArgumentValue, Item, Meta, Pos};

use crate::{Result, Value, Vm, interpreter::Arguments};

impl<'v> Vm<'v> {
    /// The value of an annotation's argument.
    #[inline]
    pub fn argument(&self, argument: &Argument<'v>) -> Value<'v> {
        match argument.value {
            ArgumentValue::Scalar(node) => self.value(node),
            ArgumentValue::Held(at) => self.heap.held.get(at),
            ArgumentValue::Portable(at) => self.portable_value(at),
        }
    }

    /// Makes a value fit to be an annotation's argument.
    pub fn argument_of(&self, value: Value<'v>) -> Result<ArgumentValue<'v>> {
        if let Some(scalar) = value.as_scalar() {
            return Ok(ArgumentValue::Scalar(scalar));
        }
        Ok(ArgumentValue::Held(self.heap.held.add(value)))
    }

    /// Whether any annotation has an argument that is not a scalar, such as a function.
    pub fn holds_arguments(&self) -> bool {
        self.heap.held.count() > 0
    }

    /// The item with these annotations in place of its own.
    #[inline]
    pub fn with_annotations(&self, item: Item<'v>, annotations: &'v [Annotation<'v>]) -> Item<'v> {
        self.with_meta(item, Meta { annotations, ..*item.meta.unwrap_or(&Meta::BLANK) })
    }

    /// The item with `added` after its own annotations.
    #[inline]
    pub fn with_another_annotation(&self, item: Item<'v>, added: Annotation<'v>) -> Result<Item<'v>> {
        let own = item.annotations();
        Ok(self.with_annotations(item, self.slice_with(own.len() + 1, |at| *own.get(at).unwrap_or(&added))?))
    }

    /// The item with this `Meta`, or with none if it says nothing.
    #[inline]
    pub fn with_meta(&self, item: Item<'v>, meta: Meta<'v>) -> Item<'v> {
        Item { meta: (!meta.is_blank()).then(|| self.alloc(meta)), ..item }
    }

    pub(crate) fn annotate(
        &self,
        name: &'v str,
        pos: Pos,
        Arguments { values, keywords }: Arguments<'_, 'v>,
    ) -> Result<()> {
        let positional = values.len() - keywords.len();
        let arguments = self.slice_with(values.len(), |at| Argument {
            keyword: at.checked_sub(positional).map(|at| keywords[at]),
            value: ArgumentValue::Held(0),
        })?;
        for (argument, value) in arguments.iter_mut().zip(values) {
            argument.value = match value.get() {
                // Whatever the comment turns out to say, the document can be written.
                Value::Unknown(_) if name == Annotation::COMMENT => self.argument_of(Value::None)?,
                value => self.argument_of(value)?,
            };
        }
        self.edit_item(|item| self.with_another_annotation(item, Annotation { name, pos, arguments }))
    }
}
