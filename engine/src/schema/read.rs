//! Turning a schema document into types: each value is an example of its type, and its default.

use ytt_diagnostics::{Kind, Problem};
use ytt_vm::{Error, Result, Vm, deferred, too_deep};
use ytt_yaml::{Annotation, Item, Kind as Owner, MAX_DEPTH, Node};

use super::{
    annotations::{self, DEFAULT, DEPRECATED, EXAMPLES, MAP_OF, NULLABLE, REQUIRED, TYPE, misused},
    check,
    types::{Fields, Shape, Type, Uses},
    validation::{ASSERT_VALIDATE, SCHEMA_VALIDATION, SCHEMA_WARNING, Validation},
};
use crate::tree::{each_item, holds_values};

pub(super) fn document<'v>(vm: &Vm<'v>, document: &Item<'v>) -> Result<Type<'v>> {
    declaration(vm, document, ItemRole::Document, 0).map_err(|error| error.or_at(document.pos))
}

/// What an item is to the schema.
#[derive(Clone, Copy, PartialEq)]
enum ItemRole {
    Document,
    Field,
    /// The one item of an array or of a `@schema/map-of`.
    Example(Owner),
}

fn declaration<'v>(vm: &Vm<'v>, item: &Item<'v>, role: ItemRole, depth: usize) -> Result<Type<'v>> {
    if depth > MAX_DEPTH {
        return Err(too_deep().or_at(item.pos));
    }
    vm.charge(1)?;
    check_place(item, role)?;
    let shape = shape(vm, item, depth)?;
    let mut declared = Type {
        shape,
        default: vm.with_annotations(*item, &[]),
        nullable: item.annotation(NULLABLE).is_some(),
        required: annotations::mark(item, REQUIRED)?.is_some(),
        validations: &[],
        about: annotations::about(vm, item)?,
        uses: Uses::NOTHING,
    };
    declared.default.value = default(vm, item, &declared)?;
    declared.validations = validations(vm, item, role, &declared)?;
    if let Some(annotation) = item.annotation(EXAMPLES) {
        for example in declared.about.examples {
            conform(vm, &declared, annotation, example)?;
        }
    }
    declared.uses = uses(vm, item, &declared, depth)?;
    Ok(declared)
}

/// Refuses the annotations that mean nothing on such an item.
fn check_place(item: &Item<'_>, role: ItemRole) -> Result<()> {
    for annotation in item.annotations() {
        let (owner, hint) = match (annotation.name, role) {
            (DEPRECATED | REQUIRED, ItemRole::Document) => ("a document", "put it on single keys"),
            (DEFAULT | REQUIRED, ItemRole::Example(Owner::Array)) => ("an array item", "put it above the array's key"),
            (DEFAULT | REQUIRED, ItemRole::Example(_)) => {
                ("the example in a @schema/map-of", "put it above the map's key")
            }
            _ => continue,
        };
        return Err(misused(annotation, &format!("cannot be used on {owner}")).hint(hint).into());
    }
    Ok(())
}

fn shape<'v>(vm: &Vm<'v>, item: &Item<'v>, depth: usize) -> Result<Shape<'v>> {
    let is_any = annotations::is_any(vm, item)?;
    let example = |example, owner| declaration(vm, example, ItemRole::Example(owner), depth + 1).map(|it| vm.alloc(it));
    if let Some(annotation) = annotations::mark(item, MAP_OF)? {
        return match item.value {
            _ if is_any => Err(misused(annotation, "cannot be combined with @schema/type any=True").into()),
            Node::Map(items) if let [only] = items.get() => Ok(Shape::MapOf(example(only, Owner::Map)?)),
            _ => Err(misused(annotation, "needs a map with exactly one item")
                .hint("the item is an example: its key is ignored, and its value gives the type of every value")
                .into()),
        };
    }
    Ok(match item.value {
        _ if is_any => Shape::Any,
        Node::Bool(_) => Shape::Boolean,
        Node::Int(_) | Node::BigInt(_) => Shape::Integer,
        Node::Float(_) => Shape::Float,
        Node::Str(_) => Shape::String,
        Node::Map(items) => Shape::Map(fields(vm, items.get(), depth)?),
        Node::Array(items) if let [only] = items.get() => Shape::Array(example(only, Owner::Array)?),
        Node::Array(items) => return Err(not_one_example(item, items.len())),
        Node::Null => return Err(null_example(item)),
        Node::Unknown(unknown) => return Err(deferred(unknown).or_at(item.pos)),
    })
}

fn fields<'v>(vm: &Vm<'v>, items: &[Item<'v>], depth: usize) -> Result<Fields<'v>> {
    let (mut types, mut problems) = (Vec::with_capacity(items.len()), Vec::new());
    for item in items {
        match declaration(vm, item, ItemRole::Field, depth + 1) {
            Ok(field) => types.push(field),
            Err(error) if error.is_fatal() => return Err(error),
            Err(error) => problems.extend(error.into_problems()),
        }
    }
    vm.charge_holding(problems.len(), problems.len() * check::PROBLEM_SIZE)?;
    Error::check(problems)?;
    Ok(Fields { types: vm.slice(&types)?, defaults: vm.slice_with(types.len(), |at| types[at].default)? })
}

fn default<'v>(vm: &Vm<'v>, item: &Item<'v>, declared: &Type<'v>) -> Result<Node<'v>> {
    if let Some(annotation) = item.annotation(DEFAULT) {
        if declared.required {
            return Err(misused(annotation, "cannot be combined with @schema/required").into());
        }
        return conform(vm, declared, annotation, &annotations::default(vm, annotation)?);
    }
    Ok(match declared.shape {
        _ if declared.nullable || declared.required => Node::Null,
        Shape::Map(fields) => Node::map(fields.defaults),
        Shape::MapOf(_) => Node::map(&[]),
        Shape::Array(_) => Node::array(&[]),
        _ => item.value,
    })
}

/// Checks a value that an annotation gives against the type that it annotates.
fn conform<'v>(vm: &Vm<'v>, declared: &Type<'v>, annotation: &Annotation<'v>, given: &Item<'v>) -> Result<Node<'v>> {
    // Nothing may be taken as checked yet, not even the default.
    let declared = Type { default: Item { value: Node::Null, ..declared.default }, ..*declared };
    check::complete(vm, &declared, given, Node::Null).map_err(|error| {
        error.edit(|problem| {
            if problem.kind == Kind::Schema {
                let unplaced = Problem { path: None, ..problem.clone() };
                *problem = unplaced.detail_at("in", format!("@{}", annotation.name), "at", annotation.pos);
            }
        })
    })
}

fn validations<'v>(vm: &Vm<'v>, item: &Item<'v>, role: ItemRole, declared: &Type<'v>) -> Result<&'v [Validation<'v>]> {
    let mut validations = Vec::new();
    for annotation in item.annotations() {
        if matches!(annotation.name, SCHEMA_VALIDATION | SCHEMA_WARNING) {
            let validation = Validation::read(vm, annotation, Some(declared))?;
            if role == ItemRole::Example(Owner::Array) {
                validation.warn_if_meant_for_first_key(vm, item);
            }
            validations.push(validation);
        } else if annotation.name == ASSERT_VALIDATE {
            let hint = "in a schema, write @schema/validation";
            vm.warn_at(annotation.pos, || misused(annotation, "does nothing in a schema").hint(hint));
        }
    }
    if validations.is_empty() { Ok(&[]) } else { vm.slice(&validations) }
}

fn uses<'v>(vm: &Vm<'v>, item: &Item<'v>, declared: &Type<'v>, depth: usize) -> Result<Uses> {
    let mut uses = Uses {
        rules: !declared.validations.is_empty(),
        required: declared.required,
        map_of: matches!(declared.shape, Shape::MapOf(_)),
        conditions: declared.validations.iter().any(|validation| validation.when.is_some()),
        functions: declared.validations.iter().any(Validation::calls_functions),
        held_functions: declared.validations.iter().any(Validation::holds_functions),
        held_defaults: false,
    };
    declared.children().iter().for_each(|child| uses.add(child.uses));
    if matches!(declared.shape, Shape::Any) {
        each_item(vm, item.value, depth, &mut |inner| check_within_any(inner, item))?;
    }
    // These defaults are the user's own nodes, so they keep their annotations.
    if matches!(declared.shape, Shape::Any) || item.annotation(DEFAULT).is_some() {
        each_item(vm, declared.default.value, depth, &mut |inner| {
            uses.held_defaults |= holds_values(inner);
            uses.rules |= inner.annotation(ASSERT_VALIDATE).is_some();
            Ok(())
        })?;
    }
    Ok(uses)
}

/// Refuses the annotations that mean nothing on an item within `any`.
fn check_within_any(item: &Item<'_>, any: &Item<'_>) -> Result<()> {
    let declares =
        |annotation: &&Annotation<'_>| matches!(annotation.name, DEFAULT | MAP_OF | NULLABLE | REQUIRED | TYPE);
    let Some(annotation) = item.annotations().iter().find(declares) else { return Ok(()) };
    let problem = misused(annotation, "cannot be used inside a value of any type")
        .detail_at("inside", "@schema/type any=True", "on", any.pos)
        .hint("remove one of the two annotations");
    Err(problem.into())
}

#[cold]
fn null_example(item: &Item<'_>) -> Error {
    Problem::new(Kind::Schema, "a schema needs an example value here, since null says nothing of the type")
        .at(item.pos)
        .hint("for a value that is null by default, give an example such as \"\" and put #@schema/nullable above it")
        .hint("to allow any value, put #@schema/type any=True above it")
        .into()
}

#[cold]
fn not_one_example(item: &Item<'_>, count: usize) -> Error {
    Problem::new(Kind::Schema, format!("an array in a schema needs exactly one item, but this has {count}"))
        .at(item.pos)
        .hint("the item is an example that gives the type of every item, as in [\"\"]; the default is []")
        .hint("for another default, put #@schema/default […] above the key")
        .into()
}
