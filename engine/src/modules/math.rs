//! `@ytt:math`. The functions are those of `libm`, which gives the same bits on every machine.

use std::f64::consts::{E, PI};

use ytt_vm::{Args, Builtin, Module, Result, Value, Vm};

use super::arguments::positional;

pub(super) const MODULE: Module = Module {
    name: "math",
    functions: &[
        Builtin::new("math.acos", |_, args| unary(args, libm::acos)),
        Builtin::new("math.acosh", |_, args| unary(args, libm::acosh)),
        Builtin::new("math.asin", |_, args| unary(args, libm::asin)),
        Builtin::new("math.asinh", |_, args| unary(args, libm::asinh)),
        Builtin::new("math.atan", |_, args| unary(args, libm::atan)),
        Builtin::new("math.atan2", |_, args| binary(args, libm::atan2)),
        Builtin::new("math.atanh", |_, args| unary(args, libm::atanh)),
        Builtin::new("math.ceil", |vm, args| whole(vm, args, libm::ceil)),
        Builtin::new("math.copysign", |_, args| binary(args, libm::copysign)),
        Builtin::new("math.cos", |_, args| unary(args, libm::cos)),
        Builtin::new("math.cosh", |_, args| unary(args, libm::cosh)),
        Builtin::new("math.degrees", |_, args| unary(args, |x| 360.0 * x / (2.0 * PI))),
        Builtin::constant("math.e", |_, _| Ok(Value::Float(E))),
        Builtin::new("math.exp", |_, args| unary(args, libm::exp)),
        Builtin::new("math.fabs", |_, args| unary(args, libm::fabs)),
        Builtin::new("math.floor", |vm, args| whole(vm, args, libm::floor)),
        Builtin::new("math.gamma", |_, args| unary(args, libm::tgamma)),
        Builtin::new("math.hypot", |_, args| binary(args, hypot)),
        Builtin::new("math.log", log),
        Builtin::new("math.mod", |_, args| binary(args, libm::fmod)),
        Builtin::constant("math.pi", |_, _| Ok(Value::Float(PI))),
        Builtin::new("math.pow", |_, args| binary(args, pow)),
        Builtin::new("math.radians", |_, args| unary(args, |x| 2.0 * PI * x / 360.0)),
        Builtin::new("math.remainder", |_, args| binary(args, libm::remainder)),
        Builtin::new("math.round", |_, args| unary(args, libm::round)),
        Builtin::new("math.sin", |_, args| unary(args, libm::sin)),
        Builtin::new("math.sinh", |_, args| unary(args, libm::sinh)),
        Builtin::new("math.sqrt", |_, args| unary(args, libm::sqrt)),
        Builtin::new("math.tan", |_, args| unary(args, libm::tan)),
        Builtin::new("math.tanh", |_, args| unary(args, libm::tanh)),
    ],
};

fn number(value: Value<'_>) -> Result<f64> {
    value.as_float().ok_or_else(|| value.wrong_type(format!("expected a number, but was {}", value.type_name())))
}

fn unary<'v>(args: Args<'_, 'v>, function: fn(f64) -> f64) -> Result<Value<'v>> {
    let [x] = positional(args)?;
    Ok(Value::Float(function(number(x)?)))
}

fn binary<'v>(args: Args<'_, 'v>, function: fn(f64, f64) -> f64) -> Result<Value<'v>> {
    let [x, y] = positional(args)?;
    Ok(Value::Float(function(number(x)?, number(y)?)))
}

fn whole<'v>(vm: &Vm<'v>, args: Args<'_, 'v>, round: fn(f64) -> f64) -> Result<Value<'v>> {
    match args.exactly()? {
        [int @ (Value::Int(_) | Value::BigInt(_))] => Ok(int),
        [other] => vm.truncate(Value::Float(round(number(other)?))),
    }
}

/// A whole power is found by squaring, which rounds as the reference does.
fn pow(base: f64, exponent: f64) -> f64 {
    if exponent.fract() == 0.0 && exponent.abs() <= f64::from(u16::MAX) {
        let (mut product, mut square) = (1.0, base);
        for bit in 0..u16::BITS {
            product *= if exponent.abs() as u16 >> bit & 1 == 1 { square } else { 1.0 };
            square *= square;
        }
        if product.is_normal() {
            return if exponent < 0.0 { 1.0 / product } else { product };
        }
    }
    libm::pow(base, exponent)
}

/// Scaling by the longer side rounds as the reference does.
fn hypot(x: f64, y: f64) -> f64 {
    let (longer, shorter) = (x.abs().max(y.abs()), x.abs().min(y.abs()));
    if !x.is_finite() || !y.is_finite() || longer == 0.0 {
        return libm::hypot(x, y);
    }
    let ratio = shorter / longer;
    longer * (1.0 + ratio * ratio).sqrt()
}

fn log<'v>(_: &Vm<'v>, args: Args<'_, 'v>) -> Result<Value<'v>> {
    let ([x], [base]) = args.between()?;
    Ok(Value::Float(libm::log(number(x)?) / libm::log(base.map_or(Ok(E), number)?)))
}
