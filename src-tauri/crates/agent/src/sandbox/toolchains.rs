//! The person's programs, read-only: whatever is on their `PATH`, with what it needs in order to run.

use std::env;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use super::{Place, Sandbox, entries_of};

/// Version managers put only shims on the `PATH`, and keep the programs here.
const TOOLCHAINS: &[Place] = &[
    Place::moved(".rustup", "RUSTUP_HOME"),
    Place::cargo("bin"),
    Place::cargo("env"),
    Place::moved(".nvm", "NVM_DIR"),
    Place::moved(".volta", "VOLTA_HOME"),
    Place::moved(".fnm", "FNM_DIR"),
    Place::data("fnm"),
    Place::moved(".nodenv", "NODENV_ROOT"),
    Place::moved(".pyenv", "PYENV_ROOT"),
    Place::moved(".rbenv", "RBENV_ROOT"),
    Place::moved(".goenv", "GOENV_ROOT"),
    Place::moved(".asdf", "ASDF_DATA_DIR"),
    Place::moved(".local/share/mise", "MISE_DATA_DIR"),
    Place::data("mise"),
    Place::moved(".sdkman", "SDKMAN_DIR"),
    Place::moved(".linuxbrew", "HOMEBREW_PREFIX"),
    Place::data("pnpm"),
    // What `pip install --user` has installed.
    Place::moved(".local", "PYTHONUSERBASE").join("lib"),
    // Where git looks when no setting names another file.
    Place::config("git/ignore"),
    Place::config("git/attributes"),
    Place::home(".tool-versions"),
    Place::home(".asdfrc"),
    Place::home(".python-version"),
    Place::home(".nvmrc"),
];

/// Variables that name something which a build reads: a toolchain, or a company's certificates.
const NAMED_BY_VARIABLES: [&str; 14] = [
    "GOROOT",
    "JAVA_HOME",
    "DOTNET_ROOT",
    "ANDROID_HOME",
    "CONDA_PREFIX",
    "SSL_CERT_FILE",
    "SSL_CERT_DIR",
    "NODE_EXTRA_CA_CERTS",
    "REQUESTS_CA_BUNDLE",
    "CURL_CA_BUNDLE",
    "GIT_SSL_CAINFO",
    "CARGO_HTTP_CAINFO",
    "PIP_CERT",
    "npm_config_cafile",
];

const MANIFESTS: [&str; 2] = ["package.json", "pyproject.toml"];

/// These are replaced with files that set `PATH`, because `/etc/profile` resets it in a login shell.
const PROFILES: [&str; 2] = [".profile", ".zprofile"];

impl Sandbox {
    pub fn show_toolchains(&mut self) {
        for place in TOOLCHAINS {
            self.show(&self.locate(place));
        }
        for variable in NAMED_BY_VARIABLES {
            self.show(&self.environment.path_in(variable).unwrap_or_default());
        }
        let search_path = self.environment.get("PATH").unwrap_or_default().to_owned();
        for folder in env::split_paths(&search_path).filter(|folder| folder.is_absolute()) {
            self.show_folder_of_programs(&folder);
        }
        let profile = format!("export PATH={}\n", shell_words::quote(&search_path.to_string_lossy()));
        for name in PROFILES {
            self.show_text(&profile, &self.home.join(name));
        }
    }

    /// Shows a program or script that the user has set an agent to run, and the package that it is part of.
    pub fn show_script(&mut self, script: &Path) {
        if script.is_dir() || !script.exists() {
            return;
        }
        self.show_program(script);
        let is_package = |folder: &&Path| MANIFESTS.iter().any(|name| folder.join(name).exists());
        if let Some(package) = script.ancestors().skip(1).find(is_package) {
            self.show(package);
        }
    }

    /// Shows a program and the installation that it is part of.
    fn show_program(&mut self, program: &Path) {
        let Some(real) = program.canonicalize().ok().filter(|_| program.is_absolute()) else { return };
        self.show(program);
        if let Some(whole) = self.installation_of(real.parent().unwrap_or(&real)) {
            self.show(&whole);
        }
    }

    /// The paths that the sandbox shows in addition to the system's.
    pub fn toolchains(&self) -> Vec<PathBuf> {
        let mut bare = Self { mounts: Default::default(), ..self.clone() };
        bare.show_system();
        let system: Vec<_> = bare.mounts.shown().collect();
        self.mounts.shown().filter(|path| !system.contains(path)).map(Path::to_owned).collect()
    }

    fn show_folder_of_programs(&mut self, folder: &Path) {
        let Ok(real) = folder.canonicalize() else { return };
        // The system's folders hold many links, and those only point to other system folders.
        if ["/usr/bin", "/usr/sbin", "/bin", "/sbin"].iter().any(|system| real == Path::new(system)) {
            return;
        }
        self.show(folder);
        if let Some(whole) = self.installation_of(&real) {
            self.show(&whole);
        }
        let is_program = |path: &Path| {
            path.metadata().is_ok_and(|file| file.is_file() && file.permissions().mode() & 0o111 != 0)
        };
        for link in entries_of(&real).filter(|path| path.is_symlink() && is_program(path)) {
            self.show_program(&link);
        }
    }

    /// The installation folder of the programs in `folder`. `None` for a `bin` with no libraries beside it, since its
    /// parent often holds the tool's sign-in.
    fn installation_of(&self, folder: &Path) -> Option<PathBuf> {
        if let Some(packages) = folder.ancestors().filter(|it| it.ends_with("node_modules")).last() {
            return Some(packages.to_owned());
        }
        let prefix = folder.parent().filter(|_| folder.ends_with("bin"))?;
        let has_libraries = ["lib", "libexec"].iter().any(|name| prefix.join(name).is_dir());
        let holds_more = prefix.join(".git").exists() || prefix == self.home.join(".local");
        (has_libraries && !holds_more).then(|| prefix.to_owned())
    }
}
