//! Runs `sv-parser`, and keeps those of its thousand kinds of node that the index needs.

use std::collections::HashMap;
use std::ops::Range;

use cairn_model::syntax::Kind;
use sv_parser::{NodeEvent, RefNode};

/// A node of `sv-parser`'s tree, with the words that it has.
pub struct Phrase {
    pub tag: Tag,
    pub words: Range<usize>,
    pub children: Vec<Phrase>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Tag {
    /// A node that the index has as it is, or nearly.
    Node(Kind),
    /// Operands and operators. `sv-parser` nests them with no regard to precedence.
    Operation,
    Operand,
    /// A name where a declaration would have the one that it declares.
    Declared,
    DataType,
    /// A `break`, which may stand for any statement.
    Break,
    Delay,
    /// The name of a function or task.
    Subroutine,
    Whole,
}

/// Parses a text. `starts` has the first byte of each word, and the end of the last.
pub fn parse(text: &str, starts: &[usize]) -> Option<Phrase> {
    let parse = || sv_parser::parse_sv_str(text, "", &HashMap::new(), &[""; 0], true, false);
    let (tree, _) = std::panic::catch_unwind(parse).ok()?.ok()?;
    let (mut open, mut are_tagged) = (vec![Phrase::new(Tag::Whole)], Vec::new());
    for event in (&tree).into_iter().event() {
        match event {
            NodeEvent::Enter(node) => {
                let tag = tag(&node);
                are_tagged.push(tag.is_some());
                open.extend(tag.map(Phrase::new));
                if let RefNode::Locate(locate) = node
                    && !text.get(locate.offset..)?.starts_with(' ')
                    && let Some(word) = starts.partition_point(|&it| it <= locate.offset).checked_sub(1)
                    && word + 1 < starts.len()
                {
                    open.last_mut()?.cover(word..word + 1);
                }
            }
            NodeEvent::Leave(_) => {
                if let Some(phrase) = are_tagged.pop()?.then(|| open.pop()).flatten()
                    && !phrase.words.is_empty()
                {
                    open.last_mut()?.cover(phrase.words.clone());
                    open.last_mut()?.children.push(phrase.with_lone_name());
                }
            }
        }
    }
    open.pop()
}

impl Phrase {
    fn new(tag: Tag) -> Phrase {
        Phrase { tag, words: 0..0, children: Vec::new() }
    }

    /// `sv-parser` takes the `x` of a function's `input x` for a type, which then declares nothing.
    fn with_lone_name(mut self) -> Phrase {
        if let (Tag::Node(Kind::Declaration), [only]) = (self.tag, &mut self.children[..])
            && only.tag == Tag::DataType
            && only.words == (self.words.end - 1..self.words.end)
        {
            (only.tag, only.children) = (Tag::Declared, Vec::new());
        }
        self
    }

    fn cover(&mut self, words: Range<usize>) {
        self.words = if self.words.is_empty() { words } else { self.words.start..words.end };
    }
}

fn tag(node: &RefNode) -> Option<Tag> {
    use RefNode as N;
    Some(match node {
        N::Expression(_) | N::ConstantExpression(_) => Tag::Operation,
        N::Primary(_) | N::ConstantPrimary(_) | N::SubroutineCall(_) => Tag::Operand,
        N::VariableLvalue(_) | N::NetLvalue(_) => Tag::Operand,
        N::PortIdentifier(_) | N::NetIdentifier(_) | N::VariableIdentifier(_) => Tag::Declared,
        N::ParameterIdentifier(_) | N::GenvarIdentifier(_) | N::TypeIdentifier(_) => Tag::Declared,
        N::DataType(_) => Tag::DataType,
        N::JumpStatementBreak(_) => Tag::Break,
        N::DelayOrEventControl(_) | N::DelayControl(_) | N::Delay3(_) => Tag::Delay,
        N::FunctionIdentifier(_) | N::TaskIdentifier(_) => Tag::Subroutine,
        _ => Tag::Node(declaring(node).or_else(|| acting(node))?),
    })
}

fn declaring(node: &RefNode) -> Option<Kind> {
    use RefNode as N;
    Some(match node {
        N::ParameterDeclaration(_) | N::LocalParameterDeclaration(_) => Kind::Parameter,
        N::ParameterPortDeclarationParamList(_) | N::ParameterPortListAssignment(_) => Kind::Parameter,
        N::DataDeclarationVariable(_) | N::NetDeclaration(_) | N::GenvarDeclaration(_) => Kind::Declaration,
        N::PortDeclaration(_) | N::AnsiPortDeclaration(_) => Kind::Declaration,
        N::TfPortItem(_) | N::TfPortDeclaration(_) | N::ForVariableDeclaration(_) => Kind::Declaration,
        N::TypeDeclarationDataType(_) | N::StructUnionMember(_) => Kind::Declaration,
        N::EnumNameDeclaration(_) => Kind::Member,
        N::PackedDimension(_) | N::UnpackedDimension(_) => Kind::Range,
        N::ModuleInstantiation(_) | N::InterfaceInstantiation(_) | N::ProgramInstantiation(_) => {
            Kind::Instantiation
        }
        N::OrderedParameterAssignment(_) | N::NamedParameterAssignment(_) => Kind::Override,
        N::HierarchicalInstance(_) => Kind::Instance,
        N::OrderedPortConnection(_) | N::NamedPortConnection(_) => Kind::Connection,
        N::BindDirective(_) => Kind::Bind,
        _ => return None,
    })
}

fn acting(node: &RefNode) -> Option<Kind> {
    use RefNode as N;
    Some(match node {
        N::ContinuousAssign(_) => Kind::Process,
        N::EventExpressionExpression(_) => Kind::Event,
        N::ConditionalStatement(_) => Kind::If,
        N::CaseStatement(_) => Kind::Case,
        N::CaseItem(_) | N::CaseInsideItem(_) => Kind::Branch,
        N::LoopStatement(_) => Kind::Loop,
        N::OperatorAssignment(_) | N::BlockingAssignmentVariable(_) | N::NonblockingAssignment(_) => {
            Kind::Assignment
        }
        N::NetAssignment(_) | N::VariableAssignment(_) | N::IncOrDecExpression(_) => Kind::Assignment,
        _ => return None,
    })
}
