//! Integers past 64 bits. The heap cannot hold a `num_bigint::BigInt`, so each operation converts.

use std::cmp::Ordering;

use num_bigint::Sign;
use num_traits::{FromPrimitive, ToPrimitive};
use smallvec::SmallVec;

use crate::{Result, Value, Vm, traced};

pub struct BigInt<'v> {
    sign: Sign,
    digits: &'v [u32],
}

traced!(struct BigInt<'v> { sign, digits });
traced!(static Sign);

impl BigInt<'_> {
    pub(crate) fn get(&self) -> num_bigint::BigInt {
        num_bigint::BigInt::from_slice(self.sign, self.digits)
    }

    pub(crate) fn to_float(&self) -> f64 {
        self.get().to_f64().unwrap_or(f64::NAN)
    }

    /// Whether some float is exactly this number.
    pub(crate) fn is_a_float(&self) -> bool {
        num_bigint::BigInt::from_f64(self.to_float()) == Some(self.get())
    }

    pub(crate) fn compare(&self, other: &Self) -> Ordering {
        let by_size = self.digits.len().cmp(&other.digits.len());
        let magnitudes = by_size.then_with(|| self.digits.iter().rev().cmp(other.digits.iter().rev()));
        self.sign.cmp(&other.sign).then(if self.sign == Sign::Minus { magnitudes.reverse() } else { magnitudes })
    }

    pub(crate) fn digits(&self) -> &[u32] {
        self.digits
    }

    /// The number of 32-bit digits, by which work on it is charged.
    pub(crate) fn size(&self) -> usize {
        self.digits.len()
    }
}

impl Value<'_> {
    /// An integer of either size.
    pub(crate) fn as_big_int(self) -> Option<num_bigint::BigInt> {
        match self {
            Self::Int(int) => Some(int.into()),
            Self::BigInt(big) => Some(big.get()),
            _ => None,
        }
    }
}

impl<'v> Vm<'v> {
    /// An integer of whichever size fits.
    pub(crate) fn integer(&self, int: &num_bigint::BigInt) -> Result<Value<'v>> {
        self.ask_for_memory((int.bits() / u64::from(u8::BITS)) as usize)?;
        Ok(int.to_i64().map(Value::Int).unwrap_or_else(|| {
            let digits = self.reserved_slice(&int.iter_u32_digits().collect::<SmallVec<[u32; 16]>>());
            Value::BigInt(self.alloc(BigInt { sign: int.sign(), digits }))
        }))
    }

    /// The decimal digits of a big integer. Finding them takes quadratic time, and is charged so.
    pub(crate) fn decimal(&self, big: &BigInt<'_>) -> Result<String> {
        // Each digit takes a division of all that is left.
        const SQUARED_SIZE_PER_STEP: usize = 16;
        self.charge(big.size().saturating_pow(2) / SQUARED_SIZE_PER_STEP)?;
        self.long_to_decimal(&big.get())
    }
}
