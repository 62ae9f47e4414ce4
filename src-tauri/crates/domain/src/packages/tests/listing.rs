use serde_json::Value;

use super::{Npm, listed};

#[test]
fn a_package_is_listed_with_those_that_come_and_go_with_it() {
    let old = Npm::with(&[
        "*gone 1.0.0 its-own shared",
        "its-own 1.0.0",
        "shared 1.0.0",
        "*kept 1.0.0 shared",
        "*up 1.0.0",
    ]);
    let new = Npm::with(&[
        "*new 2.0.0 deep shared",
        "deep 1.0.0 deeper",
        "deeper 1.0.0",
        "shared 1.1.0",
        "*kept 1.0.0 shared",
        "*up 2.0.0",
    ]);
    assert_eq!(
        old.listed_until(&new),
        [
            "- gone 1.0.0 (- its-own 1.0.0)",
            "+ new 2.0.0 (+ deep 1.0.0, + deeper 1.0.0, ~ shared 1.0.0 → 1.1.0)",
            "~ up 1.0.0 → 2.0.0",
        ]
    );
}

#[test]
fn a_change_that_no_manifest_asks_for_cannot_hide_behind_one_that_does() {
    let old = Npm::with(&["*gone 1.0.0 shared", "*kept 1.0.0 shared", "shared 1.0.0"]);
    let new = Npm::with(&["*kept 1.0.0 shared", "shared 6.6.6 payload", "payload 1.0.0"]);
    assert_eq!(
        old.listed_until(&new),
        [
            "- gone 1.0.0",
            "~ shared 1.0.0 → 6.6.6 (+ payload 1.0.0) ! shared changes, and no manifest asks for that"
        ]
    );
}

#[test]
fn whatever_is_odd_about_a_package_whose_version_stays_is_named() {
    let plain = || Npm::with(&["*a 1.0.0"]);
    let cases: [(&str, Value, &str); 6] = [
        ("integrity", Value::Null, "has lost its hash"),
        ("integrity", "sha1-other".into(), "has another hash, though its version is the same"),
        ("hasInstallScript", true.into(), "runs a script as it is installed"),
        (
            "resolved",
            "https://registry.npmjs.org.example.com/a/-/a-1.0.0.tgz".into(),
            "comes from registry.npmjs.org.example.com",
        ),
        (
            "resolved",
            "https://registry.npmjs.org/b/-/b-1.0.0.tgz".into(),
            "comes from https://registry.npmjs.org/b/-/b-1.0.0.tgz",
        ),
        ("resolved", "git+ssh://example.com/a.git#1f".into(), "comes from git+ssh://example.com/a.git#1f"),
    ];
    for (field, value, expected) in cases {
        assert_eq!(
            plain().listed_until(&plain().setting("a", field, value)),
            [format!("~ a 1.0.0 ! a {expected}")]
        );
    }
    assert_eq!(plain().listed_until(&plain().setting("a", "resolved", Value::Null)), [""; 0]);
}

#[test]
fn a_second_copy_with_another_hash_is_noticed() {
    let old = Npm::with(&["*a 1.0.0", "*b 1.0.0 a"]);
    let mut new = Npm::with(&["*a 1.0.0", "*b 1.0.0 a"]);
    new.lock["packages"]["node_modules/b/node_modules/a"] =
        serde_json::json!({ "version": "1.0.0", "integrity": "x" });
    assert_eq!(old.listed_until(&new), ["~ a 1.0.0 ! a has another hash, though its version is the same"]);
}

#[test]
fn the_projects_own_mirror_is_not_odd() {
    let mirrored = |project: Npm, name: &str| {
        project.setting(name, "resolved", format!("https://npm.example.com/{name}/-/1.tgz"))
    };
    let old = mirrored(Npm::with(&["*a 1.0.0"]), "a");
    let new = mirrored(mirrored(Npm::with(&["*a 1.0.0", "*b 1.0.0"]), "a"), "b");
    assert_eq!(old.listed_until(&new), ["+ b 1.0.0"]);
}

#[test]
fn without_a_readable_lockfile_the_manifest_still_speaks() {
    let [manifest, lock] = Npm::with(&[]).texts();
    let added = ("package.json", "\u{feff}{ \"devDependencies\": { \"a\": \"^1\" } }\r\n");
    assert_eq!(listed(&[], &[added]), ["+ a ^1"]);
    let old = [("package.json", manifest.as_str()), ("package-lock.json", &lock)];
    assert_eq!(listed(&old, &[added, old[1]]), ["+ a ^1 ! a is not in the lockfile"]);
    assert_eq!(
        listed(&old, &[added, ("package-lock.json", "<<<<<<<")]),
        ["+ a ^1", "can't read package-lock.json"]
    );
}

#[test]
fn each_kind_of_lockfile_gives_the_same_listing() {
    let node = ("package.json", r#"{ "dependencies": { "a": "^1" } }"#);
    let cargo = ("Cargo.toml", "[dependencies]\nalias = { package = 'a', version = '1' }");
    let python = ("pyproject.toml", "[project]\ndependencies = ['A[extra] >=1']");
    let crates_io = "source = 'registry+https://github.com/rust-lang/crates.io-index'\nchecksum = 'h'";
    let pypi = "source = { registry = 'https://pypi.org/simple' }\nwheels = [{ url = 'https://files.pythonhosted.org/x.whl', hash = 'h' }]";
    let wheel = "files = [{ file = 'x.whl', hash = 'h' }]";
    let cases = [
        (node, "package-lock.json", r#"{ "dependencies": { "a": { "version": "1.2.0", "integrity": "h", "requires": { "b": "2" },
            "dependencies": { "b": { "version": "2.0.0", "integrity": "h" } } } } }"#.to_owned()),
        (node, "pnpm-lock.yaml", "lockfileVersion: '6.0'\ndependencies:\n  a: {specifier: ^1, version: 1.2.0(b@2.0.0)}\npackages:\n  \
            /a@1.2.0(b@2.0.0):\n    resolution: {integrity: h}\n    dependencies: {b: 2.0.0}\n  /b@2.0.0:\n    resolution: {integrity: h}\n".to_owned()),
        (node, "pnpm-lock.yaml", "lockfileVersion: '9.0'\nimporters:\n  .:\n    dependencies:\n      a: {specifier: ^1, version: 1.2.0}\npackages:\n  \
            a@1.2.0:\n    resolution: {integrity: h}\n  b@2.0.0:\n    resolution: {integrity: h}\nsnapshots:\n  a@1.2.0:\n    dependencies: {b: 2.0.0}\n".to_owned()),
        (node, "yarn.lock", "# x\n# yarn lockfile v1\n\n\na@^1:\n  version \"1.2.0\"\n  resolved \"https://registry.yarnpkg.com/a/-/a.tgz#1\"\n  integrity h\n  \
            dependencies:\n    b \"2\"\n\nb@2:\n  version \"2.0.0\"\n  resolved \"https://registry.yarnpkg.com/b/-/b.tgz#1\"\n  integrity h\n".to_owned()),
        (node, "yarn.lock", "# x\n# y\n\n__metadata:\n  version: 8\n  cacheKey: 10c0\n\n\"a@npm:^1\":\n  version: 1.2.0\n  resolution: \"a@npm:1.2.0\"\n  dependencies:\n    \
            b: \"npm:2\"\n  checksum: h\n  linkType: hard\n\n\"b@npm:2\":\n  version: 2.0.0\n  resolution: \"b@npm:2.0.0\"\n  checksum: h\n  linkType: hard\n\n\
            \"own@workspace:.\":\n  version: 0.0.0-use.local\n  resolution: \"own@workspace:.\"\n  linkType: soft\n".to_owned()),
        (cargo, "Cargo.lock", format!("[[package]]\nname = 'own'\nversion = '0.1.0'\ndependencies = ['a']\n[[package]]\nname = 'a'\nversion = '1.2.0'\n\
            {crates_io}\ndependencies = ['b 2.0.0']\n[[package]]\nname = 'b'\nversion = '2.0.0'\n{crates_io}")),
        (python, "uv.lock", format!("[[package]]\nname = 'own'\nsource = {{ editable = '.' }}\ndependencies = [{{ name = 'a' }}]\n[[package]]\nname = 'a'\n\
            version = '1.2.0'\n{pypi}\noptional-dependencies.extra = [{{ name = 'b' }}]\n[[package]]\nname = 'b'\nversion = '2.0.0'\n{pypi}")),
        (python, "poetry.lock", format!("[[package]]\nname = 'a'\nversion = '1.2.0'\n{wheel}\ndependencies.B = '2'\n[[package]]\nname = 'b'\nversion = '2.0.0'\n{wheel}")),
        (("go.mod", "module own\n\nrequire a 1.2.0\n\nrequire (\n\tb 2.0.0 // indirect\n)\n"), "go.sum", "a 1.2.0 h\na 1.2.0/go.mod h\nb 2.0.0 h\nb 1.0.0/go.mod h\n".to_owned()),
    ];
    for (manifest, name, lock) in cases {
        for lock in [lock.replace('\n', "\r\n"), lock] {
            assert_eq!(listed(&[], &[manifest, (name, &lock)]), ["+ a 1.2.0 (+ b 2.0.0)"], "{lock}");
        }
    }
}

#[test]
fn a_package_that_becomes_a_folder_of_the_project_is_listed() {
    let mut new = Npm::with(&[]).setting("a", "link", true);
    new.manifest["dependencies"]["a"] = "file:vendor/a".into();
    assert_eq!(Npm::with(&["*a 1.0.0"]).listed_until(&new), ["~ a 1.0.0 → file:vendor/a"]);
}

#[test]
fn a_manifest_outside_the_workspace_does_not_get_the_roots_version() {
    let [manifest, lock] = Npm::with(&["*a 2.0.0"]).texts();
    let root = [("package.json", manifest.as_str()), ("package-lock.json", &lock)];
    let example = ("example/package.json", r#"{ "dependencies": { "a": "1.0.0" } }"#);
    assert_eq!(listed(&root, &[root[0], root[1], example]), ["+ a 1.0.0"]);
}
