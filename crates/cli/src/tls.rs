//! The folder in which `serve` keeps its certificate.

use std::fs::{self, File};
use std::path::Path;

use umavez_intercept::Identity;

use crate::files;

pub const CA_FILE: &str = "ca.pem";
const IDENTITY_FILE: &str = "server.json";

/// The one in `folder` while it fits `names`, or else a new one. Gateways may share the folder.
pub fn identity(folder: &Path, names: &[String]) -> anyhow::Result<Identity> {
    fs::create_dir_all(folder)?;
    let lock = File::open(folder)?;
    lock.lock()?;
    let file = folder.join(IDENTITY_FILE);
    let identity = match files::read_json::<Identity>(&file)? {
        Some(kept) if kept.fits(names) => kept,
        former => {
            if former.is_some() {
                tracing::warn!(
                    "the host names have changed or the certificate is old, so {CA_FILE} is a new CA: \
                     restart the clients that trust it"
                );
            }
            let made = Identity::new(names)?;
            files::save(&file, &serde_json::to_vec(&made)?, files::SECRET)?;
            made
        }
    };
    // A container may have mounted this one file, and would not see another put in its place.
    let ca = folder.join(CA_FILE);
    if fs::read_to_string(&ca).ok().as_ref() != Some(&identity.ca) {
        files::save(&ca, identity.ca.as_bytes(), files::PUBLIC)?;
    }
    Ok(identity)
}
