//! The closed sets of values that an item's fields take, each with its one spelling.

use std::fmt;
use std::str::FromStr;

use bytemuck::{CheckedBitPattern, NoUninit};
use serde::{Deserialize, Serialize};

macro_rules! spelled {
    ($(#[$doc:meta])* $name:ident { $($(#[$variant_doc:meta])* $variant:ident = $spelling:literal),+ }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, NoUninit, CheckedBitPattern)]
        #[repr(u8)]
        pub enum $name {
            $($(#[$variant_doc])* #[serde(rename = $spelling)] $variant),+
        }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant),+];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $spelling),+ }
            }
        }

        impl fmt::Display for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.pad(self.name())
            }
        }

        impl FromStr for $name {
            type Err = String;

            fn from_str(text: &str) -> Result<Self, String> {
                if let Some(exact) = Self::ALL.iter().find(|value| value.name() == text) {
                    return Ok(*exact);
                }
                let wanted = text.trim().to_lowercase().replace('-', "_").replace("organis", "organiz");
                let found = Self::ALL.iter().copied().find(|value| value.name() == wanted);
                found.ok_or_else(|| format!("use one of: {}", [$($spelling),+].join(", ")))
            }
        }
    };
}

pub(super) use spelled;

spelled!(Layer { Note = "note", LongTerm = "long_term" });

spelled!(Kind {
    Preference = "preference",
    Fact = "fact",
    Correction = "correction",
    Decision = "decision",
    Procedure = "procedure",
    Policy = "policy",
    Reminder = "reminder",
    Event = "event",
    Digest = "digest"
});

spelled!(Status {
    Pending = "pending",
    Active = "active",
    Archived = "archived",
    Superseded = "superseded",
    Rejected = "rejected",
    Lapsed = "lapsed",
    Forgotten = "forgotten"
});

spelled!(
    /// Why an item is archived.
    Cause { Unused = "unused", Expired = "expired", ByHand = "by_hand" }
);

spelled!(Scope {
    Personal = "personal",
    Relationship = "relationship",
    Agent = "agent",
    Department = "department",
    Workspace = "workspace",
    Organization = "organization"
});

spelled!(
    /// What a proposal would do to its item.
    Action {
        Add = "add",
        Promote = "promote",
        Replace = "replace",
        Change = "change",
        Archive = "archive",
        Forget = "forget"
    }
);

spelled!(
    /// What waits for a person's yes.
    Policy { Inferred = "inferred", All = "all", None = "none" }
);

spelled!(
    /// Who chose an item's words.
    WordedBy { Person = "person", Agent = "agent" }
);

spelled!(
    /// What a tombstone says of its item or its messages.
    Refusal { Lifted = "lifted", Rejected = "rejected", Forgotten = "forgotten", Purged = "purged" }
);

spelled!(
    /// What one revision did to its item.
    Effect {
        Accepted = "accepted",
        Added = "added",
        AlreadyKnown = "already known",
        Archived = "archived",
        BroughtBack = "brought back",
        Digest = "digest",
        DigestUpdated = "digest updated",
        Disputed = "disputed",
        Edited = "edited",
        EndedAlready = "ended already",
        Forgotten = "forgotten",
        Lapsed = "lapsed",
        MadeCore = "made core",
        Merged = "merged",
        NoLongerDisputed = "no longer disputed",
        Pinned = "pinned",
        Promoted = "promoted",
        Proposed = "proposed",
        ProposedToArchive = "proposed to archive",
        ProposedToChange = "proposed to change",
        ProposedToForget = "proposed to forget",
        Purged = "purged",
        PutBack = "put back",
        Rejected = "rejected",
        Reopened = "reopened",
        ReplacesOlder = "replaces an older statement",
        Restored = "restored",
        ReturnMoved = "return moved",
        SaidAgain = "said again",
        Superseded = "superseded",
        Suspended = "suspended",
        TakenBack = "taken back",
        TakenOut = "taken out",
        Unpinned = "unpinned",
        WrittenAgain = "written again"
    }
);

impl Refusal {
    /// What a tombstone must say of an item with this status.
    pub fn of(status: Status) -> Self {
        match status {
            Status::Rejected => Self::Rejected,
            Status::Forgotten => Self::Forgotten,
            _ => Self::Lifted,
        }
    }

    /// The status of an item that it covers, for as long as the item is there.
    pub fn status(self) -> Option<Status> {
        match self {
            Self::Lifted => None,
            Self::Rejected => Some(Status::Rejected),
            Self::Forgotten | Self::Purged => Some(Status::Forgotten),
        }
    }
}

impl Effect {
    /// Whether it only follows from a change to another item.
    pub fn is_side_effect(self) -> bool {
        matches!(
            self,
            Self::Disputed | Self::NoLongerDisputed | Self::DigestUpdated | Self::ReturnMoved
        )
    }
}

spelled!(Role { User = "user", Assistant = "assistant" });

spelled!(
    /// A person's role in the team.
    Rank { Owner = "owner", Admin = "admin", Member = "member", Viewer = "viewer" }
);

spelled!(
    /// Who is shown an operation that has no items to go by.
    Notice { Author = "author", Admins = "admins", Everyone = "everyone" }
);

impl Rank {
    pub fn manages(self) -> bool {
        matches!(self, Self::Owner | Self::Admin)
    }
}

impl Status {
    /// All but forgotten.
    pub const REMEMBERED: &[Self] = Self::ALL
        .split_last()
        .expect("the last status is forgotten")
        .1;

    pub fn is_live(self) -> bool {
        matches!(self, Self::Pending | Self::Active)
    }

    /// A person has said no to it.
    pub fn is_refused(self) -> bool {
        matches!(self, Self::Rejected | Self::Forgotten)
    }
}

impl Scope {
    pub fn is_shared(self) -> bool {
        !matches!(self, Self::Personal | Self::Relationship)
    }
}

impl Kind {
    pub fn usual_importance(self) -> u8 {
        match self {
            Self::Correction | Self::Policy => 7,
            Self::Preference | Self::Decision | Self::Procedure => 6,
            Self::Fact | Self::Reminder => 5,
            Self::Event | Self::Digest => 3,
        }
    }
}
