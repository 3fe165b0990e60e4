//! What to do with a statement from JavaFX Script, Java, JavaScript or Python that does not parse.

use super::token::{Kind, Token};

/// Of the longest statement that is worth reading for a sign of its language.
const MOST_TOKENS: usize = 40;

/// The parser stopped at `tokens[at]`.
pub fn advice(tokens: &[Token], at: usize, text: &str) -> Option<String> {
    let is_inside =
        |token: &&Token| !matches!(token.kind, Kind::LineEnd | Kind::Semicolon | Kind::OpenBrace);
    let (before, after) = tokens.split_at(at.min(tokens.len()));
    let passed = before.iter().rev().take(MOST_TOKENS).take_while(is_inside).count();
    let left = after.iter().take(MOST_TOKENS).take_while(is_inside).count();
    let statement = &tokens[before.len() - passed..before.len() + left];
    let words: Vec<&str> = statement.iter().map(|token| token.text(text)).collect();
    let (passed, left) = words.split_at(passed);
    match passed {
        ["import"] if after.first().is_some_and(|token| token.kind == Kind::OpenBrace) => Some(
            "an import names only a file, and brings in all that it declares: `import \"std/effects\"`".into(),
        ),
        ["import"] => Some(about_import(&left.concat())),
        _ if before.iter().rev().skip(passed.len()).map(|it| it.text(text)).take(2).eq(["{", "scene"])
            && before.len().checked_sub(passed.len() + 3).is_none_or(|at| !is_inside(&&tokens[at])) => {
            Some("a scene needs a name: `scene intro { … }`".into())
        }
        ["from"] if left.contains(&"import") => Some(about_import("")),
        _ => by_words(passed, left),
    }
}

/// `written` is what stands in place of a name in quotes.
fn about_import(written: &str) -> String {
    let is_a_script = written.starts_with("std/") || written.ends_with(".anim");
    if is_a_script {
        return format!("put it in quotes: `import \"{written}\"`");
    }
    "delete this line: the built-in classes and functions need no `import`, and a script of your own comes in with `import \"lib.anim\"`".into()
}

/// `passed` are the statement's words before the place where the parser stopped, and `left` the rest.
fn by_words(passed: &[&str], left: &[&str]) -> Option<String> {
    let is_word = |word: &str| word.starts_with(char::is_alphabetic);
    let advice = match (passed, left) {
        (["package"], [name, ..]) if is_word(name) => "delete this line: a script has no package",
        (["mixin"], [name, ..]) if is_word(name) => {
            "there are no mixins: a class `extends` one other"
        }
        (["class", _], ["(" | ":", base, ..]) => {
            return Some(format!(
                "a base is written `extends {base}`, and attributes go in the braces"
            ));
        }
        (["function" | "operation", _], [".", ..]) => {
            "a class's functions go in its body: `class Ball { function bounce() { … } }`"
        }
        (
            [
                modifier @ ("public" | "private" | "protected" | "abstract" | "override" | "static"
                | "bound"),
            ],
            [next, ..],
        ) if is_word(next) => {
            return Some(format!("delete `{modifier}`: a declaration takes no modifier"));
        }
        (["attribute"], [name, ..]) if is_word(name) => {
            return Some(format!("did you mean `var {name}`?"));
        }
        ([.., "new"], [class, ..]) if is_word(class) => {
            return Some(format!("there is no `new`: an object is written `{class} {{ … }}`"));
        }
        (["var" | "def", _, ":", item], ["[", "]", ..]) => {
            return Some(format!("the type of a sequence is written `{item}*`"));
        }
        (["trigger"], ["on", ..]) | (_, ["on", "replace", ..]) => {
            "no code runs when a variable changes: `var y = bind x * 2` keeps a value up to date"
        }
        ([.., "foreach", "(", _], ["in", ..]) => "write `for` in place of `foreach`",
        ([.., "select"], [_, ..]) if left.contains(&"from") => {
            "write `for (x in xs where condition) value`"
        }
        (_, ["with", "inverse", ..]) => {
            "delete `with inverse`: only a Timeline's `position` is bound both ways"
        }
        ([.., "then"], _) if passed.contains(&"if") => "delete `then`: `if (condition) a else b`",
        ([.., "<"], [">", ..]) => "write `!=`",
        ([_, ..], ["mod", _, ..]) => "write `%`",
        ([.., "dur", _], ["linear" | "easein" | "easeout" | "easeboth", ..]) => {
            "a tween is written `x => 100 tween LINEAR dur 1s`"
        }
        _ => return None,
    };
    Some(advice.into())
}
