//! Finds a model's files in the Hugging Face cache, and downloads what is missing.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use super::manifest::{Manifest, PinnedFile};
use crate::error::{Doing, Error, Result};

/// Is told a model's name, the bytes downloaded and the file's size.
pub type DownloadProgress = Box<dyn Fn(&str, u64, u64) + Send + Sync>;

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().filter(|value| !value.is_empty())
}

fn cache() -> PathBuf {
    let user_cache = || {
        let home = || std::env::home_dir().unwrap_or_default().join(".cache");
        variable("XDG_CACHE_HOME").map_or_else(home, PathBuf::from)
    };
    let hub_home =
        || variable("HF_HOME").map_or_else(|| user_cache().join("huggingface"), PathBuf::from);
    variable("HF_HUB_CACHE").map_or_else(|| hub_home().join("hub"), PathBuf::from)
}

fn folder(manifest: &Manifest) -> PathBuf {
    let repository = format!("models--{}", manifest.repository.replace('/', "--"));
    cache()
        .join(repository)
        .join("snapshots")
        .join(&manifest.revision)
}

/// False if a file has yet to be downloaded, and an error if one is damaged.
pub fn is_cached_whole(manifest: &Manifest) -> Result<bool> {
    let present = manifest
        .files
        .iter()
        .map(|file| (file, folder(manifest).join(&file.name)))
        .filter(|(_, path)| path.exists());
    Ok(present
        .map(|(file, path)| check_hash(file, &path))
        .collect::<Result<Vec<_>>>()?
        .len()
        == manifest.files.len())
}

fn check_hash(file: &PinnedFile, path: &Path) -> Result<()> {
    if copy_hashed(
        File::open(path).doing(format!("read {}", path.display()))?,
        io::sink(),
        |_| (),
    )? != file.sha256
    {
        return Err(
            Error::failed(format!("the model file {} is damaged", path.display()))
                .hint("delete it, and it will be downloaded again"),
        );
    }
    Ok(())
}

/// The folder that holds the model's verified files.
pub fn fetch(manifest: &Manifest, progress: &DownloadProgress) -> Result<PathBuf> {
    let folder = folder(manifest);
    for file in &manifest.files {
        let path = folder.join(&file.name);
        if !path.exists() {
            download(manifest, file, &folder, progress)
                .doing(format!("download {}", manifest.repository))
                .map_err(|error| {
                    error.hint(format!(
                        "check the network and try again, or copy the model to {}",
                        folder.display()
                    ))
                })?;
        }
        verify(file, &path)?;
    }
    Ok(folder)
}

/// Hashing takes longer than a whole recall, so a marker remembers the file that passed.
fn verify(file: &PinnedFile, path: &Path) -> Result<()> {
    let metadata = fs::metadata(path).doing(format!("read {}", path.display()))?;
    let stamp = format!(
        "{} {} {:?}",
        file.sha256,
        metadata.len(),
        metadata.modified()?
    );
    let marker = path.with_file_name(format!(".{}.verified", file.name));
    if fs::read_to_string(&marker).is_ok_and(|known| known == stamp) {
        return Ok(());
    }
    check_hash(file, path)?;
    // A read-only cache is hashed at every start instead.
    let _ = fs::write(marker, stamp);
    Ok(())
}

pub fn is_offline() -> bool {
    variable("HF_HUB_OFFLINE")
        .is_some_and(|value| !matches!(value.to_lowercase().as_str(), "0" | "false"))
}

fn download(
    manifest: &Manifest,
    file: &PinnedFile,
    folder: &Path,
    progress: &DownloadProgress,
) -> Result<()> {
    if is_offline() {
        return Err(Error::failed("HF_HUB_OFFLINE is set"));
    }
    tracing::info!(
        model = manifest.name,
        file = file.name,
        bytes = file.bytes,
        "downloading"
    );
    let endpoint = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
    let url = format!(
        "{}/{}/resolve/{}/{}",
        endpoint.trim_end_matches('/'),
        manifest.repository,
        manifest.revision,
        file.name
    );
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
    const SLOWEST_BYTES_A_SECOND: u64 = 50_000;
    let agent = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .timeout_connect(Some(Duration::from_secs(20)))
        .timeout_recv_response(Some(Duration::from_secs(120)))
        .timeout_recv_body(Some(Duration::from_secs(
            60 + file.bytes / SLOWEST_BYTES_A_SECOND,
        )))
        .build()
        .new_agent();
    let body = agent
        .get(&url)
        .call()?
        .into_body()
        .into_reader()
        .take(file.bytes + 1);
    fs::create_dir_all(folder)?;
    let mut partial = tempfile::NamedTempFile::new_in(folder)?;
    if copy_hashed(body, &mut partial, |done| {
        progress(&manifest.name, done, file.bytes)
    })? != file.sha256
    {
        return Err(Error::failed(format!(
            "{} does not match its pinned checksum",
            file.name
        )));
    }
    partial.as_file().sync_all()?;
    partial.persist(folder.join(&file.name))?;
    Ok(())
}

fn copy_hashed(
    mut from: impl Read,
    mut to: impl Write,
    progress: impl Fn(u64),
) -> io::Result<String> {
    let mut hasher = Sha256::new();
    let mut buffer = vec![0; 1 << 18];
    let mut done = 0;
    loop {
        let count = from.read(&mut buffer)?;
        if count == 0 {
            return Ok(hasher
                .finalize()
                .iter()
                .map(|byte| format!("{byte:02x}"))
                .collect());
        }
        hasher.update(&buffer[..count]);
        to.write_all(&buffer[..count])?;
        done += count as u64;
        progress(done);
    }
}
