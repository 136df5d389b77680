//! The index of the sources.

use cairn_frontend::{Extent, Recipe, Source, decode, index};
use cairn_model::syntax::{Kind, Syntax};

fn indexed(files: &[(&str, &str)]) -> Syntax {
    let source =
        |(path, text): &(&str, &str)| Source { path: path.to_string(), bytes: text.as_bytes().into() };
    let recipe = Recipe { files: vec![files[0].0.into()], ..Recipe::default() };
    index(&Vec::from_iter(files.iter().map(source)), &recipe, Extent::Everything)
}

/// The nodes of some items of a module.
fn items(text: &str) -> String {
    let syntax = indexed(&[("a.sv", &format!("module m; {text} endmodule"))]);
    let unit = syntax.unit("m").unwrap().1;
    Vec::from_iter(unit.children().map(|it| format!("{it:?}"))).join(" ")
}

/// An expression with each name and literal bare, and each operator in front.
fn expression(text: &str) -> String {
    let whole = items(&format!("assign y = {text};"));
    let value =
        whole.strip_prefix("(Process assign (Assignment = (Name y) ").unwrap_or_else(|| panic!("{whole}"));
    let leaf = regex_lite::Regex::new(r"\((?:Name|Literal) ([^)]*)\)").unwrap();
    leaf.replace_all(&value[..value.len() - 2], "$1").replace("Binary ", "")
}

#[test]
fn expressions_have_the_precedence_of_the_standard() {
    for (text, tree) in [
        ("a - b - c * d", "(- (- a b) (* c d))"),
        ("a == b && !c || d", "(|| (&& (== a b) (Unary ! c)) d)"),
        ("a | b ? c + 1 : d ? e : f", "(Conditional (| a b) (+ c 1) (Conditional d e f))"),
        ("a ? b ? c : d : e", "(Conditional a (Conditional b c d) e)"),
        ("(a + b) * c", "(* (Parentheses (+ a b)) c)"),
        (
            "q[i + 1].tag[3:0] <= w[b +: 8]",
            "(<= (Select : (Field tag (Select q (+ i 1))) 3 0) (Select +: w b 8))",
        ),
        ("{a, {N - 1{1'b0}}}", "(Concatenation a (Replication (- N 1) (Concatenation 1'b0)))"),
        ("8 'h FF ^~ 4'b1?0? + '1", "(^~ 8'hFF (+ 4'b1?0? '1))"),
        ("W'(a + p::K) & $signed(b)", "(& (Cast (+ a p::K)) (Call $signed b))"),
        ("f(a, b[0]) - -c", "(- (Call f a (Select b 0)) (Unary - c))"),
        ("a inside {B, C} && \\e.f ", "(&& (Expression inside a B C) e.f)"),
        ("'{default: '0}", "(Expression '0)"),
    ] {
        assert_eq!(expression(text), tree, "{text}");
    }
}

#[test]
fn items_and_statements_have_their_parts() {
    for (text, tree) in [
        (
            "reg [W:0] a = 0, b [4];",
            "(Declaration (Range (Name W) (Literal 0)) (Declarator a (Literal 0)) (Declarator b (Range (Literal 4))))",
        ),
        ("localparam t N = 2;", "(Parameter localparam (Declarator N (Literal 2)))"),
        (
            "typedef enum {A, B = 2} t;",
            "(Declaration typedef (Member A) (Member B (Literal 2)) (Declarator t))",
        ),
        (
            "sub #(.W(4)) u (.a(x), .b, .c());",
            "(Instantiation sub (Override W (Literal 4)) (Instance u (Connection a (Name x)) (Connection b (Name b)) \
             (Connection c)))",
        ),
        (
            "always @(posedge c) if (r) q <= 0; else if (e) q++; else ;",
            "(Process always (Event posedge (Name c)) (If (Name r) (Assignment <= (Name q) (Literal 0)) (If (Name e) \
             (Assignment ++ (Name q)) (Statement ;))))",
        ),
        (
            "always @* begin : b x = 1; (* full *) unique case (s) A, B: x = 0; default: ; endcase end",
            "(Process always (Block b (Assignment = (Name x) (Literal 1)) (Case case (Name s) (Branch (Name A) \
             (Name B) (Assignment = (Name x) (Literal 0))) (Branch default (Statement ;)))))",
        ),
        (
            "generate for (genvar i = 0; i < 2; i++) assign a = i; endgenerate",
            "(Generate for (Declaration genvar (Declarator i (Literal 0))) (Binary < (Name i) (Literal 2)) (Assignment ++ \
             (Name i)) (Process assign (Assignment = (Name a) (Name i))))",
        ),
        (
            "function int f(input x); int y; return x; endfunction",
            "(Subroutine f (Declaration input (Declarator x)) (Declaration (Declarator y)) (Statement return (Name x)))",
        ),
        ("ok: assert property (a |-> s.b);", "(Check assert (Name a) (Name s))"),
        ("bind d c i (.*);", "(Bind (Instantiation c (Instance i (Connection *))))"),
        ("wire = = x; wire y;", "(Unparsed wire (Name x)) (Declaration (Declarator y))"),
    ] {
        assert_eq!(items(text), tree, "{text}");
    }
}

#[test]
fn spans_are_those_of_the_text_as_it_is_written() {
    let text = "\u{feff}`define INC(x) x + 1\r\n// é\r\nmodule m (input [3:0] a,\r\n  output y);\r\n`include \"b.svh\"\r\n\
                `ifdef NO\r\nassign y = 0;\r\n`else\r\nassign y = a &\r\n  `INC(a);\r\n`endif\r\nendmodule\r\n";
    let syntax = indexed(&[("a.sv", text), ("b.svh", "\nwire w = 1;")]);
    let (tree, text) = (syntax.file("a.sv"), decode(text.as_bytes()));
    let [assignment] = Vec::from_iter(tree.assignments_near("y", 4))[..] else { panic!() };
    assert_eq!((assignment.first_line, assignment.last_line), (9, 10));
    let parts = Vec::from_iter(assignment.descendants().map(|it| (&text[it.span()], it.is_from_macro)));
    let own = Vec::from_iter(parts.iter().filter(|it| !it.1).map(|it| it.0));
    assert_eq!(own, ["y = a &\n  `INC(a)", "y", "a &\n  `INC(a)", "a"]);
    assert!(parts.iter().filter(|it| it.1).map(|it| it.0).eq(["`INC(a)"; 3]));
    assert_eq!(tree.statement_at(4).map(|it| &text[it.span()]), Some("output y"));
    assert_eq!(syntax.file("b.svh").assignments("w").next().map(|it| it.first_line), Some(2));
}

#[test]
fn deep_and_long_expressions_are_parsed() {
    let deep = format!("{}a{}", "(b + {c[".repeat(150), "]})".repeat(150));
    for text in [deep, vec!["a[1]"; 150].join(" ^ "), "a == 1 ? b : ".repeat(60) + "c"] {
        let syntax =
            indexed(&[("a.sv", &format!("module m; assign y = {text}; wire [{text}:0] w; endmodule"))]);
        let names = syntax.file("a.sv").items().filter(|it| it.kind == Kind::Name).count();
        assert!(syntax.file("a.sv").items().all(|it| it.kind != Kind::Unparsed));
        assert_eq!(names, 1 + 2 * text.matches(['a', 'b', 'c']).count());
    }
}

#[test]
fn an_endless_expression_loses_only_its_own_statement() {
    let text = format!("wire a = {}; wire b;", vec!["1"; 5000].join(" + "));
    assert_eq!(items(&text), "(Unparsed wire (Name a)) (Declaration (Declarator b))");
}

#[test]
fn every_statement_of_the_fixtures_is_parsed() {
    let folders = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures")).unwrap();
    let files =
        folders.filter_map(|it| it.unwrap().path().read_dir().ok()).flatten().map(|it| it.unwrap().path());
    let files = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == "sv")));
    assert!(files.len() > 10);
    for path in files {
        let syntax = indexed(&[("a.sv", &std::fs::read_to_string(&path).unwrap())]);
        let lost = syntax.file("a.sv").items().find(|it| it.kind == Kind::Unparsed);
        assert!(
            !syntax.is_empty() && lost.is_none(),
            "{}: {:?}",
            path.display(),
            lost.map(|it| it.first_line)
        );
    }
}
