//! Unary and binary operators.

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{ToPrimitive, Zero};
use ytt_compiler::bytecode::{BinaryOp, UnaryOp};
use ytt_diagnostics::quote;
use ytt_yaml::Slice;

use crate::{Cells, Dict, Error, Result, Value, ValueCell, Vm, builtins, error, fail, steps};

const MAX_SHIFT: i64 = 511;
const EXCESSIVE_REPEAT: u64 = 1 << 30;

impl<'v> Vm<'v> {
    pub(crate) fn unary(&self, op: UnaryOp, value: Value<'v>) -> Result<Value<'v>> {
        match (op, value) {
            (UnaryOp::Not, _) => Ok(Value::Bool(!value.truth()?)),
            (UnaryOp::Plus, Value::Int(_) | Value::BigInt(_) | Value::Float(_)) => Ok(value),
            (UnaryOp::Minus, Value::Float(float)) => Ok(Value::Float(-float)),
            (UnaryOp::Minus, Value::Int(_) | Value::BigInt(_)) => self.binary(BinaryOp::Subtract, Value::Int(0), value),
            (UnaryOp::Invert, Value::Int(_) | Value::BigInt(_)) => {
                self.binary(BinaryOp::Subtract, Value::Int(-1), value)
            }
            _ => Err(value.wrong_type(format!("unknown unary op: {} {}", op.symbol(), value.type_name()))),
        }
    }

    /// `a += b`
    pub(crate) fn add_in_place(&self, a: Value<'v>, b: Value<'v>) -> Result<Value<'v>> {
        match a {
            Value::List(list) if b.is_iterable() => list.extend(self, b, "apply += to").map(|()| a),
            _ => self.binary(BinaryOp::Add, a, b),
        }
    }

    pub(crate) fn binary(&self, op: BinaryOp, a: Value<'v>, b: Value<'v>) -> Result<Value<'v>> {
        use BinaryOp::{Add, And, Multiply, Or, Remainder, Xor};
        use Value::{BigInt, Float, Int, List, Set, Str, Tuple};
        match (op, a, b) {
            (Add, Str(x), Str(y)) => Ok(Value::bytes(self.concat(x.get(), y.get())?)),
            (_, Int(x), Int(y)) if let Some(result) = small(op, x, y) => Ok(Int(result)),
            (_, Int(_) | BigInt(_) | Float(_), Int(_) | BigInt(_) | Float(_)) => self.numeric(op, a, b),
            (Remainder, Str(template), Tuple(values)) => builtins::interpolate(self, template.get(), values.get()),
            (Remainder, Str(template), _) => builtins::interpolate(self, template.get(), &[ValueCell::new(b)]),
            (Add, List(x), List(y)) => x.concat(self, y.items()),
            (Add, Tuple(x), Tuple(y)) => {
                let joined = self
                    .slice_with(x.len() + y.len(), |at| x.get().get(at).unwrap_or_else(|| &y[at - x.len()]).clone())?;
                Ok(Tuple(Slice::new(joined)))
            }
            (Multiply, Str(_) | List(_) | Tuple(_), Int(_) | BigInt(_)) => self.repeat(a, b),
            (Multiply, Int(_) | BigInt(_), Str(_) | List(_) | Tuple(_)) => self.repeat(b, a),
            (And | Or | Xor, Set(x), Set(y)) => self.combine_sets(op, x, y),
            _ => Err(unknown_operation(op, a, b)),
        }
    }

    fn numeric(&self, op: BinaryOp, a: Value<'v>, b: Value<'v>) -> Result<Value<'v>> {
        if op != BinaryOp::Divide
            && let (Some(x), Some(y)) = (a.as_big_int(), b.as_big_int())
        {
            return self.big(op, x, y);
        }
        let (Some(x), Some(y)) = (a.as_float(), b.as_float()) else { return Err(unknown_operation(op, a, b)) };
        Ok(Value::Float(match op {
            BinaryOp::Add => x + y,
            BinaryOp::Subtract => x - y,
            BinaryOp::Multiply => x * y,
            BinaryOp::Divide if y == 0.0 => fail!("real division by zero"),
            BinaryOp::Divide => x / y,
            BinaryOp::FloorDivide if y == 0.0 => fail!("floored division by zero"),
            BinaryOp::FloorDivide => (x / y).floor(),
            BinaryOp::Remainder if y == 0.0 => fail!("float modulo by zero"),
            BinaryOp::Remainder => x % y,
            _ => return Err(unknown_operation(op, a, b)),
        }))
    }

    fn big(&self, op: BinaryOp, x: BigInt, y: BigInt) -> Result<Value<'v>> {
        let words = |int: &BigInt| int.iter_u64_digits().len();
        self.charge(steps::to_glance_at(words(&x) + words(&y)))?;
        if matches!(op, BinaryOp::Multiply | BinaryOp::FloorDivide | BinaryOp::Remainder) {
            self.charge(steps::to_glance_at(words(&x).saturating_mul(words(&y))))?;
        }
        self.integer(&match op {
            BinaryOp::Add => x + y,
            BinaryOp::Subtract => x - y,
            BinaryOp::Multiply => self.long_product(&x, &y)?,
            BinaryOp::Divide | BinaryOp::FloorDivide if y.is_zero() => fail!("floored division by zero"),
            BinaryOp::Divide | BinaryOp::FloorDivide => self.long_division(&x, &y)?.0,
            BinaryOp::Remainder if y.is_zero() => fail!("integer modulo by zero"),
            BinaryOp::Remainder => self.long_division(&x, &y)?.1,
            BinaryOp::And => x & y,
            BinaryOp::Or => x | y,
            BinaryOp::Xor => x ^ y,
            BinaryOp::ShiftLeft | BinaryOp::ShiftRight => match y.to_i32() {
                None => fail!("{} out of range", self.describe(self.integer(&y)?)),
                Some(count) if count < 0 => fail!("negative shift count: {}", quote::int(count)),
                Some(count) if op == BinaryOp::ShiftRight => x >> count,
                Some(count) if i64::from(count) > MAX_SHIFT => fail!("shift count too large: {}", quote::int(count)),
                Some(count) => x << count,
            },
        })
    }

    fn repeat(&self, sequence: Value<'v>, times: Value<'v>) -> Result<Value<'v>> {
        let count = match times {
            _ if sequence.length() == Some(0) => 0,
            Value::Int(count) if i32::try_from(count).is_ok() => count.max(0) as usize,
            _ => fail!("repeat count {} too large", self.describe(times)),
        };
        if let len @ EXCESSIVE_REPEAT.. = sequence.length().unwrap_or(0) as u64 * count as u64 {
            fail!("excessive repeat ({} elements)", quote::int(len));
        }
        let repeated = |cells: Cells<'v>| {
            let mut cycle = cells.iter().cycle();
            self.cells_with(cells.len() * count, |_| cycle.next().map_or(Value::None, ValueCell::get))
        };
        match sequence {
            Value::List(list) => Ok(self.list_from(repeated(list.items())?)),
            Value::Tuple(items) => Ok(repeated(items.get())?.into_tuple()),
            Value::Str(part) if count > 0 => {
                let bytes = self.slice_with(part.len() * count, |_| part[0])?;
                bytes[..part.len()].copy_from_slice(&part);
                // The first fill is all that a part of one byte needs.
                let mut filled = if part.len() == 1 { bytes.len() } else { part.len() };
                while filled < bytes.len() {
                    let more = filled.min(bytes.len() - filled);
                    bytes.copy_within(..more, filled);
                    filled += more;
                }
                Ok(Value::bytes(bytes))
            }
            _ => Ok(Value::str("")),
        }
    }

    fn combine_sets(&self, op: BinaryOp, x: &'v Dict<'v>, y: &'v Dict<'v>) -> Result<Value<'v>> {
        self.charge(x.count() + y.count())?;
        // An intersection has the order of the smaller set.
        let (x, y) = if op == BinaryOp::And && y.count() < x.count() { (y, x) } else { (x, y) };
        let result = if op == BinaryOp::Or { x.copy(self, y.count())? } else { self.dict(0)? };
        // Each key that both have is met in the first pass, and a union starts with that done.
        let passes = match op {
            BinaryOp::And => &[(x, y)][..],
            BinaryOp::Or => &[(y, x)],
            _ => &[(x, y), (y, x)],
        };
        for (from, other) in passes {
            for (key, _) in from.entries() {
                if op == BinaryOp::Or || other.get(self, key)?.is_some() == (op == BinaryOp::And) {
                    result.insert(self, key, Value::None)?;
                }
            }
        }
        Ok(Value::Set(result))
    }
}

/// The result, if it is an `i64` and no error.
#[inline]
fn small(op: BinaryOp, x: i64, y: i64) -> Option<i64> {
    let divides = || y != 0 && (x, y) != (i64::MIN, -1);
    match op {
        BinaryOp::Add => x.checked_add(y),
        BinaryOp::Subtract => x.checked_sub(y),
        BinaryOp::Multiply => x.checked_mul(y),
        BinaryOp::Divide => None,
        BinaryOp::FloorDivide => divides().then(|| Integer::div_floor(&x, &y)),
        BinaryOp::Remainder => divides().then(|| x.mod_floor(&y)),
        BinaryOp::And => Some(x & y),
        BinaryOp::Or => Some(x | y),
        BinaryOp::Xor => Some(x ^ y),
        BinaryOp::ShiftLeft => (0..63).contains(&y).then(|| x.checked_mul(1 << y)).flatten(),
        BinaryOp::ShiftRight => (0..64).contains(&y).then(|| x >> y),
    }
}

#[cold]
fn unknown_operation(op: BinaryOp, a: Value<'_>, b: Value<'_>) -> Error {
    use Value::{BigInt, Bool, Dict, Float, Fragment, Int, None, Str, Struct};
    if let Err(deferred) = a.known().and(b.known()) {
        return deferred;
    }
    let problem = error(format!("unknown binary op: {} {} {}", a.type_name(), op.symbol(), b.type_name()));
    let hint = match (op, a, b) {
        (BinaryOp::Add, Str(_), Int(_) | BigInt(_) | Float(_) | Bool(_))
        | (BinaryOp::Add, Int(_) | BigInt(_) | Float(_) | Bool(_), Str(_)) => {
            "to join it to a string, wrap it in str(…)"
        }
        (_, None, _) | (_, _, None) => "one side is None: is a value not set?",
        (BinaryOp::Add | BinaryOp::Or, Dict(_), Dict(_)) => "to merge two dicts, use dict(a, **b)",
        (BinaryOp::Add | BinaryOp::Or, Fragment(..) | Struct(_), _)
        | (BinaryOp::Add | BinaryOp::Or, _, Fragment(..)) => {
            "combine YAML with overlay.apply(a, b) or template.replace(…), or convert it with list(…) or dict(…)"
        }
        (BinaryOp::And, ..) => "for logic, use `and`",
        (BinaryOp::Or, ..) => "for logic, use `or`",
        _ => return problem.into(),
    };
    problem.hint(hint).into()
}
