//! Visits a syntax tree without recursion, since a generated expression can be nested very deeply.

use tree_sitter::Node;

pub(crate) enum Step<'t> {
    Enter(Node<'t>),
    Leave,
}

/// For a node that is entered, `visit` returns whether to visit its children.
pub(crate) fn walk<'t>(root: Node<'t>, mut visit: impl FnMut(Step<'t>) -> bool) {
    let mut cursor = root.walk();
    loop {
        if visit(Step::Enter(cursor.node())) && cursor.goto_first_child() {
            continue;
        }
        loop {
            visit(Step::Leave);
            if cursor.goto_next_sibling() {
                break;
            }
            if !cursor.goto_parent() {
                return;
            }
        }
    }
}
