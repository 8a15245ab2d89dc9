//! Item ids: a counter inside, and five scrambled characters outside, so that a typo names no other item.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// Crockford's base 32, which has no look-alike letters.
const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LOW_BITS: u32 = (1 << 25) - 1;
const SCRAMBLE: u32 = 0x13c_6ef3;
const UNSCRAMBLE: u32 = 0x1eb_5a3b;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(pub u32);

impl ItemId {
    /// The id that a person or an agent gave. Text that is no id names no item.
    pub fn typed(text: &str) -> crate::error::Result<Self> {
        text.parse().map_err(|_| crate::error::Error::no_item(text))
    }
}

fn shuffled(number: u32, factor: u32) -> u32 {
    (number & !LOW_BITS) | (number.wrapping_mul(factor) & LOW_BITS)
}

impl fmt::Display for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let number = shuffled(self.0, SCRAMBLE);
        let places = (0..7).rev().skip_while(|place| *place >= 5 && number >> (5 * place) == 0);
        f.pad(&places.map(|place| DIGITS[(number >> (5 * place)) as usize % 32] as char).collect::<String>())
    }
}

impl fmt::Debug for ItemId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl FromStr for ItemId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let digit = |byte: u8| match byte.to_ascii_lowercase() {
            b'o' => Some(0),
            b'i' | b'l' => Some(1),
            other => DIGITS.iter().position(|&digit| digit == other),
        };
        let number = text.bytes().try_fold(0u32, |number, byte| Some(number.checked_mul(32)? + digit(byte)? as u32));
        let id = number.filter(|_| text.len() >= 5).map(|number| Self(shuffled(number, UNSCRAMBLE)));
        id.ok_or_else(|| format!("there is no item {text}"))
    }
}

impl Serialize for ItemId {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl<'de> Deserialize<'de> for ItemId {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_reads_back_in_either_case() {
        crate::testing::check(proptest::prop_oneof![0..5000u32, 0..u32::MAX], |number| {
            assert_eq!(ItemId(number).to_string().to_uppercase().parse(), Ok(ItemId(number)));
        });
    }
}
