//! The ids of items, conversations and projects.

use std::fmt;
use std::str::FromStr;

use bytemuck::{Pod, Zeroable};
use jiff::Timestamp;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::text::words::{hash, short_fingerprint};

/// Crockford's base 32, which has no look-alike letters.
const DIGITS: &[u8; 32] = b"0123456789abcdefghjkmnpqrstvwxyz";
const LOW_BITS: u32 = (1 << 25) - 1;
const SCRAMBLE: u32 = 0x13c_6ef3;
const UNSCRAMBLE: u32 = 0x1eb_5a3b;

/// The id that people type: a counter inside, and five scrambled characters outside, so that a typo
/// names no other item. It means something in one home only.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ItemId(pub u32);

/// Declares an id of 63 bits, which fits a signed column and is written as 16 hexadecimal digits.
macro_rules! long_id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Pod, Zeroable, Serialize, Deserialize)]
        #[serde(try_from = "String", into = "String")]
        #[repr(transparent)]
        pub struct $name(pub u64);

        impl TryFrom<String> for $name {
            type Error = String;

            fn try_from(text: String) -> Result<Self, String> {
                let number = u64::from_str_radix(&text, 16).ok().filter(|number| number >> 63 == 0);
                number.map(Self).ok_or_else(|| format!("`{text:.40}` is not an id"))
            }
        }

        impl From<$name> for String {
            fn from(id: $name) -> Self {
                format!("{:016x}", id.0)
            }
        }
    };
}

long_id!(
    /// What an item is known by in every home.
    Uid
);
long_id!(ProjectId);
long_id!(ConversationId);

impl Uid {
    /// Format 1 had no such id, so its stores, backups and exports all derive the same one. It is
    /// only a guess: an item that got another id in another home can derive that of a neighbour,
    /// which a job made in the same instant.
    pub fn in_format_1(id: ItemId, created_at: Timestamp) -> Self {
        Self(hash(&format!("{id} {created_at}")))
    }
}

impl ConversationId {
    pub fn of(person: &str, name: &str) -> Self {
        Self(short_fingerprint(&[person, name]))
    }

    /// What people type.
    pub fn short(self) -> String {
        String::from(self).split_off(8)
    }
}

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
        let places = (0..7)
            .rev()
            .skip_while(|place| *place >= 5 && number >> (5 * place) == 0);
        f.pad(
            &places
                .map(|place| DIGITS[(number >> (5 * place)) as usize % 32] as char)
                .collect::<String>(),
        )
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
        let number = text.bytes().try_fold(0u32, |number, byte| {
            Some(number.checked_mul(32)? + digit(byte)? as u32)
        });
        let id = number
            .filter(|_| text.len() >= 5)
            .map(|number| Self(shuffled(number, UNSCRAMBLE)));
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
        String::deserialize(deserializer)?
            .parse()
            .map_err(serde::de::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_id_reads_back_in_either_case() {
        crate::testing::check(proptest::prop_oneof![0..5000u32, 0..u32::MAX], |number| {
            assert_eq!(
                ItemId(number).to_string().to_uppercase().parse(),
                Ok(ItemId(number))
            );
        });
    }
}
