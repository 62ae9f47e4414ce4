use super::*;

#[test]
fn white_space_that_changes_no_tree_is_format() {
    for case @ (path, ..) in [
        ("a.rs", "fn a(){b(1,2);}\n", "fn a() {\n    b(1, 2);\n}\n"),
        ("a.py", "def a():\n  return [1,2]\n", "def a():\n    return [1, 2]\n"),
        ("a.py", "a(1, 2)\n", "a(\n    1,\n    2\n)\n"),
        ("a.js", "if(a){b()}\n", "if (a) {\n  b()\n}\n"),
        ("a.ts", "let a:number=1;\n", "let a: number = 1;\n"),
        ("a.tsx", "let a=<b>{c}</b>;\n", "let a = <b>{ c }</b>;\n"),
        ("a.go", "package a\nfunc b(){c(1,2)}\n", "package a\nfunc b() { c(1, 2) }\n"),
        ("A.java", "class A{int b;}\n", "class A {\n  int b;\n}\n"),
        ("a.c", "int a(){return 1;}\n", "int a() { return 1; }\n"),
        ("a.cpp", "class A{int b;};\n", "class A { int b; };\n"),
        ("a.json", "{\"a\":1}\n", "{\n  \"a\": 1\n}\n"),
        ("a.yml", "a:\n    b: 1\n", "a:\n  b:   1\n"),
    ] {
        let analysis = analyse(&[case]);
        assert_eq!(sizes(&analysis), [(GroupKind::Format, 1)], "{path}");
        assert_eq!(analysis.reading.lines_to_read, 0, "{path}");
    }
}

#[test]
fn white_space_that_may_mean_something_is_neither_folded_nor_labelled() {
    for case @ (_, _, after) in [
        ("a.py", "if a:\n    b()\nc()\n", "if a:\n    b()\n    c()\n"),
        ("a.py", "a = f'{b=}'\n", "a = f'{b = }'\n"),
        ("a.py", "a = '''\nb\n'''\n", "a = '''\n  b\n'''\n"),
        ("a.py", "#!/bin/python\na = 1\n", "#!/bin/python\r\na = 1\n"),
        ("a.py", "x = 1\ny = 2\n", "x = 1\n  y = 2\n"),
        ("a.py", "if a:\n    x()\ny()\n", "if a:\n    x()\n  y()\n"),
        ("a.py", "x = 1 + 2\n", "x = 1 +\n2\n"),
        ("a.py", "if a:\n        x()\n        y()\n", "if a:\n        x()\n\ty()\n"),
        ("a.c", "#define B \nint x;\n", "#define B int x;\n"),
        ("a.js", "throw new E();\n", "throw\nnew E();\n"),
        ("a.ts", "abstract class A {}\n", "abstract\nclass A {}\n"),
        ("a.txt", "# not this\n", "# not\nthis\n"),
        ("a.yml", "a:\n  b: 1\nc: 2\n", "a:\n  b: 1\n  c: 2\n"),
        ("a.yml", "a: |\n  b\n  c\n", "a: |\n  b\n    c\n"),
        ("a.rs", "const A: &str = \"b c\";\n", "const A: &str = \"bc\";\n"),
        ("a.rs", "// b c\nfn a() {}\n", "// bc\nfn a() {}\n"),
        ("a.js", "function a() {\n  return b;\n}\n", "function a() {\n  return\n  b;\n}\n"),
        ("a.js", "a = `b ${c}`;\n", "a = `b${c}`;\n"),
        ("a.js", "a = /b c/;\n", "a = /bc/;\n"),
        ("a.js", "a(); // eslint-disable-line\nb();\n", "a();\n// eslint-disable-line\nb();\n"),
        ("a.jsx", "a = <p><b/> <i/></p>;\n", "a = <p><b/><i/></p>;\n"),
        ("a.jsx", "a = <p>b {c}</p>;\n", "a = <p>b{c}</p>;\n"),
        ("a.c", "#define A(b) b\n", "#define A (b) b\n"),
        ("a.c", "int a = b - -c;\n", "int a = b--c;\n"),
        (
            "a.go",
            "package a\n// #include <b.h>\nimport \"C\"\n",
            "package a\n// #include <b.h>\n\nimport \"C\"\n",
        ),
        ("a.rs", "fn broken( {\n", "fn  broken( {\n"),
        ("Makefile", "a:\n\tb\n", "a:\n    b\n"),
        ("a.sh", "rm -r /tmp/a\n", "rm -r / tmp/a\n"),
        ("a.txt", "now here\n", "nowhere\n"),
    ] {
        assert_nothing_is_folded(&analyse(&[case]), after);
        assert!(Reader::default().whitespace_only(&changes(&[case])[0]).is_empty(), "{after}");
    }
}

#[test]
fn one_changed_string_leaves_the_other_hunks_of_its_file_folded() {
    let before = "a=1\nkeep()\nb='c d'\nkeep2()\ne=2\n";
    let analysis = analyse(&[("a.py", before, "a = 1\nkeep()\nb='cd'\nkeep2()\ne = 2\n")]);
    assert_eq!((sizes(&analysis), analysis.reading.lines_to_read), (vec![(GroupKind::Format, 2)], 2));
}

#[test]
fn reindenting_is_not_format_if_rejecting_another_hunk_would_change_the_block() {
    let before = "def a():\n  if b:\n    c()\n\n    d()\n";
    assert_nothing_is_folded(
        &analyse(&[("a.py", before, "def a():\n    if b:\n        c()\n\n        e()\n")]),
        "",
    );
}

#[test]
fn plain_text_is_labelled_but_not_folded() {
    let case = [("a.txt", "a b\n", "  a b\n\n")];
    assert_eq!(Reader::default().whitespace_only(&changes(&case)[0]).len(), 1);
    assert_nothing_is_folded(&analyse(&case), "");
}
