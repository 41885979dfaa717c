//! The one door into a tree, and the way back out for a single node.

use ytt_yaml::{Item, Kind, MAX_DEPTH, Meta, Node, Pos, ReadsAs};

use crate::{Error, Read, Result, Struct, Value, Vm, error, fail, too_deep};

impl<'v> Value<'v> {
    /// The node for a value that needs no converting.
    #[inline]
    pub(crate) fn as_scalar(self) -> Option<Node<'v>> {
        match self {
            Self::None => Some(Node::Null),
            Self::Bool(bool) => Some(Node::Bool(bool)),
            Self::Int(int) => Some(Node::Int(int)),
            Self::Float(float) => Some(Node::Float(float)),
            Self::Str(bytes) => Some(Node::Str(bytes)),
            _ => None,
        }
    }
}

impl<'v> Vm<'v> {
    /// A node as a template sees it: a scalar, or a fragment.
    #[inline]
    pub fn value(&self, node: Node<'v>) -> Value<'v> {
        match node {
            Node::Null => Value::None,
            Node::Bool(bool) => Value::Bool(bool),
            Node::Int(int) => Value::Int(int),
            Node::BigInt(digits) => self.parse_big(digits.get()),
            Node::Float(float) => Value::Float(float),
            Node::Str(bytes) => Value::Str(bytes),
            Node::Map(items) => Value::Fragment(Some(Kind::Map), items),
            Node::Array(items) => Value::Fragment(Some(Kind::Array), items),
            Node::Unknown(unknown) => Value::Unknown(unknown),
        }
    }

    #[cold]
    fn parse_big(&self, digits: &[u8]) -> Value<'v> {
        // A limit that is met stays met, so the render fails whatever this gives.
        self.parse_int(digits, 10).unwrap_or(Value::Int(0))
    }

    /// A value as a node. Items that have no position of their own get `pos`, the place that supplied the value.
    #[inline]
    pub fn node(&self, value: Value<'v>, pos: Pos) -> Result<Node<'v>> {
        value.as_scalar().map_or_else(|| self.outermost_node(value, pos), Ok)
    }

    #[inline(never)]
    fn outermost_node(&self, value: Value<'v>, pos: Pos) -> Result<Node<'v>> {
        if self.is_observed.get() {
            return self.with_lineages(self.compound_node(value, pos, 0)?, value, pos);
        }
        self.compound_node(value, pos, 0)
    }

    /// `item` with a new value, marked to read back as the kind of value that it is.
    #[inline]
    pub fn item_with(&self, item: Item<'v>, value: Value<'v>) -> Result<Item<'v>> {
        let item = Item { value: self.node(value, item.pos)?, ..item };
        let is_plain = item.value.items().is_some() && !matches!(value, Value::Fragment(..));
        Ok(self.reading_as(item, if is_plain { ReadsAs::Plain } else { ReadsAs::Parent }))
    }

    /// `document` with a new value. A `{}` or `[]` that code computed is still printed.
    pub fn document_with(&self, document: Item<'v>, value: Value<'v>) -> Result<Item<'v>> {
        let document = self.item_with(document, value)?;
        let keep_empty = document.reads_as() == ReadsAs::Plain && document.value.items().is_some_and(<[_]>::is_empty);
        let unchanged = keep_empty == document.meta().keep_empty;
        Ok(if unchanged { document } else { self.with_meta(document, Meta { keep_empty, ..document.meta() }) })
    }

    #[inline]
    fn node_within(&self, value: Value<'v>, pos: Pos, depth: usize) -> Result<Node<'v>> {
        value.as_scalar().map_or_else(|| self.compound_node(value, pos, depth), Ok)
    }

    /// Gives a value to an item of a list, dict or struct, which is `depth` levels down.
    #[inline]
    fn fill(&self, item: &mut Item<'v>, value: Value<'v>, depth: usize) -> Result<()> {
        item.value = self.node_within(value, item.pos, depth + 1)?;
        if matches!(value, Value::Fragment(..)) {
            *item = self.reading_as(*item, ReadsAs::Fragment);
        }
        Ok(())
    }

    fn compound_node(&self, value: Value<'v>, pos: Pos, depth: usize) -> Result<Node<'v>> {
        if depth >= MAX_DEPTH {
            return Err(too_deep());
        }
        if let Some(unknown) = value.unknown_part() {
            return self.unknown_node(value, unknown, pos, |value| self.node_within(value, pos, depth + 1));
        }
        let blank = |count| self.slice_with(count, |_| Item::element(Node::Null, pos));
        Ok(match value {
            Value::Fragment(None, _) => Node::Null,
            Value::Fragment(Some(Kind::Map), items) => Node::Map(items),
            Value::Fragment(Some(Kind::Array), items) => Node::Array(items),
            Value::List(_) | Value::Tuple(_) | Value::Set(_) => {
                let elements = self.iterate(value)?;
                let items = blank(elements.len())?;
                for (item, element) in items.iter_mut().zip(elements) {
                    self.fill(item, element, depth)?;
                }
                Node::array(items)
            }
            Value::Dict(dict) => {
                self.charge(dict.count())?;
                let items = blank(dict.count())?;
                for (item, (key, value)) in items.iter_mut().zip(dict.entries()) {
                    item.key = self.node_within(key, pos, depth + 1)?;
                    self.fill(item, value, depth)?;
                }
                Node::map(items)
            }
            Value::Struct(Struct { opaque_type: Some(name), .. }) => {
                fail!("Unable to convert value: {name} does not automatically encode (hint: use .string())")
            }
            Value::Struct(fields) => self.struct_node(fields, pos, depth)?,
            Value::BigInt(big) => Node::BigInt(ytt_yaml::Slice::new(self.slice(self.decimal(big)?.as_bytes())?)),
            Value::Object(object) => object.to_node(self)?,
            _ => return Err(not_yaml(value)),
        })
    }

    /// A view keeps the positions of the map that it shows, and is that very map if nothing in it can have changed.
    fn struct_node(&self, fields: &Struct<'v>, pos: Pos, depth: usize) -> Result<Node<'v>> {
        if fields.is_view {
            self.note_read(Read::of_whole(fields.items()));
        }
        let may_be_ambiguous = fields.is_view && self.expects_ambiguous_values();
        if fields.is_untouched() && !may_be_ambiguous {
            return Ok(Node::map(fields.items()));
        }
        self.charge(fields.count())?;
        let items = self.slice_with(fields.count(), |at| fields.items()[at])?;
        for (at, item) in items.iter_mut().enumerate() {
            if !fields.is_view {
                item.pos = pos;
            }
            if may_be_ambiguous {
                // Like any other use of a data value, this one loses its spelling and tag, with a warning.
                *item = self.with_meta(*item, item.meta().with_spelling_of(Meta::BLANK));
                self.fill(item, fields.value_at(self, at)?, depth)?;
            } else if let Some(value) = fields.converted(at) {
                self.fill(item, value, depth)?;
            }
        }
        Ok(Node::map(items))
    }
}

#[cold]
fn not_yaml(value: Value<'_>) -> Error {
    let call_it = |name: &str| {
        error(format!("the function {name} cannot be written as YAML")).hint(format!("to call it, write {name}()"))
    };
    match value {
        Value::Function(closure) => call_it(closure.function.name),
        Value::Builtin(builtin) => call_it(builtin.name),
        Value::Bound(bound) => call_it(bound.builtin.name),
        Value::Range(_) => error("a range cannot be written as YAML").hint("wrap it in list(…)"),
        _ => error("a set of documents cannot be the value of one node")
            .hint("add its documents with `--- #@ template.replace(…)`, or pick one with [0]"),
    }
    .into()
}
