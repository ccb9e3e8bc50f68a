//! The network's top: which rules' patterns a change can concern, found by hashing their constant tests.

use std::sync::Arc;

use indexmap::IndexMap;
use rustc_hash::FxBuildHasher;

use stagecue_dsl::ir::Comparison;

use super::form::{Expr, Generator, ItemKind, Source};
use super::{Rule, Symbols};
use crate::board::{Column, Domain, EXISTENCE, KeyTable, SHARED_BITS, Word, fold_key};

/// The most patterns of one gate that are copied into [`Gates::open`].
const FEW: usize = 16;

/// A stored pattern of a rule.
#[derive(Clone, Debug)]
pub struct Entrance {
    pub rule: u32,
    /// Its place among the rule's stamped generators.
    pub pattern: u32,
    /// The changes that give its element a new stamp.
    pub mask: u64,
    /// No other change shows in the mask, so the stamp need not be looked at.
    pub is_exact: bool,
}

/// The patterns over one domain that compare the same columns with constants.
#[derive(Clone, Debug)]
pub struct Gate {
    pub domain: Domain,
    /// The element itself is compared with a name.
    pub by_name: bool,
    pub columns: Vec<Column>,
    pub mask: u64,
    /// By the key of their constants, the places of their entrances.
    keys: KeyTable<u64>,
    entrances: Vec<Vec<Entrance>>,
}

impl Gate {
    #[inline(always)]
    pub fn entrances(&self, key: u64) -> &[Entrance] {
        self.keys.find_in_place(key, |_| true).map_or(&[], |place| &self.entrances[place as usize])
    }
}

/// All that a change to a frame's instances, or to a table, may concern.
#[derive(Clone, Debug, Default)]
pub struct Gates {
    /// A few patterns that compare nothing with a constant, and so are quicker to list than to share.
    pub open: Vec<Entrance>,
    pub keyed: Vec<Arc<Gate>>,
}

impl Gates {
    fn add(&mut self, gate: &Arc<Gate>) {
        match &gate.entrances[..] {
            [all] if gate.columns.is_empty() && !gate.by_name && all.len() <= FEW => self.open.extend_from_slice(all),
            _ => self.keyed.push(gate.clone()),
        }
    }
}

#[derive(Debug, Default)]
pub struct Dispatch {
    /// The gates that a frame's instances pass, those of its ancestors included.
    pub by_frame: Vec<Gates>,
    pub by_table: Vec<Gates>,
    /// The gates that any object passes, and the changes that they care for.
    pub of_owners: Gates,
    pub owners_mask: u64,
    /// By offset: the rules that name the global.
    pub by_global: Vec<Vec<u32>>,
    /// The slots that any pattern watches.
    pub mask: u64,
}

impl Dispatch {
    pub fn new(symbols: &Symbols, rules: &[Rule]) -> Self {
        let frames = &symbols.schema.frames;
        let mut dispatch = Self {
            by_frame: vec![Gates::default(); frames.len()],
            by_table: vec![Gates::default(); symbols.predicates.len()],
            by_global: vec![Vec::new(); frames[symbols.schema.global as usize].slots.len()],
            ..Self::default()
        };
        let mut gates = IndexMap::<_, Gate, FxBuildHasher>::default();
        for (index, rule) in (0..).zip(rules) {
            rule.globals.iter().for_each(|&offset| dispatch.by_global[usize::from(offset)].push(index));
            for (pattern, generator) in (0..).zip(&rule.stamped) {
                let Source::Stored(domain, watched) = &generator.source else { continue };
                let (name, constants) = constants(rule, generator);
                let columns: Vec<_> = constants.iter().map(|constant| constant.0).collect();
                let gate = gates.entry((*domain, name.is_some(), columns.clone())).or_insert_with(|| Gate {
                    domain: *domain,
                    by_name: name.is_some(),
                    columns,
                    mask: 0,
                    keys: KeyTable::default(),
                    entrances: Vec::new(),
                });
                let key = constants
                    .iter()
                    .map(|constant| constant.1)
                    .chain(name)
                    .fold(0, |key, word| fold_key(key, word.bits() as u64));
                let mask = watched.iter().fold(EXISTENCE, |mask, column| mask | column.bit());
                let is_exact = mask & SHARED_BITS == 0 && *domain != Domain::Owners;
                let entrance = Entrance { rule: index, pattern, mask, is_exact };
                match gate.keys.find_or_insert(key, gate.entrances.len() as u32, |_| true) {
                    Some(place) => gate.entrances[place as usize].push(entrance),
                    None => gate.entrances.push(vec![entrance]),
                }
                gate.mask |= mask;
                dispatch.mask |= mask;
            }
        }
        for gate in gates.into_values().map(Arc::new) {
            match gate.domain {
                Domain::Facts(table) => dispatch.by_table[table as usize].add(&gate),
                Domain::Owners => {
                    dispatch.owners_mask |= gate.mask;
                    dispatch.of_owners.add(&gate);
                }
                Domain::Instances(frame) => {
                    let family = &frames[frame as usize].family;
                    family.iter().for_each(|&frame| dispatch.by_frame[frame as usize].add(&gate));
                }
            }
        }
        dispatch
    }
}

/// The test that each of a pattern's seeds is sure to pass. Only a key of one part is never a stranger's.
pub fn settled(rule: &Rule, generator: &Generator) -> Option<u32> {
    let (None, constants) = constants(rule, generator) else { return None };
    let [(_, constant, test)] = constants[..] else { return None };
    (constant.is_known() && matches!(generator.source, Source::Stored(..))).then_some(test)
}

/// The name that a pattern's element must be, and the constants that its columns must equal, each with its test.
fn constants(rule: &Rule, generator: &Generator) -> (Option<Word>, Vec<(Column, Word, u32)>) {
    let (mut name, mut constants) = (None, Vec::new());
    // A change that fails a test to the right of a question can still lead to the question.
    for (place, item) in (0..).zip(rule.query.items.iter().take_while(|item| !item.observable)) {
        let (ItemKind::Compare(a, Comparison::Equal, b) | ItemKind::Same(a, b, _)) = &item.kind else { continue };
        let ((read, &Expr::Const(constant)) | (&Expr::Const(constant), read)) = (a, b) else { continue };
        match *read {
            _ if !constant.is_plain() => {}
            Expr::Reg(reg) if reg == generator.element => name = Some(constant),
            Expr::Reg(reg) if (generator.columns..generator.columns + generator.width).contains(&reg) => {
                constants.push((Column::argument(reg - generator.columns), constant, place));
            }
            Expr::Field(reg, column) if reg == generator.element => constants.push((column, constant, place)),
            _ => {}
        }
    }
    constants.sort_by_key(|constant| constant.0.slot);
    (name, constants)
}
