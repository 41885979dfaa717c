//! Walking the final values, and wording what their rules find.

use ytt_diagnostics::{Detail, Kind, Problem};
use ytt_vm::{Error, Result, Value, Vm, deferred, fail, too_deep};
use ytt_yaml::{Item, MAX_DEPTH, Node, Pos, Unknown};

use super::{
    ASSERT_VALIDATE, Function, Rule, Validation,
    passed::{counterpart, has_passed},
    rule::Violation,
};
use crate::{
    path::Path,
    schema::{Schema, Type, is_shared, record},
};

/// Runs the schema's rules and each `@assert/validate` on the final values, and fails with every violation.
/// Warnings and deferred rules go to `notes`. What the values share with those that have `passed` is not looked at.
pub(crate) fn validate<'v>(
    vm: &Vm<'v>,
    schema: Option<&Schema<'v>>,
    values: Item<'v>,
    passed: Option<&Item<'v>>,
    notes: &mut Vec<Problem>,
) -> Result<()> {
    let mut validator = Validator { vm, root: values.value, failures: Vec::new(), notes };
    let document = Subject { item: &values, passed, parent: Node::Null, path: &Path::Root };
    validator.walk(document, schema.map(|schema| schema.root), 0).map_err(|error| error.or_at(values.pos))?;
    Error::check(validator.failures)
}

struct Validator<'a, 'v> {
    vm: &'a Vm<'v>,
    root: Node<'v>,
    failures: Vec<Problem>,
    notes: &'a mut Vec<Problem>,
}

/// A value under validation.
#[derive(Clone, Copy)]
struct Subject<'a, 'v> {
    item: &'a Item<'v>,
    passed: Option<&'a Item<'v>>,
    parent: Node<'v>,
    path: &'a Path<'a>,
}

impl<'v> Validator<'_, 'v> {
    fn walk(&mut self, subject: Subject<'_, 'v>, declared: Option<&Type<'v>>, depth: usize) -> Result<()> {
        if declared.is_some_and(|declared| has_passed(declared, subject.item, subject.passed)) {
            return Ok(());
        }
        for validation in declared.map_or(&[][..], |declared| declared.validations) {
            self.apply(validation, subject)?;
        }
        for annotation in subject.item.annotations().iter().filter(|annotation| annotation.name == ASSERT_VALIDATE) {
            match Validation::read(self.vm, annotation, None) {
                Ok(validation) => {
                    if matches!(subject.parent, Node::Array(_)) {
                        validation.warn_if_meant_for_first_key(self.vm, subject.item);
                    }
                    self.apply(&validation, subject)?;
                }
                Err(error) => self.keep(error, subject.path)?,
            }
        }
        let parent = subject.item.value;
        if let (Node::Unknown(unknown), Some(declared)) = (parent, declared) {
            return self.defer_within(declared, unknown, subject.path);
        }
        let Some(items) = parent.items() else { return Ok(()) };
        if declared.is_some_and(|declared| !declared.uses.rules && is_shared(parent, declared.default.value)) {
            return Ok(());
        }
        if depth > MAX_DEPTH {
            return Err(too_deep().or_at(subject.item.pos));
        }
        self.vm.charge(items.len())?;
        let has_rules = declared.is_some_and(|declared| declared.uses.rules);
        for (at, item) in items.iter().enumerate() {
            if has_rules || item.meta.is_some() || item.value.items().is_some() {
                let child = declared.and_then(|declared| declared.child(self.vm, at, item.key));
                let (passed, path) = (counterpart(subject.passed, at, item), &subject.path.child(parent, at, item));
                self.walk(Subject { item, passed, parent, path }, child, depth + 1)?;
            }
        }
        Ok(())
    }

    fn apply(&mut self, validation: &Validation<'v>, subject: Subject<'_, 'v>) -> Result<()> {
        let rules = match subject.item.value {
            Node::Null if validation.refuses_null() => &[Rule::NotNull],
            Node::Null => return Ok(()),
            _ => validation.rules,
        };
        // Only a function can tell a list or a dict from a fragment, so for the other rules none is made.
        let value = if validation.calls_functions() {
            self.vm.value_of(subject.item)
        } else {
            self.vm.value(subject.item.value)
        };
        match validation.when.map_or(Ok(true), |when| self.applies(when, value, subject.parent)) {
            Ok(true) => {}
            Ok(false) => return Ok(()),
            Err(error) if error.is_deferred() => return self.defer(validation, rules, &error, subject.path),
            Err(error) => return self.keep(error.or_at(validation.pos), subject.path),
        }
        self.vm.charge(rules.len())?;
        for rule in rules {
            match self.vm.catching(|| rule.judge(self.vm, value)) {
                Ok(None) => {}
                Ok(Some(violation)) => self.report(validation, rule, findings(violation, subject), subject)?,
                Err(error) if error.is_fatal() => return Err(error.or_at(validation.pos)),
                Err(error) if error.is_deferred() => self.defer(validation, &[*rule], &error, subject.path)?,
                Err(error) => self.report(validation, rule, vec![reason(error.first())], subject)?,
            }
        }
        Ok(())
    }

    /// Asks `when=`, which takes the value and may take a context.
    fn applies(&self, when: Function<'v>, value: Value<'v>, parent: Node<'v>) -> Result<bool> {
        let (vm, when) = (self.vm, when.get(self.vm));
        let parameter_count = match when {
            Value::Function(closure) => {
                let function = closure.function;
                function.parameters.len() + usize::from(function.has_args) + usize::from(function.has_kwargs)
            }
            _ => 1,
        };
        let answer = match parameter_count {
            1 => vm.call(when, &[value])?,
            2 => {
                let context = vm.structure(&[(b"parent", vm.value(parent)), (b"root", vm.value(self.root))])?;
                vm.call(when, &[value, context])?
            }
            count => {
                fail!("the function for when= must take a value and may take a context, but has {count} parameters")
            }
        };
        match answer.known()? {
            Value::Bool(applies) => Ok(applies),
            other => fail!("the function for when= must return True or False, but returned {}", other.type_name()),
        }
    }

    /// Defers the rules on whatever an unknown map or array will turn out to hold.
    fn defer_within(&mut self, declared: &Type<'v>, unknown: &Unknown<'v>, path: &Path<'_>) -> Result<()> {
        for child in declared.children().iter().filter(|child| child.uses.rules) {
            for validation in child.validations {
                self.defer(validation, validation.rules, &deferred(unknown), path)?;
            }
            self.defer_within(child, unknown, path)?;
        }
        Ok(())
    }

    #[cold]
    fn defer(&mut self, validation: &Validation<'v>, rules: &[Rule<'v>], cause: &Error, path: &Path<'_>) -> Result<()> {
        for rule in rules {
            let mut note = Problem::new(Kind::Unknown, "this rule depends on a value that is not known yet")
                .at(validation.pos)
                .detail(demand(validation), rule.describe(self.vm)?);
            note.details.extend_from_slice(&cause.first().details);
            record(self.vm, self.notes, note, path)?;
        }
        Ok(())
    }

    #[cold]
    fn report(
        &mut self,
        validation: &Validation<'v>,
        rule: &Rule<'v>,
        findings: Vec<Detail>,
        Subject { item, path, .. }: Subject<'_, 'v>,
    ) -> Result<()> {
        let message = if validation.only_warns {
            "the value of this item is not what schema advises:"
        } else {
            "INVALID VALUE - the value of this item breaks a rule:"
        };
        let problem = Problem::new(Kind::Validation, message).at(item.pos);
        let mut problem = problem.detail_at(demand(validation), rule.describe(self.vm)?, "by", validation.pos);
        problem.details.extend(findings);
        if validation.only_warns {
            record(self.vm, self.notes, problem.warning(), path)
        } else {
            record(self.vm, &mut self.failures, problem, path)
        }
    }

    /// Keeps an error of the annotation itself, so that the other rules still run.
    #[cold]
    fn keep(&mut self, error: Error, path: &Path<'_>) -> Result<()> {
        if error.is_fatal() {
            return Err(error);
        }
        let problems = if error.is_deferred() { &mut *self.notes } else { &mut self.failures };
        error.into_problems().into_iter().try_for_each(|problem| record(self.vm, problems, problem, path))
    }
}

fn demand(validation: &Validation<'_>) -> &'static str {
    if validation.only_warns { "should be" } else { "must be" }
}

fn findings(Violation { found, items }: Violation, Subject { item, path, .. }: Subject<'_, '_>) -> Vec<Detail> {
    let array = item.value.items().unwrap_or_default();
    let found = (!found.is_empty()).then_some(Detail { label: "found", text: found, place: None });
    let at_fault = |(label, at)| detail_at(label, Path::Index(path, at).to_string(), array[at].pos);
    found.into_iter().chain(items.into_iter().map(at_fault)).collect()
}

/// Why a rule stopped: what it said on purpose, without the name of the builtin, or else the error that it ran into.
fn reason(problem: &Problem) -> Detail {
    if problem.kind != Kind::Assertion {
        return detail_at("error", problem.message.clone(), problem.pos);
    }
    let said = ["assert.fail: fail: ", "fail: ", "check: "].iter().find_map(|name| problem.message.strip_prefix(name));
    Detail { label: "found", text: said.unwrap_or(&problem.message).to_owned(), place: None }
}

fn detail_at(label: &'static str, text: String, pos: Pos) -> Detail {
    Detail { label, text, place: pos.is_known().then_some(("at", pos)) }
}
