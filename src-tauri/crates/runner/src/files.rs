//! The files that travel outside git: attachments, those that the settings name, conversations and reports.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::io::{self, Read, Seek, Write};
use std::os::unix::ffi::OsStrExt;
use std::path::{Component, Path, PathBuf};

use muster_agent::RunnerError;
use tokio::io::{empty, sink};
use tokio::task::block_in_place;

use crate::link::Link;
use crate::paths::Paths;
use crate::script::Script;
use crate::{Plan, Result, SiteSpec};

/// Where the presets keep their conversations, within the home folder.
const CONVERSATIONS: [&str; 4] =
    [".claude/projects", ".codex/sessions", ".gemini/tmp", ".local/share/opencode"];
/// OpenCode keeps these beside its conversations, and the next runner may not be meant to have them.
const SIGN_INS: &str = "--exclude=auth.json --exclude=mcp-auth.json";
const ARCHIVE_WHAT_EXISTS: &str = r#"
    for path; do shift; [ ! -e "$path" ] || set -- "$@" "./$path"; done
    # Status 1 means that a file changed as it was read.
    [ $# = 0 ] || tar -cf - $exclusions "$@" || [ $? = 1 ]
"#;
/// Reports from before a command are dated 2000, and so are told from those that it writes.
const BACKDATE_REPORTS: &str = r#"
    cd "$work" || exit
    for path; do touch -c -t 200001010000 "./$path" "./$path"/*.xml 2>/dev/null; done
    true
"#;
const YEAR_2001: u64 = 978_307_200;
const REPORT_BYTES: u64 = 256 << 20;

pub(crate) async fn send(link: &Link, site: &SiteSpec, plan: &Plan) -> Result<()> {
    if let Some(conversation) = plan.conversation.as_ref().and_then(|file| File::open(file).ok()) {
        // Only the first turn in a container restores it. If that fails, the agent begins a new one.
        let restore = r#"[ -e "$run/restored" ] || { : >"$run/restored" && tar -xof - -C "$HOME"; }; true"#;
        link.run(&link.script().then(restore), tokio::fs::File::from_std(conversation), &mut sink()).await?;
    }
    let home = site.here.environment.path_in("HOME").unwrap_or_default();
    let (in_home, in_folder): (Vec<_>, Vec<_>) =
        site.runner.files.iter().partition(|file| file.starts_with("~/"));
    // Dotfiles are often links.
    let real = |path: PathBuf| path.canonicalize().unwrap_or(path);
    let in_home = in_home.into_iter().map(|file| (real(home.join(&file[2..])), PathBuf::from(&file[2..])));
    // An agent may have renewed its sign-in there.
    let once = r#"[ -e "$run/signed-in" ] || { tar -xof - -C "$HOME" && : >"$run/signed-in"; }"#;
    send_archive(link, link.script().then(once), in_home.collect()).await?;

    // The folder holds an agent's work, so no link in it may lead to another file of the person's.
    let is_reached_directly = |(path, _): &(PathBuf, _)| {
        path.symlink_metadata().is_ok()
            && path.parent().is_some_and(|it| it.canonicalize().is_ok_and(|real| real == it))
    };
    let of_submodules = plan.origin.files_of_submodules()?;
    let of_submodules = of_submodules.iter().map(|path| Path::new(OsStr::from_bytes(path.as_bytes())));
    let in_folder = in_folder.into_iter().map(Path::new).chain(of_submodules);
    let in_folder = in_folder.map(|file| (plan.folder.join(file), Path::new("work").join(file)));
    let annex = plan.annex.iter().filter(|annex| fs::read_dir(annex).is_ok_and(|mut it| it.next().is_some()));
    let files = in_folder.filter(is_reached_directly).chain(annex.map(|it| (it.clone(), "annex".into())));
    let script = link.script().set("folder", &link.folder).then(r#"tar -xof - -C "$folder""#);
    send_archive(link, script, files.collect()).await?;

    if !plan.reports.is_empty() {
        link.ask(&link.script().arguments(&plan.reports).then(BACKDATE_REPORTS)).await?;
    }
    Ok(())
}

/// Each file is given by its path here and its name in the archive. A link is sent as a link.
async fn send_archive(link: &Link, script: Script, files: Vec<(PathBuf, PathBuf)>) -> Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    let mut archive = tar::Builder::new(tempfile::tempfile()?);
    archive.follow_symlinks(false);
    for (path, name) in files {
        let append = || match path.symlink_metadata()? {
            file if file.is_dir() => archive.append_dir_all(&name, &path),
            _ => archive.append_path_with_name(&path, &name),
        };
        block_in_place(append).map_err(|error| {
            let hint = "Put the file there, or add the runner again without it.";
            RunnerError::unusable(format!("{} can't be sent: {error}", path.display()), hint)
        })?;
    }
    let mut archive = archive.into_inner()?;
    archive.rewind()?;
    link.run(&script, tokio::fs::File::from_std(archive), &mut sink()).await
}

/// The archive is only ever sent back, and never opened on this machine.
pub(crate) async fn fetch_conversation(link: &Link, file: &Path) -> Result<()> {
    let folder = file.parent().unwrap_or(file);
    fs::create_dir_all(folder)?;
    let draft = tempfile::NamedTempFile::new_in(folder)?;
    let script = link
        .script()
        .arguments(CONVERSATIONS)
        .set("exclusions", SIGN_INS)
        .then(r#"cd && : >"$run/restored" || exit"#);
    let mut output = tokio::fs::File::from_std(draft.reopen()?);
    link.run(&script.then(ARCHIVE_WHAT_EXISTS), empty(), &mut output).await?;
    if draft.as_file().metadata()?.len() > 0 {
        draft.persist(file).map_err(io::Error::from)?;
    }
    Ok(())
}

pub(crate) async fn fetch_reports(link: &Link, plan: &Plan, paths: &Paths) -> Result<()> {
    if plan.reports.is_empty() {
        return Ok(());
    }
    let script = link
        .script()
        .arguments(&plan.reports)
        .set("exclusions", "")
        .then(r#"cd "$work" || exit"#)
        .then(ARCHIVE_WHAT_EXISTS);
    let mut archive = tokio::fs::File::from_std(tempfile::tempfile()?);
    link.run(&script, empty(), &mut archive).await?;
    let mut archive = archive.into_std().await;
    archive.rewind()?;
    // Whoever reads the reports says which is missing.
    if let Err(error) =
        block_in_place(|| write_reports(archive, &plan.folder, &plan.reports, &paths.reversed()))
    {
        tracing::warn!(%error, "could not keep a runner's reports");
    }
    Ok(())
}

/// Takes only new, plain files that are a report or the XML files in one, and writes through no link.
fn write_reports(archive: impl Read, folder: &Path, reports: &[String], paths: &Paths) -> io::Result<()> {
    for entry in tar::Archive::new(archive).entries()? {
        let entry = entry?;
        let name = entry.path()?.strip_prefix(".").unwrap_or(Path::new("")).to_owned();
        let is_within =
            |report| name.parent() == Some(report) && name.extension().is_some_and(|it| it == "xml");
        let is_report = reports.iter().map(Path::new).any(|report| name == report || is_within(report));
        let header = entry.header();
        if !is_report || !header.entry_type().is_file() || header.mtime()? < YEAR_2001 {
            continue;
        }
        let mut file = folder.to_owned();
        for part in name.components() {
            file.push(part);
            if !matches!(part, Component::Normal(it) if it != ".git") || file.is_symlink() {
                return Err(io::Error::other(format!("{} leads out of the worktree", name.display())));
            }
        }
        let mut text = Vec::new();
        entry.take(REPORT_BYTES + 1).read_to_end(&mut text)?;
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        File::create(&file)?.write_all(&paths.translate(&text))?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn archive(files: &[(&str, u64)]) -> Vec<u8> {
        let mut archive = tar::Builder::new(Vec::new());
        for (name, mtime) in files {
            let mut header = tar::Header::new_old();
            // The builder would tidy the name.
            header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
            header.set_size(13);
            header.set_mtime(*mtime);
            header.set_cksum();
            archive.append(&header, &b"/there/src.js"[..]).unwrap();
        }
        archive.into_inner().unwrap()
    }

    #[test]
    fn only_new_reports_are_written_and_none_through_a_link() {
        let [folder, outside] = [(); 2].map(|()| tempfile::tempdir().unwrap());
        std::os::unix::fs::symlink(outside.path(), folder.path().join("linked")).unwrap();
        let reports = ["out", "lcov.info", "linked"].map(String::from);
        let paths = Paths::new([(Path::new("/here"), "/there".to_owned())].into_iter()).reversed();
        let now = 2 * YEAR_2001;
        let sent = [("./out/a.xml", now), ("./out/old.xml", 0), ("./out/../b.xml", now), ("./src.js", now)];

        write_reports(&archive(&sent)[..], folder.path(), &reports, &paths).unwrap();
        write_reports(&archive(&[("./linked/c.xml", now)])[..], folder.path(), &reports, &paths).unwrap_err();

        assert_eq!(fs::read_to_string(folder.path().join("out/a.xml")).unwrap(), "/here/src.js");
        let count = |folder: &Path| fs::read_dir(folder).unwrap().count();
        assert_eq!([folder.path(), &folder.path().join("out"), outside.path()].map(count), [2, 1, 0]);
    }
}
