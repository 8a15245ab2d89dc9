//! A JSON value that borrows its strings from the input, and finds keys in any letter case.
//!
//! It is faster and smaller than `serde_json::Value`, and unlike derived structs it forgives the
//! fields whose type changes from one version of an export to the next.

use std::borrow::Cow;
use std::cell::Cell;
use std::fmt;
use std::ops::Index;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

/// Parsed, a record of tiny values is many times its size in bytes, so their number has a limit
/// too.
const MAX_VALUES: usize = 2_000_000;

#[derive(Debug, PartialEq)]
pub enum Json<'a> {
    Null,
    Bool(bool),
    /// In decimal, since numbers are only ever ids and times.
    Number(String),
    Text(Cow<'a, str>),
    List(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

impl<'a> Json<'a> {
    pub fn parse(text: &'a str) -> serde_json::Result<Self> {
        let mut parser = serde_json::Deserializer::from_str(text);
        let value = Builder(&Cell::new(0)).deserialize(&mut parser)?;
        parser.end().map(|()| value)
    }

    /// The value of the first of `keys` that has one.
    pub fn any(&self, keys: &[&str]) -> &Self {
        keys.iter()
            .map(|&key| &self[key])
            .find(|value| value.exists())
            .unwrap_or(&Json::Null)
    }

    pub fn exists(&self) -> bool {
        !matches!(self, Self::Null)
    }

    pub fn is_true(&self) -> bool {
        matches!(self, Self::Bool(true))
    }

    /// A string or number, trimmed; otherwise empty.
    pub fn str(&self) -> &str {
        match self {
            Self::Text(text) => text.trim(),
            Self::Number(number) => number,
            _ => "",
        }
    }

    /// As `str`, where empty means absent.
    pub fn name(&self) -> Option<&str> {
        Some(self.str()).filter(|name| !name.is_empty())
    }

    pub fn items(&self) -> &[Self] {
        if let Self::List(items) = self {
            items
        } else {
            &[]
        }
    }

    pub fn fields(&self) -> &[(Cow<'a, str>, Self)] {
        if let Self::Object(fields) = self {
            fields
        } else {
            &[]
        }
    }
}

impl<'a> Index<&str> for Json<'a> {
    type Output = Json<'a>;

    fn index(&self, key: &str) -> &Self {
        self.fields()
            .iter()
            .find(|(name, _)| name.eq_ignore_ascii_case(key))
            .map_or(&Json::Null, |(_, value)| value)
    }
}

/// Holds the number of values built so far.
#[derive(Clone, Copy)]
struct Builder<'c>(&'c Cell<usize>);

impl<'a> DeserializeSeed<'a> for Builder<'_> {
    type Value = Json<'a>;

    fn deserialize<D: Deserializer<'a>>(self, deserializer: D) -> Result<Json<'a>, D::Error> {
        if self.0.replace(self.0.get() + 1) >= MAX_VALUES {
            return Err(de::Error::custom(format!(
                "more than {MAX_VALUES} values in one record"
            )));
        }
        deserializer.deserialize_any(self)
    }
}

impl<'a> Visitor<'a> for Builder<'_> {
    type Value = Json<'a>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<Json<'a>, E> {
        Ok(Json::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<Json<'a>, E> {
        Ok(Json::Bool(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<Json<'a>, E> {
        Ok(Json::Number(value.to_string()))
    }

    fn visit_u64<E>(self, value: u64) -> Result<Json<'a>, E> {
        Ok(Json::Number(value.to_string()))
    }

    fn visit_f64<E>(self, value: f64) -> Result<Json<'a>, E> {
        // Written out, 1e300 would take 300 bytes.
        let plain = value == 0.0 || (1e-6..1e21).contains(&value.abs());
        Ok(Json::Number(if plain {
            value.to_string()
        } else {
            format!("{value:e}")
        }))
    }

    fn visit_borrowed_str<E>(self, value: &'a str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.into()))
    }

    fn visit_str<E>(self, value: &str) -> Result<Json<'a>, E> {
        Ok(Json::Text(value.to_owned().into()))
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut list: A) -> Result<Json<'a>, A::Error> {
        let mut items = Vec::new();
        while let Some(item) = list.next_element_seed(self)? {
            items.push(item);
        }
        Ok(Json::List(items))
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Json<'a>, A::Error> {
        let mut fields = Vec::with_capacity(6);
        while let Some((Json::Text(key), value)) = object.next_entry_seed(self, self)? {
            fields.push((key, value));
        }
        Ok(Json::Object(fields))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lookups_forgive_case_type_and_absence() {
        let json = Json::parse(r#"{"ID": 7.0, "text": null, "content": " caf\u00e9 "}"#).unwrap();
        assert_eq!(json["id"].str(), "7");
        assert_eq!(json.any(&["text", "content"]).str(), "café");
        assert_eq!(json["no"]["such"].name(), None);
    }

    #[test]
    fn deep_nesting_is_an_error() {
        assert!(Json::parse(&"[".repeat(100_000)).is_err_and(|error| !error.is_eof()));
    }
}
