//! Managing the team. Every change goes into the log.

use super::{CreateToken, Manage, NewToken, Roster, Serve, Session};
use crate::error::{Doing, Error, Result};
use crate::memory::{Notice, Team, Token};

impl Session<'_> {
    pub(super) fn change_team(&self, change: impl FnOnce(&mut Team) -> Result<(&'static str, String)>) -> Result<()> {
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
    getrandom::fill(&mut bytes).map_err(Error::failed).doing("get random bytes")?;
    Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect())
}

impl Serve for CreateToken {
    fn serve(self, session: &Session) -> Result<NewToken> {
        let Session { engine, caller, .. } = session;
        let (person, agent) = engine.team().holder(caller, &self.name, self.person)?;
        let id = random_hex::<4>()?;
        let secret = format!("dormouse_{id}_{}", random_hex::<32>()?);
        let (created_by, created_at) = (caller.person.clone(), engine.now().timestamp());
        let details = Token { id, hash: String::new(), person, agent, created_by, created_at };
        session.change_team(|team| {
            team.add_token(caller, Token { hash: Token::hash_of(&secret), ..details.clone() })?;
            let agent = details.agent.as_ref().map(|agent| format!("'s {agent}")).unwrap_or_default();
            Ok(("token create", format!("{} for {}{agent}", details.id, details.person)))
        })?;
        Ok(NewToken { token: secret, details })
    }
}
