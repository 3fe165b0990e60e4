//! Between URIs and paths.

use std::path::{Path, PathBuf};

use gen_lsp_types::Uri;
use url::Url;

/// A device, so that no path below it leads to a file.
const NOWHERE: &str = if cfg!(windows) { r"\\.\NUL" } else { "/dev/null" };

/// `None` for another scheme, and for another host where the system has no UNC paths.
pub fn path_of(uri: &Uri) -> Option<PathBuf> {
    // `to_file_path` itself takes any scheme.
    Url::parse(uri.as_ref()).ok().filter(|url| url.scheme() == "file")?.to_file_path().ok()
}

/// `None` for a relative path. A verbatim one (`\\?\C:\x`, `\\?\UNC\host\x`) loses its prefix.
pub fn uri_of(path: &Path) -> Option<Uri> {
    Url::from_file_path(path).ok().map(|url| Uri(url.into()))
}

/// Where the script of a document is taken to be, whether or not it is a file.
pub fn script_path(uri: &Uri) -> PathBuf {
    path_of(uri).unwrap_or_else(|| {
        let is_bare_name = !uri.as_ref().contains(['/', '\\']);
        // A new buffer, such as `untitled:1`, is in the working folder. The folders in any other URI are not ours.
        if is_bare_name { uri.as_ref().into() } else { Path::new(NOWHERE).join(uri.as_ref()) }
    })
}
