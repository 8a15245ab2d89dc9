//! The `backup` command. It works on files, so that it can help when the store will not open.

use super::args::Backup;
use super::{Cli, render};
use crate::error::{Error, Result};
use crate::settings::Home;

impl Cli {
    /// For the commands that work on a home's files.
    pub fn own_home(&self) -> Result<&Home> {
        let refusal = || {
            Error::forbidden("that is for whoever runs the server")
                .hint("run it there without a token, or `dormouse logout` first")
        };
        self.client
            .is_at_home()
            .then_some(&self.client.home)
            .ok_or_else(refusal)
    }

    pub fn backup(&self, command: Option<Backup>) -> Result<()> {
        let home = self.own_home()?;
        let Some(Backup::Restore { file }) = command else {
            let paths = home.backups();
            let lines = || {
                paths
                    .iter()
                    .map(|path| format!("{}\n", path.display()))
                    .collect()
            };
            return self.out.show(&paths, || {
                render::or_else(
                    lines(),
                    "There is no backup yet. `dormouse run backup` makes one.",
                )
            });
        };
        let restored = crate::erasure::restore(home, file, self.models.clone(), self.clock)?;
        self.out.show(&restored, || {
            let mut text = format!("Restored {}.\n", restored.from.display());
            if restored.previous.exists() {
                text += &format!("What was there is now {}.\n", restored.previous.display());
            }
            if let Some(cause) = &restored.unreadable {
                text += &format!("It could not be read ({cause}), so any team is the backup's.\n");
            }
            if restored.tokens_revoked > 0 {
                text += "Its tokens may have been revoked since, so all are now. Make new ones.\n";
            }
            text
        })
    }
}
