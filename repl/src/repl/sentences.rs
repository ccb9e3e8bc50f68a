//! Sentences typed at the prompt.

use std::rc::Rc;

use stagecue_dsl::{Checked, Input, Snippet};
use stagecue_engine::ir::{self, Expr, GoalKind, Name, Node};
use stagecue_engine::{Diagnostic, Source};

use super::setup::Setup;
use super::timeline::Deed;
use super::workbench::Workbench;
use crate::failure::{Failure, Result};

impl Workbench {
    /// The definitions among them are compiled together, so that they can refer to one another. Then the rest run.
    pub fn sentences(&mut self, text: &str) -> Result {
        if Input::of(text) == Input::Incomplete {
            let source = self.source(text);
            let end = text.len() as u32;
            let place = stagecue_engine::Label { source, range: end..end, text: "expected `.`".into() };
            let mut fault = Failure::usage("this sentence has no full stop, and is passed over").diagnostics().to_vec();
            fault[0].labels.push(place);
            return Err(Failure::Load(fault));
        }
        let sentences = Input::sentences(text).into_iter().map(|range| &text[range]);
        let (mut definitions, mut others): (Vec<_>, Vec<_>) =
            sentences.partition(|it| Input::of(it) == Input::Definitions);
        if !definitions.is_empty()
            && let Err(failure) = self.define(&definitions)
        {
            // As in a file, an instance may be all that declares a slot.
            let alone = definitions.len();
            definitions.extend(others.extract_if(.., |sentence| sentence.starts_with("instance")));
            if definitions.len() == alone {
                return Err(failure);
            }
            self.define(&definitions)?;
        }
        // Each `do` has variables of its own, and facts in a row are one command.
        let is_stated = |sentence: &str| !sentence.starts_with("do ") && !sentence.starts_with("do\n");
        for group in others.chunk_by(|first, second| is_stated(first) && is_stated(second)) {
            let source = self.source(group.join("\n"));
            self.begin(&source.text);
            let (deed, snippet) = read(self.session.program().checked(), source).map_err(Failure::Load)?;
            self.declare_names_of(&snippet.body)?;
            self.perform(deed)?;
        }
        Ok(())
    }

    /// Lets later sentences read the globals, slots and facts that these are the first to write.
    fn declare_names_of(&mut self, body: &ir::Body) -> Result {
        let mut setup = Setup::clone(&self.setup);
        self.note_names(&mut setup, body);
        if (setup.globals.len(), setup.supplied.len()) != (self.setup.globals.len(), self.setup.supplied.len()) {
            self.session.reload(&setup.compile()?)?;
            self.setup = Rc::new(setup);
        }
        Ok(())
    }

    fn note_names(&self, setup: &mut Setup, body: &ir::Body) {
        let (program, facts) = (self.session.program().checked(), self.session.predicates());
        let frames = &program.program.frames;
        let mut slots: indexmap::IndexMap<&Name, Option<Name>> = Default::default();
        let mut named_frame = None;
        for goal in &body.goals {
            Node::Goal(goal).walk(&mut |node| {
                let Node::Goal(goal) = node else { return true };
                match &goal.kind {
                    GoalKind::IsA(_, frame) => named_frame = Some(frame.clone()),
                    GoalKind::Create { frame: Expr::Name(frame), slots: given, .. } => {
                        named_frame = Some(frame.clone());
                        slots.extend(given.iter().map(|(slot, _)| (slot, named_frame.clone())));
                    }
                    GoalKind::Update(place, ..) if let Expr::Name(slot) = &place.slot => match &place.owner {
                        Expr::Name(owner) if &**owner == ir::GLOBAL => {
                            let is_new = !frames[ir::GLOBAL].slots.contains_key(slot) && !setup.globals.contains(slot);
                            setup.globals.extend(is_new.then(|| slot.clone()));
                        }
                        Expr::Name(owner) if frames.contains_key(owner) => _ = slots.insert(slot, Some(owner.clone())),
                        Expr::Name(owner) => _ = slots.insert(slot, self.session.frame_of(&owner.clone().into())),
                        Expr::Term(_, parts) if let Some(Expr::Name(frame)) = parts.first() => {
                            slots.insert(slot, Some(frame.clone()));
                        }
                        _ => _ = slots.insert(slot, named_frame.clone()),
                    },
                    GoalKind::Remember(name, none) if none.is_empty() && !facts.contains(&(name.clone(), 0)) => {
                        setup.supply(name, Vec::new());
                    }
                    _ => {}
                }
                true
            });
        }
        for (slot, frame) in slots {
            if let Some(frame) = frame.filter(|frame| frames.contains_key(frame) && !self.declares_slot(slot)) {
                setup.supply(&frame, vec![slot.clone()]);
            }
        }
    }
}

/// Directives may go without their `do`. `echo(hi) .` looks like a fact, but can only be meant as a call.
fn read(program: &Checked, source: Source) -> std::result::Result<(Deed, Snippet), Vec<Diagnostic>> {
    let is_called = |goal: &ir::Goal| !matches!(goal.kind, GoalKind::Fact(..));
    let reach = |errors: &[Diagnostic]| errors.first().and_then(|error| Some(error.labels.first()?.range.start));
    let is_plain = source.text.starts_with("do ") || source.text.starts_with("instance ");
    match (program.sentences(source.clone()), (!is_plain).then(|| program.directives(source.clone()))) {
        (_, Some(Ok(snippet))) if snippet.body.goals.iter().all(is_called) => Ok((Deed::Directives(source), snippet)),
        (Ok(snippet), _) => Ok((Deed::Sentences(source), snippet)),
        (Err(stated), Some(Err(directed))) if reach(&directed) > reach(&stated) => Err(directed),
        (Err(stated), _) => Err(stated),
    }
}
