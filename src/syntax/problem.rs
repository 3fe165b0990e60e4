//! The parser's error type, which is small and quick to merge.

use chumsky::DefaultExpected;
use chumsky::error::LabelError;
use chumsky::span::SimpleSpan;
use chumsky::util::MaybeRef;

use super::token::Kind;

/// Where the parser could not go on, and which kinds would have let it.
#[derive(Clone, Copy)]
pub struct Problem {
    pub at: usize,
    pub(super) expected: u128,
}

impl Problem {
    pub fn expects(self, kind: Kind) -> bool {
        self.expected & (1 << kind as u32) != 0
    }
}

impl<'a> chumsky::error::Error<'a, &'a [Kind]> for Problem {
    fn merge(self, other: Problem) -> Problem {
        Problem { expected: self.expected | other.expected, ..self }
    }
}

impl<'a> LabelError<'a, &'a [Kind], DefaultExpected<'a, Kind>> for Problem {
    fn expected_found<E: IntoIterator<Item = DefaultExpected<'a, Kind>>>(
        expected: E,
        _: Option<MaybeRef<'a, Kind>>,
        span: SimpleSpan,
    ) -> Problem {
        let bits = expected.into_iter().map(|one| match one {
            DefaultExpected::Token(kind) => 1 << *kind as u32,
            _ => 0,
        });
        Problem { at: span.start, expected: bits.fold(0, |all, bit| all | bit) }
    }
}
