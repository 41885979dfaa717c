//! File identities and modes, which only Unix has.

pub(super) use system::{Identity, create_private_directory, identity, permissions_like};

#[cfg(unix)]
mod system {
    use std::{
        fs::{self, Permissions},
        io,
        os::unix::fs::{DirBuilderExt, MetadataExt, PermissionsExt},
        path::Path,
    };

    /// The device and the inode.
    pub type Identity = (u64, u64);

    pub fn identity(path: &Path) -> Option<Identity> {
        fs::metadata(path).ok().map(|file| (file.dev(), file.ino()))
    }

    /// `None` keeps the 0600 that a new file starts with.
    pub fn permissions_like(source: Option<&Path>) -> Option<Permissions> {
        let source = fs::metadata(source?).ok()?;
        (source.is_file() && source.mode() & 0o111 != 0).then(|| Permissions::from_mode(0o700))
    }

    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        fs::DirBuilder::new().mode(0o700).create(path)
    }
}

#[cfg(not(unix))]
mod system {
    use std::{
        fs::{self, Permissions},
        io,
        path::{Path, PathBuf},
    };

    pub type Identity = PathBuf;

    pub fn identity(path: &Path) -> Option<Identity> {
        fs::canonicalize(path).ok()
    }

    pub fn permissions_like(_: Option<&Path>) -> Option<Permissions> {
        None
    }

    pub fn create_private_directory(path: &Path) -> io::Result<()> {
        fs::create_dir(path)
    }
}
