//! Writing a schema in another schema language. One walk serves both, and each says how it spells the keywords.

mod json_schema;
mod openapi;

use ytt_vm::{Result, Vm};
use ytt_yaml::{Item, Node, Pos};

use super::{
    Schema, Shape, Type,
    types::{About, Uses},
    validation::Rule,
};
use crate::{SchemaFormat, path::key_text};

/// What is declared where there is no schema.
const ANYTHING: Type<'static> = Type {
    shape: Shape::Any,
    default: Item::element(Node::Null, Pos::NONE),
    nullable: false,
    required: false,
    validations: &[],
    about: &About::NOTHING,
    uses: Uses::NOTHING,
};

/// The schema as a document in `format`. With no schema, any values are allowed.
pub(crate) fn export<'v>(vm: &Vm<'v>, schema: Option<&Schema<'v>>, format: SchemaFormat) -> Result<Item<'v>> {
    let root = schema.map_or(&ANYTHING, |schema| schema.root);
    let document = match format {
        SchemaFormat::OpenApi => openapi::document(vm, root)?,
        SchemaFormat::JsonSchema => json_schema::document(vm, root)?,
        SchemaFormat::JsonSchemaLayer => json_schema::layer_document(vm, root)?,
    };
    Ok(Item::element(document, root.pos()))
}

/// Where the languages differ. The methods are called in this order, which is that of the keywords.
trait Dialect {
    /// Whether the rules on the item of an array are written.
    const HAS_ITEM_RULES: bool;
    /// Whether a map's default is written, where it is not just the defaults of its fields.
    const HAS_MAP_DEFAULTS: bool;

    fn kind<'v>(out: &mut Keywords<'_, 'v>, declared: &Type<'v>) -> Result<()>;
    fn examples<'v>(out: &mut Keywords<'_, 'v>, examples: &'v [Item<'v>]) -> Result<()>;
    fn rules<'v>(out: &mut Keywords<'_, 'v>, declared: &Type<'v>, is_preset: bool) -> Result<()>;
    /// Whether a value must be written out for the values to be complete.
    fn is_required(field: &Type<'_>, is_preset: bool) -> bool;
}

/// A map being built.
struct Keywords<'a, 'v> {
    vm: &'a Vm<'v>,
    items: Vec<Item<'v>>,
}

impl<'a, 'v> Keywords<'a, 'v> {
    fn new(vm: &'a Vm<'v>) -> Self {
        Self { vm, items: Vec::new() }
    }

    fn set(&mut self, keyword: &'static str, value: Node<'v>) {
        self.items.push(entry(keyword, value));
    }

    fn set_text(&mut self, keyword: &'static str, text: &'v [u8]) {
        if !text.is_empty() {
            self.set(keyword, Node::bytes(text));
        }
    }

    /// Adds the keywords of rules. Those that repeat a keyword must hold as well, so they go under `allOf`.
    fn require_all(&mut self, constraints: Vec<(&'static str, Node<'v>)>) -> Result<()> {
        let mut repeats = Vec::new();
        for (keyword, value) in constraints {
            if self.items.iter().any(|item| item.key.same(Node::str(keyword))) {
                repeats.push(map(self.vm, &[(keyword, value)])?);
            } else {
                self.set(keyword, value);
            }
        }
        if !repeats.is_empty() {
            self.set("allOf", array(self.vm, repeats)?);
        }
        Ok(())
    }

    fn finish(self) -> Result<Node<'v>> {
        self.vm.slice(&self.items).map(Node::map)
    }
}

/// Adds the keywords for a type to `out`. It goes no deeper than the schema does.
/// A value `is_preset` if the author's own default, on it or on a map around it, may have put keys into it.
fn describe<'v, D: Dialect>(mut out: Keywords<'_, 'v>, declared: &Type<'v>, is_preset: bool) -> Result<Node<'v>> {
    let (vm, about) = (out.vm, declared.about);
    let has_keys = matches!(declared.default.value, Node::Map(items) if !items.is_empty());
    let is_preset = is_preset || has_keys && declared.own_defaults().is_none();
    // A values file replaces an array whole.
    let is_inherited = is_preset && !matches!(declared.shape, Shape::Array(_));
    let nested = |child: &Type<'v>| describe::<D>(Keywords::new(vm), child, is_inherited);
    out.set_text("title", about.title);
    D::kind(&mut out, declared)?;
    if about.deprecation.is_some() {
        out.set("deprecated", Node::Bool(true));
    }
    out.set_text("description", about.description);
    D::examples(&mut out, about.examples)?;
    match declared.shape {
        Shape::Map(fields) => {
            let properties = vm.slice_with(fields.types.len(), |_| Item::element(Node::Null, Pos::NONE))?;
            for (property, field) in properties.iter_mut().zip(fields.types) {
                (property.key, property.value) = (field.default.key, nested(field)?);
            }
            out.set("properties", Node::map(properties));
            let required: Vec<_> = fields.types.iter().filter(|field| D::is_required(field, is_preset)).collect();
            if !required.is_empty() {
                out.set("required", names(vm, required.iter().map(|field| field.default.key))?);
            }
        }
        Shape::MapOf(element) => out.set("additionalProperties", nested(element)?),
        Shape::Array(element) if D::HAS_ITEM_RULES => out.set("items", nested(element)?),
        Shape::Array(element) => out.set("items", nested(&Type { validations: &[], ..*element })?),
        _ => {}
    }
    let is_with_fields =
        declared.own_defaults().is_some() || matches!(declared.shape, Shape::Map(_)) && !D::HAS_MAP_DEFAULTS;
    if !declared.required && !is_with_fields {
        out.set("default", declared.default.value);
    }
    D::rules(&mut out, declared, is_preset)?;
    out.finish()
}

/// The rules that every value must keep: those with no `when=`, and no warnings.
fn firm_rules<'v>(declared: &Type<'v>) -> impl Iterator<Item = &'v Rule<'v>> + use<'v> {
    let firm = declared.validations.iter().filter(|validation| validation.when.is_none() && !validation.only_warns);
    firm.flat_map(|validation| validation.rules)
}

fn type_keyword(shape: Shape<'_>) -> Option<&'static str> {
    match shape {
        Shape::Any => None,
        Shape::Float => Some("number"),
        Shape::Map(_) | Shape::MapOf(_) => Some("object"),
        _ => Some(shape.name()),
    }
}

/// The keywords for the least and the greatest length of such a value.
fn length_keywords(shape: Shape<'_>) -> Option<[&'static str; 2]> {
    match shape {
        Shape::String => Some(["minLength", "maxLength"]),
        Shape::Array(_) => Some(["minItems", "maxItems"]),
        Shape::Map(_) | Shape::MapOf(_) => Some(["minProperties", "maxProperties"]),
        _ => None,
    }
}

fn entry<'v>(key: &'static str, value: Node<'v>) -> Item<'v> {
    Item::entry(Node::str(key), value, Pos::NONE)
}

fn map<'v>(vm: &Vm<'v>, entries: &[(&'static str, Node<'v>)]) -> Result<Node<'v>> {
    Ok(Node::map(vm.slice_with(entries.len(), |at| entry(entries[at].0, entries[at].1))?))
}

fn array<'v>(vm: &Vm<'v>, values: impl IntoIterator<Item = Node<'v>>) -> Result<Node<'v>> {
    let items: Vec<_> = values.into_iter().map(|value| Item::element(value, Pos::NONE)).collect();
    vm.slice(&items).map(Node::array)
}

/// Keys as a list of property names, which are always strings.
fn names<'v>(vm: &Vm<'v>, keys: impl IntoIterator<Item = Node<'v>>) -> Result<Node<'v>> {
    let names = keys.into_iter().map(|key| vm.str(&key_text(key)).map(Node::str));
    array(vm, names.collect::<Result<Vec<_>>>()?)
}
