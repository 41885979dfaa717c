//! Equality, order and membership.

use std::{cmp::Ordering, ptr};

use num_traits::FromPrimitive;
use ytt_compiler::bytecode::CompareOp;
use ytt_yaml::{Item, Kind, MAX_DEPTH, Pos};

use crate::{Cells, Dict, Result, Value, ValueCell, Vm, builtins, deferred, error, fail, steps};

impl<'v> Vm<'v> {
    /// `a == b`
    #[inline(always)]
    pub fn equal(&self, a: Value<'v>, b: Value<'v>) -> Result<bool> {
        self.equal_within(a, b, 0)
    }

    /// `a op b`
    #[inline]
    pub fn compare(&self, op: CompareOp, a: Value<'v>, b: Value<'v>) -> Result<bool> {
        match op {
            CompareOp::Equal => self.equal(a, b),
            CompareOp::NotEqual => Ok(!self.equal(a, b)?),
            CompareOp::In => self.contains(b, a),
            CompareOp::NotIn => Ok(!self.contains(b, a)?),
            _ => Ok(self.order(op, a, b)?.is_some_and(|order| holds(op, order))),
        }
    }

    /// How `a` stands to `b`; `None` if a NaN decides it. `op` only words the error.
    #[inline(always)]
    pub(crate) fn order(&self, op: CompareOp, a: Value<'v>, b: Value<'v>) -> Result<Option<Ordering>> {
        match (a, b) {
            (Value::Int(x), Value::Int(y)) => Ok(Some(x.cmp(&y))),
            (Value::Str(x), Value::Str(y)) => {
                self.charge_bytes(x.len().min(y.len())).map(|()| Some(x.get().cmp(y.get())))
            }
            _ => self.order_within(op, a, b, 0),
        }
    }

    #[inline(always)]
    fn equal_within(&self, a: Value<'v>, b: Value<'v>, depth: usize) -> Result<bool> {
        match (a, b) {
            (Value::Int(x), Value::Int(y)) => Ok(x == y),
            (Value::Str(x), Value::Str(y)) => {
                self.charge_bytes(x.len().min(y.len()))?;
                Ok(x.same(y))
            }
            _ => self.equal_others(a, b, depth),
        }
    }

    fn equal_others(&self, a: Value<'v>, b: Value<'v>, depth: usize) -> Result<bool> {
        use Value::*;
        Ok(match (a, b) {
            (None, None) => true,
            (Bool(x), Bool(y)) => x == y,
            (Int(_) | BigInt(_) | Float(_), Int(_) | BigInt(_) | Float(_)) => {
                self.order_numbers(a, b)? == Some(Ordering::Equal)
            }
            (List(_), List(_)) | (Dict(_), Dict(_)) if let Some(rest) = a.unknown_part().or(b.unknown_part()) => {
                return Err(deferred(rest));
            }
            (List(x), List(y)) => self.equal_cells(x.items(), y.items(), depth)?,
            (Tuple(x), Tuple(y)) => self.equal_cells(x.get(), y.get(), depth)?,
            (Dict(x), Dict(y)) | (Set(x), Set(y)) => self.equal_dicts(x, y, depth)?,
            (Range(x), Range(y)) => x.same(y),
            (Struct(x), Struct(y)) => ptr::eq(x, y),
            (Function(x), Function(y)) => ptr::eq(x, y),
            (Builtin(x), Builtin(y)) => ptr::eq(x, y),
            (Bound(x), Bound(y)) => match (x.receiver, y.receiver) {
                (Object(_), Object(_)) => ptr::eq(x.builtin, y.builtin) && self.equal(x.receiver, y.receiver)?,
                _ => ptr::eq(x, y),
            },
            // What can be looped over, as `"a".elems()` can, is equal to what is spelled alike.
            (Object(x), Object(y)) if a.is_iterable() && b.is_iterable() => x.repr(self)? == y.repr(self)?,
            (Object(x), Object(y)) => ptr::addr_eq(*x, *y),
            (Fragment(..), Fragment(..)) => {
                let problem = error("two YAML fragments cannot be compared");
                return Err(problem.hint("compare yaml.encode(a) with yaml.encode(b)").into());
            }
            (Unknown(unknown), _) | (_, Unknown(unknown)) => return Err(deferred(unknown)),
            _ => false,
        })
    }

    #[inline(never)]
    fn equal_cells(&self, a: Cells<'v>, b: Cells<'v>, depth: usize) -> Result<bool> {
        if a.len() != b.len() {
            return Ok(false);
        }
        let depth = deeper(depth)?;
        for (a, b) in a.iter().zip(b) {
            self.charge(1)?;
            if !self.equal_within(a.get(), b.get(), depth)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    #[inline(never)]
    fn equal_dicts(&self, a: &Dict<'v>, b: &Dict<'v>, depth: usize) -> Result<bool> {
        if a.count() != b.count() {
            return Ok(false);
        }
        let depth = deeper(depth)?;
        for ((key, value), (facing_key, facing)) in a.entries().zip(b.entries()) {
            self.charge(1)?;
            // Equal dicts mostly have their keys in the same order.
            if glance(key, facing_key) == Some(true) && glance(value, facing) == Some(true) {
                continue;
            }
            match if self.equal(key, facing_key)? { Some(facing) } else { b.get(self, key)? } {
                Some(other) if self.equal_within(value, other, depth)? => {}
                _ => return Ok(false),
            }
        }
        Ok(true)
    }

    fn order_within(&self, op: CompareOp, a: Value<'v>, b: Value<'v>, depth: usize) -> Result<Option<Ordering>> {
        use Value::*;
        let (x, y) = match (a, b) {
            (Int(_), Int(_)) | (Str(_), Str(_)) => return self.order(op, a, b),
            (Int(_) | BigInt(_) | Float(_), Int(_) | BigInt(_) | Float(_)) => return self.order_numbers(a, b),
            (Bool(x), Bool(y)) => return Ok(Some(x.cmp(&y))),
            (None, None) => return Ok(Some(Ordering::Equal)),
            (List(x), List(y)) => a.known().and(b.known()).map(|_| (x.items(), y.items()))?,
            (Tuple(x), Tuple(y)) => (x.get(), y.get()),
            _ => fail!("{} {} {} not implemented", a.known()?.type_name(), op.symbol(), b.known()?.type_name()),
        };
        let depth = deeper(depth)?;
        for (a, b) in x.iter().zip(y).map(|(a, b)| (a.get(), b.get())) {
            self.charge(1)?;
            let order = match (a, b) {
                (Int(_), Int(_)) | (Str(_), Str(_)) => self.order(op, a, b)?,
                // Values that have no order may still be equal.
                _ if self.equal_within(a, b, depth)? => continue,
                _ => return self.order_within(op, a, b, depth),
            };
            if order != Some(Ordering::Equal) {
                return Ok(order);
            }
        }
        Ok(Some(x.len().cmp(&y.len())))
    }

    /// Exactly, even between an integer and a float that rounds to it.
    fn order_numbers(&self, a: Value<'v>, b: Value<'v>) -> Result<Option<Ordering>> {
        Ok(match (a, b) {
            (Value::Int(x), Value::Int(y)) => Some(x.cmp(&y)),
            (Value::Float(x), Value::Float(y)) => x.partial_cmp(&y),
            (Value::BigInt(x), Value::BigInt(y)) => self.charge(x.size().div_ceil(2)).map(|()| Some(x.compare(y)))?,
            (Value::Float(_), _) => self.order_numbers(b, a)?.map(Ordering::reverse),
            (Value::Int(x), Value::Float(y)) if x.unsigned_abs() < 1 << f64::MANTISSA_DIGITS => {
                (x as f64).partial_cmp(&y)
            }
            _ => {
                let int = a.as_big_int().unwrap_or_default();
                self.charge(int.iter_u64_digits().len())?;
                match b {
                    Value::Float(float) => match num_bigint::BigInt::from_f64(float.floor()) {
                        Some(floor) => Some(int.cmp(&floor).then(float.floor().total_cmp(&float))),
                        None => 0.0.partial_cmp(&float),
                    },
                    _ => b.as_big_int().map(|other| int.cmp(&other)),
                }
            }
        })
    }

    /// Where the first cell is that equals `wanted`.
    pub(crate) fn position(&self, cells: Cells<'v>, wanted: Value<'v>) -> Result<Option<usize>> {
        let may_equal = |cell: &ValueCell<'v>| glance(cell.get(), wanted) != Some(false);
        let mut at = 0;
        while let Some(skipped) = cells[at..].iter().position(may_equal) {
            self.charge(1 + steps::to_glance_at(skipped))?;
            at += skipped + 1;
            if self.equal(cells[at - 1].get(), wanted)? {
                return Ok(Some(at - 1));
            }
        }
        self.charge(steps::to_glance_at(cells.len() - at)).map(|()| None)
    }

    /// Whether an array fragment has an item that equals `wanted`. Fragments count as the dicts and lists that they hold.
    fn has_item(&self, items: &[Item<'v>], wanted: Value<'v>) -> Result<bool> {
        let wanted = match wanted {
            Value::Fragment(Some(Kind::Map | Kind::Array), _) => self.plain(self.node(wanted, Pos::NONE)?)?,
            _ => wanted,
        };
        let wants_collection = matches!(wanted, Value::List(_) | Value::Dict(_));
        for item in items {
            self.charge(1)?;
            let value = match item.value.items() {
                None => self.value_of(item),
                Some(_) if wants_collection => self.plain(item.value)?,
                Some(_) => continue,
            };
            if self.equal(value, wanted)? {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// `wanted in collection`
    pub(crate) fn contains(&self, collection: Value<'v>, wanted: Value<'v>) -> Result<bool> {
        if let Some(cells) = collection.as_cells() {
            return Ok(self.position(cells, wanted)?.is_some());
        }
        match (collection.known()?, wanted.known()?) {
            (Value::Fragment(Some(Kind::Array | Kind::Documents), items), _) => self.has_item(items.get(), wanted),
            (Value::Dict(_) | Value::Struct(_) | Value::Fragment(..), _) => match self.lookup(collection, wanted) {
                Err(error) if error.is_catchable() => Ok(false),
                found => Ok(found?.is_some()),
            },
            (Value::Set(set), _) => Ok(set.get(self, wanted)?.is_some()),
            (Value::Str(text), Value::Str(part)) => {
                self.charge_bytes(text.len())?;
                Ok(builtins::holds_part(&text, &part))
            }
            (Value::Str(_), _) => fail!("'in <string>' requires string as left operand, not {}", wanted.type_name()),
            (Value::Range(range), Value::Int(int)) => Ok(range.contains(int)),
            (Value::Range(range), Value::Float(float)) if float.is_finite() => Ok(range.contains(float as i64)),
            (Value::Range(_), Value::BigInt(_)) => Ok(false),
            (Value::Range(_), _) => fail!("'in <range>' requires integer as left operand, not {}", wanted.type_name()),
            _ => fail!("unknown binary op: {} in {}", wanted.type_name(), collection.type_name()),
        }
    }
}

/// Whether two values are equal, if that takes less than a step to see.
#[inline(always)]
fn glance(a: Value<'_>, b: Value<'_>) -> Option<bool> {
    const SHORT: usize = 64;
    match (a, b) {
        (Value::Str(x), Value::Str(y)) if y.len() <= SHORT => Some(x.same(y)),
        (Value::Int(x), Value::Int(y)) => Some(x == y),
        _ => None,
    }
}

/// Whether `op`, which is not a membership test, holds between two values in that order.
#[inline(always)]
pub(crate) fn holds(op: CompareOp, order: Ordering) -> bool {
    // As sets of bits, the two matches need no branch in the interpreter's loop.
    const LESS: u8 = 1;
    const EQUAL: u8 = 2;
    const GREATER: u8 = 4;
    let accepted = match op {
        CompareOp::Equal => EQUAL,
        CompareOp::NotEqual => LESS | GREATER,
        CompareOp::Less => LESS,
        CompareOp::LessOrEqual => LESS | EQUAL,
        CompareOp::Greater => GREATER,
        CompareOp::GreaterOrEqual => GREATER | EQUAL,
        CompareOp::In | CompareOp::NotIn => 0,
    };
    let found = match order {
        Ordering::Less => LESS,
        Ordering::Equal => EQUAL,
        Ordering::Greater => GREATER,
    };
    accepted & found != 0
}

/// As in the reference, a template can catch this, which is how it finds that a value contains itself.
fn deeper(depth: usize) -> Result<usize> {
    if depth < MAX_DEPTH {
        return Ok(depth + 1);
    }
    let hint =
        format!("a value contains itself, or is past the nesting limit of {MAX_DEPTH} levels, which cannot be raised");
    Err(error("comparison exceeded maximum recursion depth").hint(hint).into())
}
