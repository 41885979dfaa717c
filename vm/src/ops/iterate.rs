//! Going over the elements of a value.

use ytt_yaml::Kind;

use crate::{Cells, Error, NewCells, Result, Value, Vm, error, value::Guard};

/// The elements of a value, which cannot change while this lives.
pub struct Iter<'a, 'v> {
    vm: &'a Vm<'v>,
    source: Value<'v>,
    /// The elements, if the source has them in a row.
    cells: Cells<'v>,
    cursor: usize,
    left: usize,
}

impl<'v> Value<'v> {
    pub fn is_iterable(self) -> bool {
        self.element_count().is_some()
    }

    #[inline]
    pub(crate) fn element_count(self) -> Option<usize> {
        match self {
            Self::Str(_) => None,
            Self::Object(object) => object.elements().map(<[_]>::len),
            _ => self.length(),
        }
    }

    #[inline]
    fn element_cells(self) -> Option<Cells<'v>> {
        if let Self::Object(object) = self { object.elements() } else { self.as_cells() }
    }

    #[inline]
    pub(crate) fn guard(self) -> Option<&'v Guard> {
        match self {
            Self::List(list) => Some(&list.guard),
            Self::Dict(dict) | Self::Set(dict) => Some(&dict.guard),
            _ => None,
        }
    }

    #[cold]
    pub(crate) fn not_iterable(self) -> Error {
        let problem = error(format!("{} value is not iterable", self.type_name()));
        match self {
            Self::Unknown(unknown) => crate::deferred(unknown),
            Self::Str(_) => problem.hint("loop over s.split(…) or s.elems()").into(),
            Self::Int(_) => problem.hint("to count, loop over range(n)").into(),
            Self::None => problem.hint("if it may be unset, loop over `x or []`").into(),
            _ => problem.into(),
        }
    }
}

impl<'v> Vm<'v> {
    /// The elements of `source`, each charged as a step.
    #[inline]
    pub fn iterate(&self, source: Value<'v>) -> Result<Iter<'_, 'v>> {
        let left = source.known()?.element_count().ok_or_else(|| source.not_iterable())?;
        self.charge(left)?;
        source.guard().inspect(|guard| guard.lock());
        Ok(Iter { vm: self, source, cells: source.element_cells().unwrap_or_default(), cursor: 0, left })
    }

    /// A new run of the elements of `source`.
    pub fn collect(&self, source: Value<'v>) -> Result<NewCells<'v>> {
        if let Some(cells) = source.element_cells() {
            return self.copy_cells(cells);
        }
        let count = source.element_count().ok_or_else(|| source.not_iterable())?;
        self.ask_for_memory(count.saturating_mul(size_of::<Value>()))?;
        if let Value::Range(range) = source {
            return self.cells_with(count, |at| Value::Int(range.at(at as i64)));
        }
        let mut elements = self.iterate(source)?;
        self.cells_with(count, |_| elements.next().unwrap_or(Value::None))
    }

    /// The keys and values of a dict, a struct or a map fragment; `None` for anything else.
    pub fn entries(&self, source: Value<'v>) -> Result<Option<Vec<(Value<'v>, Value<'v>)>>> {
        self.charge(source.element_count().filter(|_| !matches!(source, Value::Range(_))).unwrap_or(0))?;
        Ok(Some(match source.known()? {
            Value::Dict(dict) => dict.entries().collect(),
            Value::Struct(fields) => {
                let entry = |(at, name)| Ok((Value::bytes(name), fields.value_at(self, at)?));
                fields.names().enumerate().map(entry).collect::<Result<_>>()?
            }
            Value::Fragment(Some(Kind::Map) | None, items) => {
                items.get().iter().map(|item| (self.value(item.key), self.value_of(item))).collect()
            }
            _ => return Ok(None),
        }))
    }

    /// The element at `cursor`, which starts as 0, and the cursor for the next.
    #[inline]
    pub(crate) fn element_at(&self, source: Value<'v>, cursor: usize) -> Option<(Value<'v>, usize)> {
        let element = match source {
            Value::List(list) => list.items().get(cursor)?.get(),
            Value::Tuple(items) => items.get().get(cursor)?.get(),
            Value::Dict(dict) | Value::Set(dict) => return dict.next_key(cursor),
            Value::Range(range) if cursor < range.count() => Value::Int(range.at(cursor as i64)),
            Value::Struct(fields) => Value::bytes(fields.name_at(cursor)?),
            Value::Fragment(Some(Kind::Map), items) => self.value(items.get().get(cursor)?.key),
            Value::Fragment(_, items) => self.value_of(items.get().get(cursor)?),
            Value::Object(object) => object.elements()?.get(cursor)?.get(),
            _ => return None,
        };
        Some((element, cursor + 1))
    }
}

impl<'v> Iterator for Iter<'_, 'v> {
    type Item = Value<'v>;

    #[inline(always)]
    fn next(&mut self) -> Option<Value<'v>> {
        self.left = self.left.checked_sub(1)?;
        if let Some(cell) = self.cells.split_off_first() {
            return Some(cell.get());
        }
        let (element, cursor) = self.vm.element_at(self.source, self.cursor)?;
        self.cursor = cursor;
        Some(element)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (self.left, Some(self.left))
    }
}

impl ExactSizeIterator for Iter<'_, '_> {}

impl Drop for Iter<'_, '_> {
    fn drop(&mut self) {
        self.source.guard().inspect(|guard| guard.unlock());
    }
}
