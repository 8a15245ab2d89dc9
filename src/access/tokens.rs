//! Tokens and invitations. Whoever makes a token could use it, so an admin can only invite.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::team_changes::only_at_home;
use super::{Caller, Team, User, checked_name};
use crate::error::{Error, ErrorKind, Result};
use crate::text::words::fingerprint;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    /// Names it, and is no secret.
    pub id: String,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub hash: String,
    pub person: String,
    pub agent: Option<String>,
    pub created_by: String,
    pub created_at: Timestamp,
    /// It can only be exchanged for a token, and only once.
    #[serde(default)]
    pub invitation: bool,
}

impl Token {
    /// A token is random and long, so a fast hash is enough, and comparing hashes gives nothing
    /// away.
    pub fn hash_of(secret: &str) -> String {
        format!("{:032x}", fingerprint(&[secret]))
    }

    /// Someone other than its person has seen it.
    pub fn was_handed_over(&self) -> bool {
        self.agent.is_none() && self.created_by != self.person
    }
}

impl Team {
    pub fn token(&self, secret: &str) -> Result<&Token> {
        let hash = Token::hash_of(secret);
        self.tokens.iter().find(|token| token.hash == hash).ok_or_else(|| {
            Error::new(ErrorKind::Unauthorized, "the token is unknown or revoked").hint(
                "ask for a new one; if it was an invitation that someone else redeemed, whoever runs the \
                 server shuts them out with `dormouse token create NAME --replace`",
            )
        })
    }

    /// The person and agent that a token for `name` is for: a user, or else an agent of the
    /// caller's or of `person`.
    pub fn holder(
        &self,
        caller: &Caller,
        name: &str,
        person: Option<String>,
    ) -> Result<(String, Option<String>)> {
        let name = checked_name(name)?;
        if person.is_none() && self.user(&name).is_ok() {
            return Ok((name, None));
        }
        let agent = self
            .agent(&self.in_charge_of(caller, person)?.name, &name)
            .ok_or_else(|| {
                Error::new(
                    ErrorKind::NotFound,
                    format!("there is no user or agent `{name}`"),
                )
                .hint("add it first, or say whose agent it is with --for")
            })?;
        Ok((agent.person.clone(), Some(name)))
    }

    /// Returns the token as it was added. With `replace`, its holder's other tokens are revoked,
    /// and for a person those of their agents too.
    pub fn add_token(&mut self, caller: &Caller, mut token: Token, replace: bool) -> Result<Token> {
        let user = self.in_charge_of(caller, Some(token.person.clone()))?;
        token.invitation = user.name != caller.person && !caller.at_home;
        if token.invitation && (user.has_had_access || token.agent.is_some()) {
            return Err(only_at_home("another token for someone else"));
        }
        // An invitation that stayed open would be a spare key.
        let is_replaced = |other: &Token| {
            other.invitation || (replace && (token.agent.is_none() || token.agent == other.agent))
        };
        self.tokens
            .retain(|other| other.person != token.person || !is_replaced(other));
        self.put_user(User {
            has_had_access: !token.invitation,
            ..user
        });
        self.tokens.push(token.clone());
        self.within_limits()?;
        Ok(token)
    }

    /// Puts a person's own token in the place of one that they were handed.
    pub fn redeem(&mut self, caller: &Caller, handed_over: &str, own: Token) -> Result<Token> {
        let id = self.token(handed_over)?.id.clone();
        self.tokens.retain(|token| token.id != id);
        self.add_token(caller, own, false)
    }
}
