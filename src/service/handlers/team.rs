//! Managing the team. Every change goes into the log.

use super::{Serve, Session};
use crate::access::{Team, Token};
use crate::error::{Doing, Error, Result};
use crate::memory::Notice;
use crate::service::{CreateToken, Manage, NewToken, Redeem, Roster};

impl Session<'_> {
    pub(super) fn change_team(
        &self,
        change: impl FnOnce(&mut Team) -> Result<(&'static str, String)>,
    ) -> Result<()> {
        let writer = self.engine.writer();
        let mut team = Team::clone(&self.engine.team());
        let (action, reason) = change(&mut team)?;
        writer.set_team(team, self.notice(action, reason, Notice::Admins))
    }
}

impl Serve for Roster {
    fn serve(self, session: &Session) -> Result<Team> {
        Ok(session.engine.team().as_seen_by(&session.caller))
    }
}

impl Serve for Manage {
    fn serve(self, session: &Session) -> Result<Team> {
        if session.earlier_attempt()?.is_none() {
            session.change_team(|team| team.change(&session.caller, self.change))?;
        }
        Roster {}.serve(session)
    }
}

fn random_hex<const BYTES: usize>() -> Result<String> {
    let mut bytes = [0; BYTES];
    getrandom::fill(&mut bytes)
        .map_err(Error::failed)
        .doing("get random bytes")?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Session<'_> {
    /// Makes a token, which `add` puts into the team.
    fn issue(
        &self,
        person: String,
        agent: Option<String>,
        add: impl FnOnce(&mut Team, Token) -> Result<Token>,
    ) -> Result<NewToken> {
        let id = random_hex::<4>()?;
        let secret = format!("dormouse_{id}_{}", random_hex::<32>()?);
        let mut details = Token {
            id,
            hash: Token::hash_of(&secret),
            person,
            agent,
            created_by: self.caller.person.clone(),
            created_at: self.engine.now().timestamp(),
            invitation: false,
        };
        self.change_team(|team| {
            details = add(team, details.clone())?;
            let agent = details
                .agent
                .as_ref()
                .map(|agent| format!("'s {agent}"))
                .unwrap_or_default();
            Ok((
                "token create",
                format!("{} for {}{agent}", details.id, details.person),
            ))
        })?;
        details.hash.clear();
        Ok(NewToken {
            token: secret,
            details,
        })
    }
}

impl Serve for CreateToken {
    fn serve(self, session: &Session) -> Result<NewToken> {
        let caller = &session.caller;
        let (person, agent) = session
            .engine
            .team()
            .holder(caller, &self.name, self.person)?;
        session.issue(person, agent, |team, token| {
            team.add_token(caller, token, self.replace)
        })
    }
}

impl Serve for Redeem {
    fn serve(self, session: &Session) -> Result<Option<NewToken>> {
        let caller = &session.caller;
        let Some(secret) = &session.token else {
            return Ok(None);
        };
        if caller.agent.is_some() || !session.engine.team().token(secret)?.was_handed_over() {
            return Ok(None);
        }
        session
            .issue(caller.person.clone(), None, |team, own| {
                team.redeem(caller, secret, own)
            })
            .map(Some)
    }
}
