//! Errors and warnings as plain data. `report` turns them into text.

use crate::base::source::{Sources, Span};
use crate::base::time::Time;

pub type Fallible<T> = Result<T, Diagnostic>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    Error,
    Warning,
    /// The user pressed Ctrl-C.
    Interrupted,
    /// Whoever read the output has gone, which is nobody's mistake.
    ClosedPipe,
}

/// The errors that some code must tell from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    UnknownName,
    BindCycle,
    /// As of `1 / 0` or `sqrt(-1)`.
    NoAnswer,
    OutOfSteps,
    OutOfMemory,
}

/// Boxed, so that a `Fallible` costs little when all goes well.
#[derive(Clone, Debug)]
pub struct Diagnostic(Box<Details>);

#[derive(Clone, Debug)]
pub struct Details {
    pub severity: Severity,
    pub cause: Option<Cause>,
    pub message: String,
    pub span: Option<Span>,
    /// What is written under `span`.
    pub label: Option<String>,
    pub related: Vec<(Span, String)>,
    pub help: Option<String>,
    /// Text that, put in place of `span`, is likely to be the fix.
    pub replacement: Option<String>,
    /// The calls that led here, innermost first.
    pub calls: Vec<Call>,
    /// The animation time, once the script is playing.
    pub time: Option<Time>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// Such as "in `fib`, called".
    pub what: String,
    pub span: Span,
}

impl Diagnostic {
    pub fn new(severity: Severity, message: impl Into<String>) -> Diagnostic {
        Diagnostic(Box::new(Details {
            severity,
            cause: None,
            message: message.into(),
            span: None,
            label: None,
            related: Vec::new(),
            help: None,
            replacement: None,
            calls: Vec::new(),
            time: None,
        }))
    }

    pub fn error(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Error, message)
    }

    /// Whether it must be passed on even where a mistake of the script's is put up with.
    pub fn stops_the_run(&self) -> bool {
        self.severity != Severity::Error || self.is_runaway()
    }

    /// Whether code was cut short, by the user or by a limit on all its work.
    pub fn is_runaway(&self) -> bool {
        self.severity == Severity::Interrupted
            || matches!(self.cause, Some(Cause::OutOfSteps | Cause::OutOfMemory))
    }

    pub fn interrupted() -> Diagnostic {
        Diagnostic::new(Severity::Interrupted, "interrupted")
    }

    pub fn warning(message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(Severity::Warning, message)
    }

    pub fn with_severity(mut self, severity: Severity) -> Diagnostic {
        self.0.severity = severity;
        self
    }

    pub fn caused_by(mut self, cause: Cause) -> Diagnostic {
        self.0.cause = Some(cause);
        self
    }

    /// Gives the place, unless code that knew a more exact one has already.
    pub fn at(mut self, span: Span) -> Diagnostic {
        self.0.span.get_or_insert(span);
        self
    }

    pub fn label(mut self, label: impl Into<String>) -> Diagnostic {
        self.0.label = Some(label.into());
        self
    }

    pub fn related(mut self, span: Span, label: impl Into<String>) -> Diagnostic {
        self.0.related.push((span, label.into()));
        self
    }

    pub fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.0.help = Some(help.into());
        self
    }

    /// Adds `help` unless it has some.
    pub fn or_help(self, help: impl Into<String>) -> Diagnostic {
        if self.help.is_some() { self } else { self.help(help) }
    }

    pub fn maybe_help(mut self, help: Option<String>) -> Diagnostic {
        self.0.help = help.or(self.0.help.take());
        self
    }

    pub fn replace_with(mut self, replacement: impl Into<String>) -> Diagnostic {
        self.0.replacement = Some(replacement.into());
        self
    }

    pub fn take_replacement(&mut self) -> Option<String> {
        self.0.replacement.take()
    }

    pub fn during(mut self, what: impl Into<String>, span: Span) -> Diagnostic {
        self.0.calls.push(Call { what: what.into(), span });
        self
    }

    /// Points at `site` instead of into the code that `is_hidden`, and leaves out the calls there.
    pub fn moved_to(mut self, site: Span, is_hidden: impl Fn(Span) -> bool) -> Diagnostic {
        self.0.calls.retain(|call| !is_hidden(call.span));
        if self.span.is_some_and(&is_hidden) {
            self.0.span = Some(site);
            self.0.label = None;
            self.0.replacement = None;
            self.0.related.retain(|(span, _)| !is_hidden(*span));
            self.0.calls.retain(|call| call.span != site);
        }
        self
    }

    pub fn when(mut self, time: Time) -> Diagnostic {
        self.0.time.get_or_insert(time);
        self
    }
}

impl std::ops::Deref for Diagnostic {
    type Target = Details;
    fn deref(&self) -> &Details {
        &self.0
    }
}

impl From<Diagnostic> for Vec<Diagnostic> {
    fn from(diagnostic: Diagnostic) -> Self {
        vec![diagnostic]
    }
}

/// Diagnostics, with the sources that they point into.
#[derive(Clone, Debug)]
pub struct Failure {
    pub diagnostics: Vec<Diagnostic>,
    pub sources: Sources,
}

impl Failure {
    pub fn new(diagnostics: Vec<Diagnostic>, sources: Sources) -> Failure {
        Failure { diagnostics, sources }
    }

    pub fn severity(&self) -> Severity {
        self.diagnostics.first().map_or(Severity::Error, |first| first.severity)
    }

    pub fn is_runaway(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_runaway)
    }

    pub fn has_cause(&self, cause: Cause) -> bool {
        self.diagnostics.iter().any(|one| one.cause == Some(cause))
    }

    /// The first diagnostic in one line.
    pub fn summary(&self) -> String {
        let Some(first) = self.diagnostics.first() else { return String::new() };
        let place = first.span.map(|span| self.sources.location(span) + ": ").unwrap_or_default();
        format!("{place}{}", first.message)
    }
}

/// For a diagnostic that points into no source.
impl From<Diagnostic> for Failure {
    fn from(diagnostic: Diagnostic) -> Failure {
        Failure::new(vec![diagnostic], Sources::default())
    }
}

/// Adds a place to the error of a result.
pub trait At<T> {
    fn at(self, span: Span) -> Fallible<T>;
}

impl<T> At<T> for Fallible<T> {
    #[inline]
    fn at(self, span: Span) -> Fallible<T> {
        self.map_err(|error| error.at(span))
    }
}

/// "a", "a or b", "a, b or c", each in backticks.
pub fn listed<'a>(names: impl IntoIterator<Item = &'a str>, last_joint: &str) -> String {
    let names: Vec<String> = names.into_iter().map(|name| format!("`{name}`")).collect();
    match names.split_last() {
        Some((last, rest)) if !rest.is_empty() => {
            format!("{} {last_joint} {last}", rest.join(", "))
        }
        _ => names.concat(),
    }
}

/// "1 point", "2 points".
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `noun` after "a" or "an".
pub fn with_article(noun: &str) -> String {
    let vowel = noun.starts_with(['a', 'e', 'i', 'o', 'u', 'A', 'E', 'I', 'O', 'U'])
        || noun.starts_with("Svg");
    format!("{} {noun}", if vowel { "an" } else { "a" })
}
