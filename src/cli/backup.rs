//! The `backup` command. It works on files, so that it can help when the store will not open.

use super::args::Backup;
use super::{Cli, render};
use crate::error::Result;
use crate::jobs::backups;

impl Cli {
    pub fn backup(&self, command: Option<Backup>) -> Result<()> {
        let home = &self.client.home;
        let Some(Backup::Restore { file }) = command else {
            let paths = backups(home);
            let lines = || paths.iter().map(|path| format!("{}\n", path.display())).collect();
            return self
                .out
                .show(&paths, || render::or_else(lines(), "There is no backup yet. `dormouse run backup` makes one."));
        };
        let restored = crate::service::restore(home, file, self.models.clone(), self.clock)?;
        self.out.show(&restored, || {
            format!("Restored {}.\nWhat was there is now {}.\n", restored.from.display(), restored.previous.display())
        })
    }
}
