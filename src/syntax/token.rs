//! The tokens.

use logos::Logos;

use crate::base::source::{FileId, Span};

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    /// Whether a line break lies between it and the token before.
    pub starts_line: bool,
    pub start: u32,
    pub end: u32,
    /// Where its value is in the list of literals, if it has one.
    pub literal: u32,
}

impl Token {
    pub fn span(self, file: FileId) -> Span {
        Span { file, start: self.start, end: self.end }
    }

    pub fn text(self, source: &str) -> &str {
        &source[self.start as usize..self.end as usize]
    }
}

/// If `tokens` end in `name: Type` or `name: lib.Type`, the kind of the one before that.
pub fn kind_before_typed_name(tokens: &[Token]) -> Option<Kind> {
    use Kind::{Colon, Dot, Name};
    let back = |steps: usize| Some(tokens[tokens.len().checked_sub(steps)?].kind);
    let colon = if back(2) == Some(Dot) && back(3) == Some(Name) { 4 } else { 2 };
    back(colon + 2).filter(|_| back(1) == Some(Name) && back(colon) == Some(Colon))
}

/// Declares the kinds that are always spelt one way, after the rest.
macro_rules! kinds {
    ({ $($varying:tt)* } words { $($word:ident $word_text:literal)* } signs { $($sign:ident $sign_text:literal)* }) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
        #[logos(skip r"[\s\u{feff}\u{200b}]+")]
        pub enum Kind {
            $($varying)*
            $(#[token($word_text)] $word,)*
            $(#[token($sign_text)] $sign,)*
        }

        pub const KEYWORDS: &[&str] = &[$($word_text),*];

        impl Kind {
            pub const FIXED: &[Kind] = &[$(Kind::$word,)* $(Kind::$sign),*];

            pub fn spelling(self) -> Option<&'static str> {
                match self {
                    $(Kind::$word => Some($word_text),)*
                    $(Kind::$sign => Some($sign_text),)*
                    _ => None,
                }
            }

            pub fn is_keyword(self) -> bool {
                matches!(self, $(Kind::$word)|*)
            }
        }
    };
}

kinds! {
    {
        #[regex(r"[\p{XID_Start}_]\p{XID_Continue}*")]
        Name,
        /// Only its start is matched here; the lexer reads on, through any units.
        #[regex(r"\.?[0-9]")]
        Number,
        #[regex(r"#[0-9a-zA-Z]*")]
        Color,
        /// A string with nothing interpolated. Only its quote or backtick is matched here.
        #[regex(r#"["'`]"#)]
        String,
        #[regex(r"//|/\*")]
        Comment,
        /// An operator of another language.
        #[regex(r"&&|\|\||!|===|!==|\+\+|\*\*|\^")]
        Foreign,
        /// `"text{`
        TemplateStart,
        /// `:format}text{`
        TemplateMiddle,
        /// `:format}text"`
        TemplateEnd,
        /// A line break that ends a statement or a field.
        LineEnd,
        /// A `(` that starts a line, and so cannot be a call.
        LineParen,
        /// A `[` that starts a line, and so cannot be an index.
        LineBracket,
        /// A `(` whose `)` is followed by `->`.
        ParameterParen,
    }
    words {
        After "after" And "and" As "as" At "at" Bind "bind" Break "break" Continue "continue"
        Def "def" Delete "delete" Dur "dur" Else "else" False "false" For "for"
        Function "function" If "if" Import "import" In "in" Include "include" Indexof "indexof"
        Insert "insert" Into "into" Meanwhile "meanwhile" Not "not" Null "null"
        Operation "operation" Or "or" Parallel "parallel" Return "return" Sequence "sequence"
        Sizeof "sizeof" Stagger "stagger" Step "step" Trigger "trigger" True "true"
        Tween "tween" Var "var" Where "where" While "while"
    }
    signs {
        OpenParen "(" CloseParen ")" OpenBracket "[" CloseBracket "]" OpenBrace "{" CloseBrace "}"
        Comma "," Semicolon ";" Colon ":" Dot "." Question "?" Ampersand "&" Arrow "=>" Gives "->"
        Range ".." RangeBelow "..<" Plus "+" Minus "-" Star "*" Slash "/" Percent "%"
        Assign "=" PlusAssign "+=" MinusAssign "-=" StarAssign "*=" SlashAssign "/="
        Equal "==" NotEqual "!=" Less "<" LessEqual "<=" Greater ">" GreaterEqual ">="
    }
}

impl Kind {
    /// Keywords in one position each, and names everywhere else.
    pub const UNRESERVED: [Kind; 5] = [Kind::Step, Kind::In, Kind::Into, Kind::Where, Kind::As];

    pub fn is_name(self) -> bool {
        self == Kind::Name || Kind::UNRESERVED.contains(&self)
    }

    pub fn is_word(self) -> bool {
        self == Kind::Name || self.is_keyword()
    }

    /// The kind that closes this one.
    pub fn closer(self) -> Option<Kind> {
        match self {
            Kind::OpenParen | Kind::LineParen | Kind::ParameterParen => Some(Kind::CloseParen),
            Kind::OpenBracket | Kind::LineBracket => Some(Kind::CloseBracket),
            Kind::OpenBrace => Some(Kind::CloseBrace),
            Kind::TemplateStart => Some(Kind::TemplateEnd),
            _ => None,
        }
    }

    pub fn is_closer(self) -> bool {
        matches!(self, Kind::CloseParen | Kind::CloseBracket | Kind::CloseBrace | Kind::TemplateEnd)
    }

    /// How it changes the depth of brackets.
    pub fn nesting(self) -> isize {
        isize::from(self.closer().is_some()) - isize::from(self.is_closer())
    }
}
