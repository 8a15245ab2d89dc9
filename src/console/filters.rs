//! The filters of the Memories tab.

use crate::memory::{Filter, Kind, Scope, Status};

pub const NAMES: [&str; 5] = ["status", "kind", "scope", "agent", "age"];

#[derive(Clone, Default, PartialEq)]
pub struct Filters(pub Filter);

/// The choice after or before `current`, where `None` comes first.
fn cycled<T: Clone + PartialEq>(choices: &[T], current: &Option<T>, by: isize) -> Option<T> {
    let place = choices
        .iter()
        .position(|choice| Some(choice) == current.as_ref())
        .map_or(0, |place| place + 1);
    let next = (place as isize + by).rem_euclid(choices.len() as isize + 1) as usize;
    next.checked_sub(1).map(|place| choices[place].clone())
}

impl Filters {
    pub fn cycle(&mut self, which: usize, by: isize, agents: &[String]) {
        let filter = &mut self.0;
        match NAMES[which] {
            "status" => {
                let others = Status::ALL
                    .iter()
                    .filter(|status| **status != Status::Active)
                    .map(|status| vec![*status]);
                let choices: Vec<_> = [Status::REMEMBERED.to_vec()]
                    .into_iter()
                    .chain(others)
                    .collect();
                filter.statuses =
                    cycled(&choices, &Some(filter.statuses.clone()), by).unwrap_or_default();
            }
            "kind" => filter.kind = cycled(Kind::ALL, &filter.kind, by),
            "scope" => filter.scope = cycled(Scope::ALL, &filter.scope, by),
            "agent" => filter.agent = cycled(agents, &filter.agent, by),
            _ => {
                filter.since = cycled(
                    &["week", "month", "year"].map(String::from),
                    &filter.since,
                    by,
                )
            }
        }
    }

    /// Each filter's value, in the order of `NAMES`, or `None` where it lets everything through.
    pub fn values(&self) -> [Option<String>; 5] {
        let Filter {
            statuses,
            kind,
            scope,
            agent,
            since,
            ..
        } = &self.0;
        let status = match statuses[..] {
            [] => "active",
            [only] => only.name(),
            _ => "all",
        };
        let age = since.as_ref().map(|span| format!("this {span}"));
        [
            Some(status.into()),
            kind.map(|kind| kind.to_string()),
            scope.map(|scope| scope.to_string()),
            agent.clone(),
            age,
        ]
    }
}
