//! The `service` command, which writes a systemd unit.

use std::path::{Path, PathBuf};

use super::Cli;
use super::args::{Service, Unit};
use crate::error::{Doing, Error, Result};
use crate::settings::{Home, write_atomically};

const FIRST_LINE: &str =
    "# Written by `dormouse service install`. Keep your own changes in `systemctl edit`.";

/// What works without privileges. The rest needs namespaces, which many systems deny to a user's
/// manager.
const COMMON: &str = "\
Type=notify
ExecReload=kill -HUP $MAINPID
Restart=on-failure
RestartSec=5
WatchdogSec=120
TimeoutStartSec=900
TimeoutStopSec=10
CPUWeight=50
IOWeight=50
UMask=0077
LimitCORE=0
NoNewPrivileges=yes
LockPersonality=yes
MemoryDenyWriteExecute=yes
RestrictAddressFamilies=AF_UNIX AF_INET AF_INET6
RestrictNamespaces=yes
RestrictRealtime=yes
RestrictSUIDSGID=yes
SystemCallArchitectures=native
SystemCallFilter=@system-service
SystemCallErrorNumber=EPERM
";

const SYSTEM: &str = "\
CacheDirectory=dormouse
CacheDirectoryMode=0700
Environment=HF_HOME=%C/dormouse
CapabilityBoundingSet=
PrivateDevices=yes
PrivateTmp=yes
ProtectClock=yes
ProtectControlGroups=yes
ProtectHome=read-only
ProtectHostname=yes
ProtectKernelLogs=yes
ProtectKernelModules=yes
ProtectKernelTunables=yes
ProtectProc=invisible
ProtectSystem=strict
RemoveIPC=yes
";

/// What a user's unit takes over from the shell, so that the daemon finds the same files, models
/// and zone.
const VARIABLES: [&str; 8] = [
    "XDG_CONFIG_HOME",
    "XDG_DATA_HOME",
    "XDG_CACHE_HOME",
    "HF_HOME",
    "HF_HUB_CACHE",
    "HF_ENDPOINT",
    "HF_HUB_OFFLINE",
    "TZ",
];

/// One word of a unit file, in which nothing is expanded.
fn quoted(word: &str) -> Result<String> {
    if word.contains(char::is_control) {
        return Err(
            Error::usage(format!("{word:?} cannot stand in a unit file"))
                .hint("use a path without control characters"),
        );
    }
    Ok(format!(
        "\"{}\"",
        word.replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('%', "%%")
    ))
}

impl Unit {
    fn file(&self) -> PathBuf {
        let usual = || match self.system {
            true => "/etc/systemd/system".into(),
            false => Home::xdg("XDG_CONFIG_HOME", ".config").join("systemd/user"),
        };
        self.folder
            .clone()
            .unwrap_or_else(usual)
            .join("dormouse.service")
    }

    fn control(&self) -> &'static str {
        if self.system {
            "systemctl"
        } else {
            "systemctl --user"
        }
    }

    /// `home` is the one that was named, if any.
    fn text(&self, account: &str, home: Option<&Path>) -> Result<String> {
        let home = home.map(Path::to_string_lossy);
        let mut lines = vec![format!(
            "ExecStart={} daemon",
            quoted(&std::env::current_exe()?.to_string_lossy())?
        )];
        if let Some(home) = &home {
            lines.push(format!(
                "Environment={}",
                quoted(&format!("DORMOUSE_HOME={home}"))?
            ));
        }
        if self.system {
            lines.push(format!("User={}", crate::access::checked_name(account)?));
            lines.push(match home {
                Some(home) => format!("ReadWritePaths={}", quoted(&home)?),
                None => {
                    "StateDirectory=dormouse\nStateDirectoryMode=0700\nEnvironment=DORMOUSE_HOME=%S/dormouse".into()
                }
            });
        } else {
            for (name, value) in VARIABLES
                .iter()
                .filter_map(|name| Some((name, std::env::var(name).ok()?)))
            {
                lines.push(format!(
                    "Environment={}",
                    quoted(&format!("{name}={value}"))?
                ));
            }
        }
        let (hardening, target) = if self.system {
            (SYSTEM, "multi-user")
        } else {
            ("", "default")
        };
        Ok(format!(
            "{FIRST_LINE}\n[Unit]\nDescription=Dormouse, which keeps AI agents' memory good\n\n\
             [Service]\n{}\n{COMMON}{hardening}\n[Install]\nWantedBy={target}.target\n",
            lines.join("\n")
        ))
    }

    fn check_is_ours(&self) -> Result<()> {
        let known = crate::settings::read_text(&self.file())?;
        if !known.is_empty() && !known.starts_with(FIRST_LINE) {
            return Err(Error::failed(format!(
                "{} was not written by Dormouse",
                self.file().display()
            ))
            .hint("move it away first"));
        }
        Ok(())
    }
}

impl Cli {
    pub fn service(&self, command: Service) -> Result<()> {
        let home = self.client.home.chosen();
        match command {
            Service::Install {
                unit,
                account,
                print,
            } => {
                let file = unit.file();
                let text = unit.text(&account, home)?;
                let control = unit.control();
                if !print {
                    unit.check_is_ours()?;
                    let written = file
                        .parent()
                        .map(std::fs::create_dir_all)
                        .transpose()
                        .map_err(Error::from);
                    let written = written
                        .and_then(|_| write_atomically(&file, &text))
                        .doing("install the unit");
                    written.map_err(|error| {
                        error.hint("a system unit takes root; --print only shows it")
                    })?;
                    // It holds no secret, and systemd warns of a unit that others cannot read.
                    std::fs::set_permissions(
                        &file,
                        std::os::unix::fs::PermissionsExt::from_mode(0o644),
                    )?;
                }
                let first = match unit.system {
                    true => format!("useradd --system {account}    # unless that user exists"),
                    false => "loginctl enable-linger    # so that it runs while you are logged out"
                        .into(),
                };
                let start = format!("{control} daemon-reload && {control} enable --now dormouse");
                self.out.show(
                    &serde_json::json!({ "file": file, "unit": text, "written": !print }),
                    || match print {
                        true => text.clone(),
                        false => format!(
                            "Wrote {}. To start it:\n\n  {first}\n  {start}\n",
                            file.display()
                        ),
                    },
                )
            }
            Service::Uninstall(unit) => {
                let file = unit.file();
                let control = unit.control();
                unit.check_is_ours()?;
                std::fs::remove_file(&file).doing(format!("remove {}", file.display()))?;
                self.out.show(&serde_json::json!({ "file": file }), || {
                    format!(
                        "Removed {}. Your memories stay. To stop it: {control} disable --now dormouse\n",
                        file.display()
                    )
                })
            }
        }
    }
}
