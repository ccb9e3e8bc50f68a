//! Values: slots with their inheritance, arithmetic, functions and aggregates.

use std::cmp::Ordering;

use stagecue_dsl::ir::{Aggregate, Builtin, Expr, Fold, GLOBAL, Name, Operator};

use super::solve::{Bindings, View};
use super::value::{Number, Value, distinct, joined};
use super::{Step, Stop};

impl View<'_> {
    pub fn value(&self, expr: &Expr, bindings: &mut Bindings) -> Step<Value> {
        Ok(match expr {
            Expr::Int(int) => Value::int(*int),
            Expr::Float(float) => Value::Number(Number::Float(*float)),
            Expr::Name(name) => Value::Name(name.clone()),
            Expr::Unknown | Expr::Wildcard => Value::Unknown,
            Expr::Var(variable) => bindings.get(*variable).clone(),
            Expr::Global(name) if self.program.questions.contains_key(name) => return Err(Stop::Unsupported),
            Expr::Global(name) => self.read(&Value::Name(GLOBAL.into()), name)?,
            Expr::Slot(owner, slot) => self.read(&self.value(owner, bindings)?, self.value(slot, bindings)?.name()?)?,
            Expr::List(items) => self.known(items, bindings)?.map_or(Value::Unknown, Value::List),
            Expr::Term(name, arguments) => {
                self.known(arguments, bindings)?.map_or(Value::Unknown, |values| Value::Term(name.clone(), values))
            }
            Expr::Negate(operand) => Value::int(0).apply(Operator::Subtract, &self.value(operand, bindings)?)?,
            Expr::Arithmetic(first, rest) => {
                rest.iter().try_fold(self.value(first, bindings)?, |left, (operator, right)| {
                    left.apply(*operator, &self.value(right, bindings)?)
                })?
            }
            Expr::Builtin(function, arguments) => match self.known(arguments, bindings)? {
                Some(arguments) if *function == Builtin::FrameOf => {
                    let frame = self.board.objects.get(&arguments[0]).and_then(|object| object.frame.clone());
                    frame.map_or(Value::Unknown, Value::Name)
                }
                Some(arguments) => builtin(*function, &arguments)?,
                None => Value::Unknown,
            },
            Expr::Function(name, arguments) => match self.known(arguments, bindings)? {
                Some(arguments) => self.function(name, &arguments)?,
                None => Value::Unknown,
            },
            Expr::If(condition, then, otherwise) => match self.plain().first(condition, bindings)? {
                Some(mut found) => self.value(then, &mut found)?,
                None => self.value(otherwise, bindings)?,
            },
            Expr::Aggregate(aggregate) => self.plain().aggregate(aggregate, bindings)?,
            Expr::Host(..) => return Err(Stop::Unsupported),
        })
    }

    /// None if any is unknown.
    pub fn known(&self, exprs: &[Expr], bindings: &mut Bindings) -> Step<Option<Vec<Value>>> {
        let values = exprs.iter().map(|expr| self.value(expr, bindings)).collect::<Step<Vec<_>>>()?;
        Ok(values.iter().all(Value::is_known).then_some(values))
    }

    pub fn descends(&self, frame: &Name, ancestor: &Name) -> bool {
        frame == ancestor || self.program.frames[frame].parents.iter().any(|parent| self.descends(parent, ancestor))
    }

    pub fn read(&self, owner: &Value, slot: &Name) -> Step<Value> {
        let Some(object) = self.board.objects.get(owner) else { return Ok(Value::Unknown) };
        match (object.slots.get(slot), &object.frame) {
            (Some(own), _) => Ok(own.clone()),
            (None, Some(frame)) => self.inherited(owner, frame, slot),
            (None, None) => self.inherited(owner, owner.name()?, slot),
        }
    }

    fn inherited(&self, heir: &Value, name: &Name, slot: &Name) -> Step<Value> {
        let frame = &self.program.frames[name];
        if let Some(value) = self.board.objects.get(&Value::Name(name.clone())).and_then(|own| own.slots.get(slot)) {
            return Ok(value.clone());
        }
        if let Some(formula) = frame.slots.get(slot).and_then(Option::as_ref).filter(|formula| formula.reads_its) {
            let mut bindings = Bindings::new(&formula.variables);
            bindings.values[0] = heir.clone();
            return self.value(&formula.value, &mut bindings);
        }
        for parent in frame.inherits.get(slot).map_or(&frame.parents[..], Option::as_slice) {
            let value = self.inherited(heir, parent, slot)?;
            if value.is_known() {
                return Ok(value);
            }
        }
        Ok(Value::Unknown)
    }

    fn function(&self, name: &Name, arguments: &[Value]) -> Step<Value> {
        self.spend()?;
        for case in &self.program.functions[&(name.clone(), arguments.len())].cases {
            let bindings = &mut Bindings::new(&case.variables);
            if self.unify_all(&case.head, arguments, bindings)? {
                return self.value(&case.value, bindings);
            }
        }
        Err(Stop::Open("no case of a function fits"))
    }

    fn aggregate(&self, aggregate: &Aggregate, bindings: &mut Bindings) -> Step<Value> {
        let mut members = self.collect(&aggregate.over, bindings, |found| self.value(&aggregate.of, found))?;
        members.retain(Value::is_known);
        let count = Value::int(members.len() as i64);
        let sum = || members.iter().try_fold(Value::int(0), |sum, member| sum.apply(Operator::Add, member));
        match aggregate.fold {
            Fold::Number => Ok(count),
            Fold::Sum => sum(),
            Fold::Average if members.is_empty() => Ok(Value::Unknown),
            Fold::Average => sum()?.apply(Operator::Divide, &count),
            Fold::Minimum => extreme(&members, Ordering::Less),
            Fold::Maximum => extreme(&members, Ordering::Greater),
            Fold::List => Ok(Value::List(members)),
            Fold::Set => Ok(Value::List(distinct(members))),
        }
    }
}

fn extreme(values: &[Value], side: Ordering) -> Step<Value> {
    values.iter().try_fold(Value::Unknown, |best, value| {
        Ok(if !best.is_known() || value.order(&best)? == Some(side) { value.clone() } else { best })
    })
}

fn builtin(function: Builtin, arguments: &[Value]) -> Step<Value> {
    Ok(match (function, arguments) {
        (Builtin::Min, [_, _, ..]) => extreme(arguments, Ordering::Less)?,
        (Builtin::Max, [_, _, ..]) => extreme(arguments, Ordering::Greater)?,
        (Builtin::Abs, [number]) if number.number()? < 0.0 => Value::int(0).apply(Operator::Subtract, number)?,
        (Builtin::Abs, [number]) => number.clone(),
        (Builtin::Length, [Value::List(items)]) => Value::int(items.len() as i64),
        (Builtin::Concat, _) => Value::Name(joined(arguments, "").into()),
        (Builtin::TypeOf, [Value::Number(_)]) => Value::Name("number".into()),
        (Builtin::TypeOf, [Value::Name(_)]) => Value::Name("name".into()),
        _ => return Err(Stop::Unsupported),
    })
}
