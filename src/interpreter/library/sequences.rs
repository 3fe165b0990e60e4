//! The methods of sequences. None changes the sequence that it is called on.

use std::cmp::Ordering;

use rustc_hash::FxHashMap;

use super::{Builtin, Call, function, gives};
use crate::base::diagnostic::Fallible;
use crate::catalog::BaseType::{self, Any, Boolean, Function, Number, Record};
use crate::catalog::Receiver;
use crate::catalog::signature::{Returns, parameter};
use crate::interpreter::Interpreter;
use crate::syntax::ast::Binary;
use crate::value::{Value, check_item_count, mismatch};

#[rustfmt::skip]
pub const BUILTINS: &[Builtin] = &[
    function("keys", &[parameter("record", Record)], Returns::Value(BaseType::String.sequence()),
        "A record's field names, in order.",
        "assert(keys({ a: 1, b: 2 }) == [\"a\", \"b\"])",
        |this, call| {
            let keys = call.value(0).store().map(|record| record.keys()).unwrap_or_default();
            this.spend(keys.names.len())?;
            Ok(Value::sequence(keys.names.iter().cloned().map(Value::String).collect()))
        }),
    Receiver::Sequence.method("map", &[parameter("function", Function)], Returns::MappedItems,
        "What a function gives for each item. It may take the index too.",
        "assert([1, 2].map(function(n) { n * 10 }) == [10, 20])",
        |this, call| {
            let function = call.value(0);
            let mut items = items(this, call)?;
            for (index, item) in items.iter_mut().enumerate() {
                *item = this.call_back(function, &[std::mem::take(item), Value::Number(index as f64)], call.span())?;
            }
            Ok(Value::sequence(items))
        }),
    Receiver::Sequence.method("filter", &[parameter("function", Function)], Returns::SameItems,
        "The items for which a function gives true.",
        "assert([1, 2, 3].filter(function(n) { n != 2 }) == [1, 3])",
        filter),
    Receiver::Sequence.method("reduce", &[parameter("function", Function), parameter("start", Any)], Returns::Any,
        "Folds the items into one value, from the first on.",
        "assert([2, 3].reduce(function(product, n) { product * n }, 1) == 6)",
        |this, call| {
            let function = call.value(0);
            items(this, call)?.into_iter().try_fold(call.value(1).clone(), |so_far, item| this.call_back(function, &[so_far, item], call.span()))
        }),
    Receiver::Sequence.method("sort", &[], Returns::SameItems,
        "Its Numbers, Times, Dates or Strings in rising order.",
        "assert([3, 1, 2].sort() == [1, 2, 3])",
        |this, call| {
            sorted(items(this, call)?.into_iter().map(|item| (item.clone(), item)).collect())
        }),
    Receiver::Sequence.method("sortBy", &[parameter("function", Function)], Returns::SameItems,
        "Its items in rising order of what a function gives. Equal ones keep their order.",
        "assert([1, 3, 2].sortBy(function(n) { -n }) == [3, 2, 1])",
        |this, call| sorted(mapped(this, call)?)),
    Receiver::Sequence.method("shuffle", &[], Returns::SameItems,
        "Its items in a random order.",
        "assert([1, 2, 3].shuffle().sum() == 6)",
        |this, call| {
            let mut items = items(this, call)?;
            for last in (1..items.len()).rev() {
                items.swap(last, (this.random.next() * (last + 1) as f64) as usize);
            }
            Ok(Value::sequence(items))
        }).impure("call `shuffle`"),
    Receiver::Sequence.method("reverse", &[], Returns::SameItems,
        "Its items, last first.",
        "assert([1, 2].reverse() == [2, 1])",
        |this, call| Ok(Value::sequence(items(this, call)?.into_iter().rev().collect()))),
    Receiver::Sequence.method("sum", &[], Returns::Any,
        "Its Numbers, Times or Points added up; 0 if it is empty.",
        "assert([1s, 2s].sum() == 3s)",
        |this, call| {
            let mut items = items(this, call)?.into_iter();
            let first = items.next().unwrap_or(Value::Number(0.0));
            items.try_fold(first, |sum, item| this.operate(&sum, Binary::Add, &item))
        }),
    Receiver::Sequence.method("slice", &[parameter("from", Number), parameter("to", Number).optional()], Returns::SameItems,
        "The items from one index up to another. Negative ones count from the end.",
        "assert([1, 2, 3, 4].slice(1, 3) == [2, 3])",
        |this, call| {
            let Some(items) = call.receiver().store() else { return Ok(Value::Null) };
            let range = call.slice(items.len())?;
            this.spend(range.len())?;
            range.map(|index| items.slot(index).resolved(this)).collect::<Fallible<_>>().map(Value::sequence)
        }),
    Receiver::Sequence.method("concat", &[parameter("other", Any).sequence()], Returns::Value(Any.sequence()),
        "Its items, and then those of another sequence.",
        "assert([1].concat([2]) == [1, 2])",
        |this, call| {
            let mut items = items(this, call)?;
            let other = call.sequence(0)?;
            check_item_count(items.len() + other.len())?;
            this.spend(other.len())?;
            items.extend(other.values(this)?);
            Ok(Value::sequence(items))
        }),
    Receiver::Sequence.method("join", &[parameter("separator", BaseType::String).optional()], gives(BaseType::String),
        "Its items as one String.",
        "assert([1, 2].join(\" + \") == \"1 + 2\")",
        |this, call| {
            let separator = if call.count() > 0 { call.text(0)? } else { "" };
            let mut text = String::new();
            for (index, item) in items(this, call)?.iter().enumerate() {
                text.push_str(if index == 0 { "" } else { separator });
                item.print_to(&mut text, this)?;
            }
            this.spend(text.len() / 16)?;
            Value::checked_text(text)
        }),
    Receiver::Sequence.method("flatten", &[], Returns::Value(Any.sequence()),
        "Its items, with each sequence among them replaced by its own.",
        "assert([[1, 2], [], 3].flatten() == [1, 2, 3])",
        |this, call| {
            let mut flat = Vec::new();
            for item in items(this, call)? {
                let Value::Sequence(inner) = item else { flat.push(item); continue };
                check_item_count(flat.len() + inner.len())?;
                this.spend(inner.len())?;
                flat.extend(inner.values(this)?);
            }
            Ok(Value::sequence(flat))
        }),
    Receiver::Sequence.method("groupBy", &[parameter("function", Function)], Returns::Value(Record.sequence()),
        "`{ key, items }` for each different thing that a function gives for its items, in the order of their first.",
        "assert([1, 2, 3].groupBy(n -> n % 2) == [{ key: 1, items: [1, 3] }, { key: 0, items: [2] }])",
        |this, call| {
            let keyed = mapped(this, call)?;
            let group = |(key, items)| Value::record([("key", key), ("items", Value::sequence(items))]);
            Ok(Value::sequence(grouped(this, keyed)?.into_iter().map(group).collect()))
        }),
    Receiver::Sequence.method("unique", &[], Returns::SameItems,
        "Its items, without those that equal an earlier one.",
        "assert([2, 1, 2].unique() == [2, 1])",
        |this, call| {
            let keyed = items(this, call)?.into_iter().map(|item| (Value::Null, item)).collect();
            Ok(Value::sequence(grouped(this, keyed)?.into_iter().map(|(key, _)| key).collect()))
        }),
    Receiver::Sequence.method("contains", &[parameter("value", Any)], gives(Boolean),
        "Whether an item equals `value`.",
        "assert([1, 2].contains(2))",
        |this, call| Ok(Value::Boolean(index_of(this, call)?.is_some()))),
    Receiver::Sequence.method("indexOf", &[parameter("value", Any)], gives(Number),
        "The index of the first item that equals `value`, or -1.",
        "assert([5, 6].indexOf(6) == 1)",
        |this, call| {
            Ok(Value::Number(index_of(this, call)?.map_or(-1.0, |index| index as f64)))
        }),
];

fn items(this: &mut Interpreter, call: &Call) -> Fallible<Vec<Value>> {
    let Some(items) = call.receiver().store() else { return Ok(Vec::new()) };
    this.spend(items.len())?;
    items.values(this)
}

/// Each item, with what the call's function gives for it.
fn mapped(this: &mut Interpreter, call: &Call) -> Fallible<Vec<(Value, Value)>> {
    let function = call.value(0);
    let items = items(this, call)?;
    let apply = |(index, item): (usize, Value)| {
        let result =
            this.call_back(function, &[item.clone(), Value::Number(index as f64)], call.span())?;
        Ok((item, result))
    };
    items.into_iter().enumerate().map(apply).collect()
}

/// Each different key, with its items.
fn grouped(
    this: &mut Interpreter,
    keyed: Vec<(Value, Value)>,
) -> Fallible<Vec<(Value, Vec<Value>)>> {
    let mut groups: Vec<(Value, Vec<Value>)> = Vec::new();
    let mut alike: FxHashMap<u64, Vec<usize>> = FxHashMap::default();
    'items: for (item, key) in keyed {
        let candidates = alike.entry(key.digest(0, this)?).or_default();
        this.spend(4 + candidates.len())?;
        for &index in &*candidates {
            if groups[index].0.equals(&key, this)? {
                groups[index].1.push(item);
                continue 'items;
            }
        }
        candidates.push(groups.len());
        groups.push((key, vec![item]));
    }
    Ok(groups)
}

fn filter(this: &mut Interpreter, call: &Call) -> Fallible<Value> {
    let mut kept = Vec::new();
    for (item, verdict) in mapped(this, call)? {
        match verdict {
            Value::Boolean(keep) => kept.extend(keep.then_some(item)),
            other => {
                return Err(call.placed(
                    0,
                    mismatch("what this function gives", BaseType::Boolean.one(), &other),
                ));
            }
        }
    }
    Ok(Value::sequence(kept))
}

/// Items in the order of their keys.
fn sorted(mut keyed: Vec<(Value, Value)>) -> Fallible<Value> {
    for pair in keyed.windows(2) {
        pair[0].1.order(&pair[1].1)?;
    }
    keyed.sort_by(|(_, a), (_, b)| match (a, b) {
        (Value::Number(a), Value::Number(b)) => (a + 0.0).total_cmp(&(b + 0.0)),
        _ => a.order(b).ok().flatten().unwrap_or(Ordering::Equal),
    });
    Ok(Value::sequence(keyed.into_iter().map(|(item, _)| item).collect()))
}

fn index_of(this: &mut Interpreter, call: &Call) -> Fallible<Option<usize>> {
    let Some(items) = call.receiver().store() else { return Ok(None) };
    for index in 0..items.len() {
        this.spend(1)?;
        if items.slot(index).resolved(this)?.equals(call.value(0), this)? {
            return Ok(Some(index));
        }
    }
    Ok(None)
}
