use super::{Document, code, command, row, text};

#[test]
fn a_users_text_stays_text_in_each_renderer() {
    let name = "<b>|`_a_b\u{1b}\n*";
    let mut doc = Document::default();
    doc.table(["x", "y"], [row![name, text!["is ", code(name)]]]);
    let cells = r"| \<b\>\|\`\_a_b \* | is `` <b>\|`_a_b * `` |";
    assert_eq!(doc.markdown(), format!("| x | y |\n| --- | --- |\n{cells}\n"));
    assert!(doc.html().contains("<td>&lt;b&gt;|`_a_b *</td><td>is <code>&lt;b&gt;|`_a_b *</code></td>"));
    assert_eq!(doc.terminal(), "  <b>|`_a_b *  is <b>|`_a_b *\n");
}

#[test]
fn a_command_is_quoted_for_a_shell_in_each_renderer() {
    let doc = Document::build(|doc| doc.paragraph(command("propose", &["--via", "a < 4'd2"])));
    assert_eq!(doc.terminal_for("-my hunt"), "cairn propose './-my hunt' --via \"a < 4'd2\"\n");
    assert_eq!(doc.markdown(), "`cairn propose . --via \"a < 4'd2\"`\n");
    assert!(doc.html().contains(">.</span> --via &quot;a &lt; 4&#39;d2&quot;</code>"));
}
