//! `?`, `:show`, `:facts`, `:rules`, `:agenda` and `:limit`.

use stagecue_engine::ir::{self, Name};
use stagecue_engine::{Error, Event, Span, Value};

use super::commands::count;
use super::screen;
use super::workbench::Workbench;
use crate::console::counted;
use crate::diagnostics::Locator;
use crate::failure::{Failure, Result};

/// The agenda of a join can be far larger than the blackboard, so even a pipe gets only so much of it.
const LONGEST_AGENDA: usize = 10_000;

impl Workbench {
    pub fn limit(&mut self, rows: &str) -> Result {
        if !rows.is_empty() {
            self.rows = Some(count(rows)? as usize).filter(|&rows| rows > 0).unwrap_or(usize::MAX);
        }
        screen::remark(match self.rows {
            usize::MAX => "Lists are shown whole.".into(),
            rows => format!("Lists are cut at {}.", counted(rows, "row")),
        });
        Ok(())
    }

    /// Says so if a list of this length was not shown whole.
    pub fn note_cut(&self, length: usize) {
        if length > self.rows {
            screen::remark(format_args!("Those are the first {}; `:limit 0` shows all.", self.rows));
        }
    }

    pub fn query(&mut self, conditions: &str) -> Result {
        let matches = self.session.query_first(self.source(conditions), self.rows.saturating_add(1))?;
        let shown: Vec<_> =
            (0..matches.variables.len()).filter(|&it| !matches.variables[it].starts_with('_')).collect();
        if matches.rows.is_empty() {
            let closest = self.session.closest(self.source(conditions))?;
            let with = if closest.bindings.is_empty() { "" } else { ", with " };
            screen::say(format_args!("No match. Closest{with}{}:", screen::pairs(&closest.bindings)));
            screen::marked(closest);
        } else if shown.is_empty() {
            screen::say("Yes.");
        } else {
            let header: Vec<_> = shown.iter().map(|&column| &*matches.variables[column]).collect();
            let rows = matches.rows.iter().take(self.rows);
            screen::table(&header, rows.map(|row| shown.iter().map(|&column| row[column].to_string()).collect()));
            self.note_cut(matches.rows.len());
        }
        Ok(())
    }

    /// The value of an expression such as `john's drink` or `order#3`.
    pub fn evaluate(&mut self, expression: &str) -> Result<Value> {
        const BINDING: &str = "\nis _Value";
        let matches =
            self.session.query_first(self.source(format!("{expression}{BINDING}")), 1).map_err(|mut error| {
                if let Error::Load(errors) = &mut error {
                    errors
                        .iter_mut()
                        .flat_map(|error| &mut error.labels)
                        .for_each(|it| it.source = self.source(expression));
                }
                error
            })?;
        Ok(matches.rows.into_iter().next().and_then(|mut row| row.pop()).unwrap_or_default())
    }

    pub fn show(&mut self, thing: &str) -> Result {
        let mut is_shown = self.show_definitions(thing);
        if self.ir().frames.contains_key(thing) {
            return self.show_frame(thing);
        }
        let is_word = thing.chars().all(|c| c.is_alphanumeric() || c == '_');
        if self.session.predicates().iter().any(|(name, _)| &**name == thing) && !is_shown {
            is_shown = self.facts(thing).is_ok();
        }
        let value = match self.evaluate(thing) {
            Err(_) if is_shown => return Ok(()),
            value => value?,
        };
        if let Some(frame) = self.session.frame_of(&value) {
            let alias = if value.to_string() == thing { String::new() } else { format!("{thing} is {value}. ") };
            screen::say(format_args!("{alias}{value} is an instance of {frame}"));
            return self.show_slots(&value);
        }
        match &value {
            Value::Name(name) if is_word && &**name == thing && is_shown => {}
            Value::Name(name) if is_word && &**name == thing => return Err(self.nothing_called(thing)),
            Value::Instance { .. } => screen::say(format_args!("There is no {value}, or not any more.")),
            _ => screen::say(format_args!("{thing} is {value}{}", self.inheritance(thing)?)),
        }
        Ok(())
    }

    fn inheritance(&mut self, expression: &str) -> Result<String> {
        let Some((owner, slot)) = expression.rsplit_once("'s ") else { return Ok(String::new()) };
        let Ok(owner) = self.evaluate(owner) else { return Ok(String::new()) };
        let view = self.session.slots(&owner)?.into_iter().find(|view| &*view.name == slot);
        Ok(view.and_then(|view| view.inherited_from).map(|frame| format!(", from {frame}")).unwrap_or_default())
    }

    pub fn nothing_called(&self, name: &str) -> Failure {
        let (ir, facts) = (self.ir(), self.session.predicates());
        let roots = ir.frames.iter().filter(|(_, frame)| frame.parents.is_empty());
        let instances: Vec<_> = roots.flat_map(|(frame, _)| self.session.instances(frame)).collect();
        let signatures = facts.iter().chain(ir.relations.keys()).chain(ir.functions.keys()).map(|(name, _)| name);
        let defined =
            ir.frames.keys().chain(ir.rules.keys()).chain(ir.rulesets.keys()).chain(ir.frames[0].slots.keys());
        let known = defined.chain(signatures).map(|name| &**name).chain(instances.iter().filter_map(Value::as_name));
        Failure::unknown(format_args!("nothing is called `{name}`"), name, known.filter(|known| *known != name))
    }

    /// Prints the source of all that has this name, and says whether there was any.
    fn show_definitions(&self, name: &str) -> bool {
        let ir = self.ir();
        let mut spans: Vec<Span> = Vec::new();
        spans.extend(ir.rules.get(name).map(|rule| rule.span));
        spans.extend(ir.rulesets.get(name).map(|ruleset| ruleset.span));
        spans.extend(ir.questions.get(name).map(|question| question.span));
        let relations = ir.relations.iter().filter(|((own, _), _)| &**own == name);
        spans.extend(relations.flat_map(|(_, relation)| &relation.clauses).map(|clause| clause.body.span));
        let functions = ir.functions.iter().filter(|((own, _), _)| &**own == name);
        spans.extend(functions.flat_map(|(_, function)| &function.cases).map(|case| case.span));
        let triggers = ir.demons.iter().chain(&ir.constraints).map(|it| (&it.name, &it.body));
        let reactions = triggers.chain(ir.launches.iter().map(|it| (&it.name, &it.body)));
        spans.extend(reactions.filter(|(own, _)| &***own == name).map(|(_, body)| body.span));
        for span in &spans {
            let source = &ir.sources[span.file as usize];
            let sentences = stagecue_dsl::Input::sentences(&source.text);
            let sentence = sentences.into_iter().find(|sentence| sentence.contains(&(span.start as usize)));
            screen::remark(format_args!("% {}:{}", source.name, source.line_and_column(span.start).0));
            let text = stagecue_dsl::with_line_feeds(&source.text[sentence.unwrap_or_default()]);
            text.lines().for_each(|line| screen::say(line.replace('\t', "    ")));
        }
        !spans.is_empty()
    }

    fn show_frame(&mut self, name: &str) -> Result {
        let parents = self.ir().frames[name].parents.join(", ");
        if name != ir::GLOBAL {
            let kind = if parents.is_empty() { "a frame".into() } else { format!("a kind of {parents}") };
            screen::say(format_args!(
                "{name} is {kind}, with {}",
                counted(self.session.instances(name).len(), "instance")
            ));
        }
        self.show_slots(&name.into())
    }

    fn show_slots(&mut self, owner: &Value) -> Result {
        let mut views = self.session.slots(owner)?;
        views.sort_by_key(|view| view.inherited_from.is_some());
        let frames = &self.ir().frames;
        let formula = |frame: &str, slot: &Name| frames.get(frame)?.slots.get(slot)?.as_ref().filter(|it| it.reads_its);
        let mut rows: Vec<_> = views
            .iter()
            .map(|view| {
                let origin = view.inherited_from.as_ref().map(|frame| match formula(frame, &view.name) {
                    Some(_) => format!("by the formula of {frame}"),
                    None => format!("from {frame}"),
                });
                vec![format!("  {}", view.name), view.value.to_string(), origin.unwrap_or_default()]
            })
            .collect();
        let frame = self.session.frame_of(owner).or_else(|| owner.as_name().map(Name::from));
        let declared = frame.iter().filter_map(|frame| frames.get(frame)).flat_map(|frame| &frame.slots);
        for (slot, default) in declared.filter(|(slot, _)| views.iter().all(|view| view.name != **slot)) {
            let is_formula = default.as_ref().is_some_and(|it| it.reads_its) && self.session.frame_of(owner).is_none();
            rows.push(vec![format!("  {slot}"), if is_formula { "a formula" } else { "unknown" }.into()]);
        }
        screen::table(&[], rows);
        Ok(())
    }

    pub fn facts(&mut self, name: &str) -> Result {
        if self.ir().frames.contains_key(name) {
            return self.tabulate(name);
        }
        let mut predicates = self.session.predicates();
        predicates.retain(|(own, _)| name.is_empty() || &**own == name);
        if predicates.is_empty() && !name.is_empty() {
            return Err(self.nothing_called(name));
        }
        let is_bookkeeping = self.bookkeeping().filter(|_| name.is_empty());
        let is_shown = |event: Event| !is_bookkeeping.as_ref().is_some_and(|is_it| is_it(&event));
        let (mut lines, most) = (Vec::new(), self.rows.saturating_add(1));
        for (name, arity) in predicates {
            let facts = self.session.first_facts(&name, arity, most - lines.len()).into_iter();
            let facts = facts.map(|it| if it.is_empty() { name.clone().into() } else { Value::Term(name.clone(), it) });
            let shown = facts.filter(|fact| is_shown(Event::Remember { fact: fact.clone(), concluded: false }));
            lines.extend(shown.map(|fact| fact.to_string()));
        }
        for frame in self.ir().frames.keys().filter(|_| name.is_empty()) {
            if lines.len() < most
                && is_shown(Event::Create { instance: Value::Unknown, frame: frame.clone(), slots: Vec::new() })
            {
                let instances = self.session.instances(frame).into_iter();
                let own = instances.filter(|instance| self.session.frame_of(instance).as_ref() == Some(frame));
                lines.extend(own.take(most - lines.len()).map(|it| format!("{it} is an instance of {frame}")));
            }
        }
        lines.iter().take(self.rows).for_each(screen::say);
        lines.is_empty().then(|| screen::remark("There are none."));
        self.note_cut(lines.len());
        Ok(())
    }

    /// A frame's instances, with a column for each slot that one of them has as its own.
    fn tabulate(&mut self, frame: &str) -> Result {
        let instances = self.session.instances(frame);
        let shown = &instances[..instances.len().min(self.rows)];
        let views: Vec<_> = shown.iter().map(|it| self.session.slots(it)).collect::<std::result::Result<_, _>>()?;
        let own = views.iter().flatten().filter(|view| view.inherited_from.is_none()).map(|view| &view.name);
        let slots: indexmap::IndexSet<_> = self.ir().frames[frame].slots.keys().chain(own).map(|it| &**it).collect();
        let rows = shown.iter().zip(&views).map(|(instance, views)| {
            let cell = |slot: &&str| views.iter().find(|view| &*view.name == *slot).map(|view| view.value.to_string());
            std::iter::once(instance.to_string()).chain(slots.iter().map(|it| cell(it).unwrap_or_default())).collect()
        });
        match instances.len() {
            0 => screen::remark("There are none."),
            _ => screen::table(&[frame].into_iter().chain(slots.iter().copied()).collect::<Vec<_>>(), rows),
        }
        self.note_cut(instances.len());
        Ok(())
    }

    pub fn rules(&mut self, ruleset: &str) -> Result {
        let (checked, ir, fired) = (self.session.program().checked(), self.ir(), self.provenance.firings());
        let listed: Vec<usize> = match ruleset {
            "" => (0..ir.rules.len()).filter(|&rule| !checked.is_library(ir.rules[rule].span.file)).collect(),
            name => ir.rulesets[&self.ruleset(name)?].rules.clone(),
        };
        if listed.is_empty() {
            let rulesets: Vec<_> =
                ir.rulesets.iter().filter(|(_, it)| !it.rules.is_empty()).map(|(name, _)| &**name).collect();
            let hint =
                if rulesets.is_empty() { String::new() } else { format!(" Name a ruleset: {}.", rulesets.join(", ")) };
            screen::remark(format_args!(
                "There are no rules{}.{hint}",
                if ruleset.is_empty() { " of your own" } else { " in it" }
            ));
            return Ok(());
        }
        let mut memberships = vec![Vec::new(); ir.rules.len()];
        for (name, ruleset) in &ir.rulesets {
            ruleset.rules.iter().for_each(|&rule| memberships[rule].push(&**name));
        }
        let mut locator = Locator::default();
        let rows = listed.iter().take(self.rows).filter_map(|&index| {
            let (name, rule) = ir.rules.get_index(index)?;
            let source = &ir.sources[rule.span.file as usize];
            let place = format!("{}:{}", source.name, locator.locate(source, rule.span.start).0);
            let fired = fired.get(name).copied().unwrap_or_default();
            Some(vec![name.to_string(), fired.to_string(), memberships[index].join(", "), place])
        });
        screen::table(&["rule", "fired", "rulesets", "place"], rows);
        self.note_cut(listed.len());
        Ok(())
    }

    pub fn agenda(&mut self, ruleset: &str) -> Result {
        let (ruleset, most) = (self.chosen_ruleset(ruleset)?, self.rows.min(LONGEST_AGENDA));
        let agenda = self.session.agenda(ruleset.as_deref(), most + 1)?;
        if agenda.is_empty() {
            screen::remark("No match is waiting.");
            return Ok(());
        }
        let has_scores = agenda.iter().any(|waiting| waiting.score != Value::Int(0));
        let rows = agenda.iter().take(most).map(|waiting| {
            let score = has_scores.then(|| waiting.score.to_string());
            [waiting.rule.to_string()].into_iter().chain(score).chain([screen::pairs(&waiting.bindings)]).collect()
        });
        screen::table(if has_scores { &["rule", "score", "with"] } else { &["rule", "with"] }, rows);
        (agenda.len() > most).then(|| screen::remark(format_args!("Those are the first {most}.")));
        Ok(())
    }
}
