//! Arithmetic.

use std::cmp::Ordering;

use stagecue_dsl::ir::Operator;

use crate::error::{Fallible, Fault};

#[derive(Clone, Copy, Debug)]
pub enum Number {
    Int(i64),
    Float(f64),
}

const INT_LIMIT: f64 = 9_223_372_036_854_775_808.0;

impl Number {
    pub fn finite(float: f64) -> Fallible<Self> {
        match float {
            _ if float.is_finite() => Ok(Self::Float(float)),
            _ if float.is_nan() => Err(Fault::new("the result is not a real number")),
            _ => Err(Fault::new("overflow: the result is too large for a number")),
        }
    }

    pub fn exact(int: Option<i64>) -> Fallible<Self> {
        int.map(Self::Int).ok_or_else(|| Fault::new("overflow: the result does not fit in a 64-bit integer"))
    }

    pub fn to_f64(self) -> f64 {
        match self {
            Self::Int(int) => int as f64,
            Self::Float(float) => float,
        }
    }

    pub fn whole(self) -> Option<i64> {
        match self {
            Self::Int(int) => Some(int),
            Self::Float(float) => {
                (float.fract() == 0.0 && (-INT_LIMIT..INT_LIMIT).contains(&float)).then_some(float as i64)
            }
        }
    }

    /// The same for equal numbers.
    pub fn key(self) -> u64 {
        self.whole().map_or(self.to_f64().to_bits(), |int| int as u64)
    }

    /// Orders as the numbers do: the nearest float, then what it leaves out.
    pub fn rank(self) -> [i64; 2] {
        let rest = match self {
            Self::Int(int) if int.unsigned_abs() > 1 << 53 => (i128::from(int) - self.to_f64() as i128) as i64,
            _ => 0,
        };
        [self.nearest_rank(), rest]
    }

    #[inline(always)]
    pub fn nearest_rank(self) -> i64 {
        let bits = (self.to_f64() + 0.0).to_bits() as i64;
        if bits < 0 { bits ^ i64::MAX } else { bits }
    }

    /// The number with this rank, as an integer if it is whole.
    pub fn of_rank([nearest, rest]: [i64; 2]) -> Self {
        let nearest = f64::from_bits((if nearest < 0 { nearest ^ i64::MAX } else { nearest }) as u64);
        let whole = (nearest.fract() == 0.0).then(|| i64::try_from((nearest as i128).saturating_add(rest.into())).ok());
        whole.flatten().map_or(Self::Float(nearest), Self::Int)
    }

    pub fn compare(self, other: Self) -> Ordering {
        self.rank().cmp(&other.rank())
    }

    pub fn apply(self, operator: Operator, other: Self) -> Fallible<Self> {
        let (a, b) = (self.to_f64(), other.to_f64());
        let divides = match operator {
            Operator::Divide | Operator::Modulo => b == 0.0,
            Operator::Power => a == 0.0 && b < 0.0,
            _ => false,
        };
        if divides {
            return Err(Fault::new("division by zero"));
        }
        if let (Self::Int(m), Self::Int(n)) = (self, other) {
            match operator {
                Operator::Divide if m.wrapping_rem(n) == 0 => return Self::exact(m.checked_div(n)),
                // Past 64, only 0, 1 and -1 fit, and for those the exponent's parity is all that counts.
                Operator::Power if n >= 0 => return Self::exact(m.checked_pow(n.min(64 + n % 2) as u32)),
                Operator::Divide | Operator::Power => {}
                _ => return Self::exact(apply_to_ints(m, operator, n)),
            }
        }
        Self::finite(match operator {
            Operator::Add => a + b,
            Operator::Subtract => a - b,
            Operator::Multiply => a * b,
            Operator::Divide => a / b,
            Operator::Modulo if a % b != 0.0 && (a < 0.0) != (b < 0.0) => a % b + b,
            Operator::Modulo => (a % b).copysign(b),
            Operator::Power => a.powf(b),
        })
    }
}

/// The operators that always give an integer. None for the others, and on overflow or division by zero.
#[inline(always)]
pub fn apply_to_ints(left: i64, operator: Operator, right: i64) -> Option<i64> {
    match operator {
        Operator::Add => left.checked_add(right),
        Operator::Subtract => left.checked_sub(right),
        Operator::Multiply => left.checked_mul(right),
        _ => (operator == Operator::Modulo && right != 0).then(|| modulo(left, right)),
    }
}

/// The remainder with the sign of the divisor, which is not zero.
#[inline(always)]
fn modulo(dividend: i64, divisor: i64) -> i64 {
    if dividend | divisor >= 0 {
        return (dividend as u64 % divisor as u64) as i64;
    }
    let rest = dividend.wrapping_rem(divisor);
    if rest != 0 && (rest < 0) != (divisor < 0) { rest + divisor } else { rest }
}

/// An exact total, so that neither the order of its terms nor terms that came and went can change it.
#[derive(Clone, Debug, Default)]
pub struct Sum {
    terms: i64,
    ints: i128,
    floats: i64,
    /// Floats that do not overlap, smallest first (Shewchuk's expansion).
    parts: Vec<f64>,
}

impl Sum {
    /// Adds a term if `sign` is 1, and takes it back if -1.
    #[inline]
    pub fn add(&mut self, term: Number, sign: i64) {
        self.terms += sign;
        match term {
            Number::Int(int) => self.ints += i128::from(int) * i128::from(sign),
            Number::Float(float) => {
                self.floats += sign;
                grow(&mut self.parts, float * sign as f64);
            }
        }
    }

    pub fn total(&self) -> Fallible<Number> {
        if self.floats == 0 {
            return Number::exact(self.ints.try_into().ok());
        }
        let mut parts = self.parts.clone();
        let nearest = self.ints as f64;
        grow(&mut parts, nearest);
        grow(&mut parts, (self.ints - nearest as i128) as f64);
        Number::finite(round(parts))
    }

    pub fn average(&self) -> Fallible<Option<Number>> {
        match self.terms {
            0 => Ok(None),
            terms if self.floats == 0 && self.ints % i128::from(terms) == 0 => {
                Ok(Some(Number::Int((self.ints / i128::from(terms)) as i64)))
            }
            terms if self.floats == 0 => Ok(Some(Number::Float(self.ints as f64 / terms as f64))),
            terms => self.total()?.apply(Operator::Divide, Number::Int(terms)).map(Some),
        }
    }
}

/// A rounded sum, and the error of the rounding.
fn two_sum(a: f64, b: f64) -> (f64, f64) {
    let sum = a + b;
    let from_b = sum - a;
    (sum, (a - (sum - from_b)) + (b - from_b))
}

fn grow(parts: &mut Vec<f64>, mut carry: f64) {
    parts.retain_mut(|part| {
        (carry, *part) = two_sum(carry, *part);
        *part != 0.0 && carry.is_finite()
    });
    parts.push(carry);
}

fn round(mut parts: Vec<f64>) -> f64 {
    let (mut total, mut error) = (0.0, 0.0);
    while let Some(part) = parts.pop_if(|_| error == 0.0) {
        (total, error) = two_sum(total, part);
    }
    // A tie went to the even neighbour, but the parts that are left may say that it was no tie.
    let leans_on = parts.last().is_some_and(|rest| rest.signum() == error.signum());
    let other = total + 2.0 * error;
    if leans_on && other - total == 2.0 * error { other } else { total }
}
