//! Starting the user's browser on the viewer's address.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::{env, thread};

use tempfile::NamedTempFile;

use super::console::Console;

/// Shows `url`, if there is a browser to show it in. A failure is only a warning.
///
/// Every user can read a command's arguments, and the address holds a token. So the browser is
/// given a private file that redirects to the address. The file is deleted when the result is
/// dropped.
pub fn open(url: &str, console: &Arc<Console>) -> Option<NamedTempFile> {
    let browsers = browsers();
    if browsers.is_empty() {
        return None;
    }
    let start = || {
        let redirect = write_redirect(url)?;
        let page = redirect.path().to_owned();
        let console = console.clone();
        thread::Builder::new().spawn(move || run_until_one_works(&browsers, &page, &console))?;
        io::Result::Ok(redirect)
    };
    start().inspect_err(|error| console.warn(&format!("cannot start a browser: {error}"))).ok()
}

/// Returns the command lines to try: those between the colons of `$BROWSER`, and then the desktop's
/// own browser if there is a screen.
fn browsers() -> Vec<OsString> {
    let variable = |name| env::var_os(name).unwrap_or_default();
    let mut browsers: Vec<_> = env::split_paths(&variable("BROWSER")).map(OsString::from).collect();
    browsers.retain(|browser| !browser.is_empty());
    if cfg!(target_os = "macos") {
        browsers.push("open".into());
    } else if !variable("DISPLAY").is_empty() || !variable("WAYLAND_DISPLAY").is_empty() {
        browsers.push("xdg-open".into());
    }
    browsers
}

/// Writes a temporary HTML file, readable only by this user, that redirects to `url`.
fn write_redirect(url: &str) -> io::Result<NamedTempFile> {
    let mut builder = tempfile::Builder::new();
    builder.prefix("lifeband-").suffix(".html");
    // A browser that is installed as a snap has a temporary folder of its own. The only files of
    // ours that it can read are those in the home folder that are not hidden.
    let has_snaps = |home: &Path| home.join("snap").is_dir() || Path::new("/snap/bin").is_dir();
    let mut redirect = match env::home_dir() {
        Some(home) if has_snaps(&home) => builder.tempfile_in(home).or_else(|_| builder.tempfile()),
        _ => builder.tempfile(),
    }?;
    writeln!(redirect, r#"<!doctype html><meta http-equiv="refresh" content="0; url={url}">"#)?;
    Ok(redirect)
}

/// Tries each browser on `page` in turn, and warns only if all of them fail.
fn run_until_one_works(browsers: &[OsString], page: &Path, console: &Console) {
    let mut failures = Vec::new();
    for browser in browsers {
        match run(browser, page) {
            Ok(()) => return,
            Err(error) => failures.push(format!("{}: {error}", browser.display())),
        }
    }
    console.warn(&format!("cannot start a browser: {}", failures.join("; ")));
}

/// Runs a command line, with `page` in place of each `%s` or else as its last argument.
fn run(browser: &OsString, page: &Path) -> io::Result<()> {
    // The path of a program needs no quotes, even if it has spaces.
    let words = if Path::new(browser).is_file() {
        vec![browser.as_bytes().to_vec()]
    } else {
        shlex::bytes::split(browser.as_bytes()).unwrap_or_default()
    };
    let Some((program, arguments)) = words.split_first() else {
        return Err(io::Error::other("it is blank, or has a quote that is not closed"));
    };
    let mut command = Command::new(OsString::from_vec(program.clone()));
    let mut has_page = false;
    for argument in arguments {
        match str::from_utf8(argument) {
            Ok(text) if text.contains("%s") => {
                let parts: Vec<OsString> = text.split("%s").map(OsString::from).collect();
                command.arg(parts.join(page.as_os_str()));
                has_page = true;
            }
            _ => {
                command.arg(OsString::from_vec(argument.clone()));
            }
        }
    }
    if !has_page {
        command.arg(page);
    }
    let status =
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null()).status()?;
    // A browser that a signal has ended, as Ctrl-C does, is no reason to start another.
    match status.code() {
        Some(0) | None => Ok(()),
        Some(_) => Err(io::Error::other(status.to_string())),
    }
}
