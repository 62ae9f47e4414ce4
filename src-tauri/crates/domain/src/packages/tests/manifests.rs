use crate::packages::Manifest::{self, CargoToml, GoMod, PackageJson, Pyproject};
use crate::packages::Scope;

fn node(dependencies: &[&str]) -> String {
    let lines = Vec::from_iter(dependencies.iter().map(|name| format!("\t\t\"{name}\": \"1\"")));
    let section = format!(",\n\t\"dependencies\": {{\n{}\n\t}}", lines.join(",\n"));
    format!("{{\n\t\"files\": [\"dist\"]{}\n}}\n", if lines.is_empty() { "" } else { &section })
}

fn cargo(dependencies: &[&str]) -> String {
    let lines = String::from_iter(
        dependencies.iter().map(|name| format!("# Why {name}.\n{name} = {{ version = '1' }}\n")),
    );
    format!("[package]\nname = 'own'\n\n[dependencies]\n{lines}\n[features]\ndefault = []\n")
}

fn uv(dependencies: &[&str]) -> String {
    let lines = String::from_iter(dependencies.iter().map(|name| format!("\n    \"{name}>=1\",")));
    format!("[project]\ndependencies = [{lines}{}]\n", if lines.is_empty() { "" } else { "\n" })
}

fn on_one_line(dependencies: &[&str]) -> String {
    format!("[project]\ndependencies = {dependencies:?}\n")
}

type Writer = fn(&[&str]) -> String;
const KINDS: [(Manifest, Writer); 4] =
    [(PackageJson, node), (CargoToml, cargo), (Pyproject, uv), (Pyproject, on_one_line)];

#[test]
fn changes_of_different_packages_merge_to_what_the_package_manager_would_have_written() {
    let cases: [[&[&str]; 4]; 4] = [
        [&[], &["b"], &["a"], &["a", "b"]],
        [&["m"], &["a", "m", "z"], &["m", "n"], &["a", "m", "n", "z"]],
        [&["a", "b"], &["a"], &["a", "b", "c"], &["a", "c"]],
        [&["a"], &["a", "b", "c"], &["a", "b"], &["a", "b", "c"]],
    ];
    for (kind, write) in KINDS {
        for sides in cases {
            for ending in ["\n", "\r\n"] {
                let [base, mine, target, both] = sides.map(|side| write(side).replace('\n', ending));
                assert_eq!(kind.carry(&base, &mine, &target, Scope::Everything), Some(both));
            }
        }
    }
}

#[test]
fn rejecting_one_package_leaves_the_others_and_no_trace_of_it() {
    let cases: [[&[&str]; 3]; 3] =
        [[&["a"], &["a", "b", "x"], &["a", "b"]], [&[], &["x"], &[]], [&["a", "x"], &["b"], &["b", "x"]]];
    for (kind, write) in KINDS {
        for sides in cases {
            let [base, work, left] = sides.map(write);
            assert_eq!(kind.carry(&work, &base, &work, Scope::Package("x")), Some(left));
        }
    }
}

#[test]
fn two_changes_of_one_package_or_setting_stay_a_conflict() {
    let carry =
        |kind: Manifest, [base, mine, target]: [&str; 3]| kind.carry(base, mine, target, Scope::Everything);
    for (kind, write) in &KINDS[..3] {
        let base = write(&["a"]);
        assert_eq!(carry(*kind, [&base, &base.replace('1', "2"), &base.replace('1', "3")]), None);
        assert_eq!(carry(*kind, [&base, &write(&[]), &base.replace('1', "3")]), None);
    }
    let [base, mine, target] =
        [node(&[]), node(&["a"]).replace("dist", "lib"), node(&["b"]).replace("dist", "out")];
    assert_eq!(carry(PackageJson, [&base, &mine, &target]), None);
}

#[test]
fn the_tasks_other_changes_are_carried_or_else_nothing_is() {
    let (base, target) = (cargo(&[]), cargo(&["b"]));
    let merged =
        |edit: fn(String) -> String| CargoToml.carry(&base, &edit(cargo(&["a"])), &target, Scope::Everything);
    let feature = |text: String| text.replace("default = []", "default = ['x']");
    assert_eq!(merged(feature), Some(feature(cargo(&["a", "b"]))));
    assert_eq!(merged(|text| text.replace("[features]", "# A remark.\n[features]")), None);
}

#[test]
fn go_modules_are_merged_and_rejected_by_line() {
    let module = |lines: &str| format!("module own\n\nrequire (\n\tm v1\n{lines})\n");
    let [base, mine, target] = ["", "\ta v1\n", "\tb v1\n"].map(module);
    assert_eq!(GoMod.carry(&base, &mine, &target, Scope::Everything), Some(module("\tb v1\n\ta v1\n")));
    assert_eq!(GoMod.carry(&mine, &base, &mine, Scope::Package("a")), Some(base.clone()));
    assert_eq!(GoMod.carry(&base, &format!("{mine}replace m => ../m\n"), &target, Scope::Everything), None);
}

#[test]
fn a_comment_stays_with_its_own_entry() {
    let list = |lines: &str| {
        format!("[project]\ndependencies = [  # sorted\n    'attrs<23',  # 23 breaks us\n{lines}]\n")
    };
    let (idna, six) = ("    'idna',  # for hosts\n", "    # Old.\n    'six',\n");
    let [base, mine, target] = ["", idna, six].map(list);
    assert_eq!(Pyproject.carry(&mine, &base, &mine, Scope::Package("idna")), Some(base.clone()));
    assert_eq!(Pyproject.carry(&base, &mine, &target, Scope::Everything), Some(list(&[idna, six].concat())));
}

#[test]
fn the_targets_comment_survives_in_a_table_that_the_task_changes() {
    let remark = |text: String| text.replace("default =", "# Never b.\ndefault =");
    let merged = CargoToml.carry(
        &cargo(&[]),
        &(cargo(&["a"]) + "x = []\n"),
        &remark(cargo(&["b"])),
        Scope::Everything,
    );
    assert_eq!(merged, Some(remark(cargo(&["a", "b"]) + "x = []\n")));
}
