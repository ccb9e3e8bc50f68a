//! The values that do not fit in a word: names, run-time instances' identities, lists, terms and large integers.

use std::cmp::Ordering;
use std::sync::{Arc, OnceLock};

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};
use slab::Slab;
use stagecue_dsl::ir::Name;

use super::{Number, Word, few, fold_key, mix};
use crate::error::{Fallible, Fault};
use crate::{Value, limits};

/// The names that a program spells. They are the first objects of each of its sessions, and are never freed.
pub type Names = IndexSet<Name, FxBuildHasher>;

/// What an object made at run time prints as.
#[derive(Clone, Debug)]
pub enum Label {
    /// Boxed, since instances far outnumber texts.
    Text(Box<Name>),
    /// The object that names its frame, and its number there.
    Serial(u32, u64),
}

/// Most terms are short. Kept in place, they cost no allocation, and no second cache miss.
type Items = smallvec::SmallVec<[Word; 3]>;

#[derive(Clone, Debug)]
pub struct Compound {
    /// A name, or for a list [`Word::NOTHING`].
    pub functor: Word,
    pub items: Items,
    key: u64,
    size: u32,
    depth: u32,
}

/// Everything here lives until a collection finds no word that refers to it.
#[derive(Clone, Debug)]
pub struct Heap {
    names: Arc<Names>,
    labels: Slab<Label>,
    texts: FxHashMap<Name, u32>,
    /// Kept only once the host has named a run-time instance, since rules never do.
    serials: OnceLock<FxHashMap<(u32, u64), u32>>,
    compounds: Slab<Compound>,
    large: Slab<i64>,
    /// Roughly the words that may have become garbage since the last collection.
    pub debt: usize,
}

impl Heap {
    pub fn new(names: Arc<Names>) -> Self {
        let (labels, compounds, large) = Default::default();
        Self { names, labels, texts: FxHashMap::default(), serials: OnceLock::new(), compounds, large, debt: 0 }
    }

    pub fn find_name(&self, text: &str) -> Option<Word> {
        let index = self.names.get_index_of(text).map(|index| index as u32);
        index.or_else(|| self.texts.get(text).copied()).map(Word::object)
    }

    /// The object that a value is, if there is one.
    pub fn find_object(&self, value: &Value) -> Option<u32> {
        match value {
            Value::Name(text) => self.find_name(text)?.as_object(),
            Value::Instance { frame, serial } => {
                self.serials().get(&(self.find_name(frame)?.object_index(), *serial)).copied()
            }
            _ => None,
        }
    }

    /// Call before numbers can be given out a second time, so that each names its newest instance.
    pub fn index_serials(&self) {
        self.serials();
    }

    fn serials(&self) -> &FxHashMap<(u32, u64), u32> {
        self.serials.get_or_init(|| {
            let serial = |(index, label): (usize, &Label)| match *label {
                Label::Serial(frame_name, serial) => Some(((frame_name, serial), (self.names.len() + index) as u32)),
                Label::Text(_) => None,
            };
            self.labels.iter().filter_map(serial).collect()
        })
    }

    pub fn name(&mut self, text: &str) -> Fallible<Word> {
        if let Some(known) = self.find_name(text) {
            return Ok(known);
        }
        check_text(text.len())?;
        let text = Name::from(text);
        let object = self.label(Label::Text(text.clone().into()));
        self.debt += 8 + text.len() / 8;
        self.texts.insert(text, object);
        Ok(Word::object(object))
    }

    /// A new identity.
    #[inline(always)]
    pub fn serial(&mut self, frame_name: u32, serial: u64) -> u32 {
        let object = self.label(Label::Serial(frame_name, serial));
        if let Some(serials) = self.serials.get_mut() {
            serials.insert((frame_name, serial), object);
        }
        object
    }

    #[inline]
    fn label(&mut self, label: Label) -> u32 {
        (self.names.len() + self.labels.insert(label)) as u32
    }

    fn label_of(&self, object: u32) -> Option<&Label> {
        self.labels.get((object as usize).checked_sub(self.names.len())?)
    }

    /// The text of an object that is a name.
    pub fn text_of(&self, object: u32) -> Option<&Name> {
        match self.label_of(object) {
            Some(Label::Text(text)) => Some(text),
            Some(Label::Serial(..)) => None,
            None => self.names.get_index(object as usize),
        }
    }

    pub fn text(&self, word: Word) -> Option<&Name> {
        self.text_of(word.as_object()?)
    }

    /// The text of a slot's, a frame's or a term's name.
    pub fn spelling(&self, name: u32) -> Name {
        self.text_of(name).cloned().unwrap_or_default()
    }

    #[inline(always)]
    pub fn int(&mut self, int: i64) -> Word {
        Word::try_small(int).unwrap_or_else(|| self.large_int(int))
    }

    #[cold]
    fn large_int(&mut self, int: i64) -> Word {
        self.debt += 2;
        Word::large(self.large.insert(int))
    }

    pub fn word(&mut self, number: Number) -> Word {
        match number {
            Number::Int(int) => self.int(int),
            Number::Float(float) => Word::float(float),
        }
    }

    #[inline]
    pub fn number(&self, word: Word) -> Option<Number> {
        if word.is_small() {
            return Some(Number::Int(word.bits()));
        }
        word.as_float().map(Number::Float).or_else(|| Some(Number::Int(self.large[word.as_large()?])))
    }

    pub fn list(&mut self, items: impl AsRef<[Word]>) -> Fallible<Word> {
        self.compound(Word::NOTHING, items)
    }

    /// A term or a list. Without items it is its functor: a name, or `nothing`.
    pub fn compound(&mut self, functor: Word, items: impl AsRef<[Word]>) -> Fallible<Word> {
        let items = items.as_ref();
        if items.is_empty() {
            return Ok(functor);
        }
        let inner = items.iter().filter_map(|&item| self.as_compound(item));
        let (size, depth) = inner.fold((items.len(), 1), |(size, depth), inner| {
            (size + inner.size as usize, u32::max(depth, inner.depth + 1))
        });
        check_size(size)?;
        check_depth(depth)?;
        self.debt += 8 + items.len();
        let key = items.iter().fold(functor.bits() as u64, |key, &item| mix(key.rotate_left(1), self.key(item)));
        Ok(Word::compound(self.compounds.insert(Compound {
            functor,
            items: few(items),
            key,
            size: size as u32,
            depth,
        })))
    }

    #[inline]
    pub fn as_compound(&self, word: Word) -> Option<&Compound> {
        word.as_compound().map(|index| &self.compounds[index])
    }

    /// A value's item, counted from 1, which is unknown unless it is a list or a term with so many. 0 is the whole.
    #[inline(never)]
    pub fn item(&self, word: Word, part: u8) -> Word {
        let Some(place) = usize::from(part).checked_sub(1) else { return word };
        self.as_compound(word).and_then(|compound| compound.items.get(place).copied()).unwrap_or(Word::UNKNOWN)
    }

    #[inline]
    pub fn as_list(&self, word: Word) -> Option<&[Word]> {
        match self.as_compound(word) {
            Some(compound) => (compound.functor == Word::NOTHING).then_some(&compound.items[..]),
            None => (word == Word::NOTHING).then_some(&[]),
        }
    }

    /// The same for equal values.
    #[inline(always)]
    pub fn key(&self, word: Word) -> u64 {
        if word.is_plain() { word.bits() as u64 } else { self.key_of_boxed(word) }
    }

    #[cold]
    #[inline(never)]
    fn key_of_boxed(&self, word: Word) -> u64 {
        let number = self.number(word);
        if let Some(small) = number.and_then(Number::whole).and_then(Word::try_small) {
            return small.bits() as u64;
        }
        // No plain word begins with the bits 01.
        self.as_compound(word).map_or_else(|| mix(0, number.map_or(0, Number::key)), |compound| compound.key) >> 2
            | 1 << 62
    }

    #[inline(always)]
    pub fn key_of_all(&self, seed: u64, words: &[Word]) -> u64 {
        let mut key = (!seed).wrapping_mul(0xd6e8_feb8_6659_fd93);
        for &word in words {
            key = fold_key(key, self.key(word));
        }
        key
    }

    /// Equality of values, in which unknown equals itself.
    #[inline(always)]
    pub fn equal(&self, a: Word, b: Word) -> bool {
        a == b || !Word::are_plain(a, b) && self.alike(a, b, false)
    }

    /// Equality that tells `1` from `1.0`.
    #[inline]
    pub fn identical(&self, a: Word, b: Word) -> bool {
        a == b || !(a.is_plain() || b.is_plain()) && self.alike(a, b, true)
    }

    #[inline(always)]
    pub fn all_equal(&self, a: &[Word], b: &[Word]) -> bool {
        for (&a, &b) in a.iter().zip(b) {
            if !self.equal(a, b) {
                return false;
            }
        }
        true
    }

    #[cold]
    #[inline(never)]
    fn alike(&self, a: Word, b: Word, exactly: bool) -> bool {
        if let (Some(a), Some(b)) = (self.as_compound(a), self.as_compound(b)) {
            let same = |(&a, &b)| if exactly { self.identical(a, b) } else { self.equal(a, b) };
            let shape = |of: &Compound| (of.key, of.functor, of.items.len());
            return shape(a) == shape(b) && a.items.iter().zip(&b.items).all(same);
        }
        let kinds_agree = !exactly || a.as_float().is_none() && b.as_float().is_none();
        kinds_agree && self.number(a).zip(self.number(b)).is_some_and(|(a, b)| a.compare(b).is_eq())
    }

    /// A name's text or an instance's frame and number, which order them.
    pub fn title(&self, object: u32) -> (&str, u64) {
        let (name, serial) = match self.label_of(object) {
            Some(&Label::Serial(frame_name, serial)) => (frame_name, serial),
            _ => (object, 0),
        };
        (self.text_of(name).map_or("", |text| text), serial)
    }

    /// The order of two numbers or of two names.
    pub fn order(&self, a: Word, b: Word) -> Fallible<Ordering> {
        if let (Some(a), Some(b)) = (self.number(a), self.number(b)) {
            return Ok(a.compare(b));
        }
        match (a.as_object(), b.as_object()) {
            (Some(a), Some(b)) => Ok(self.title(a).cmp(&self.title(b))),
            _ => Err(Fault::new(format!("cannot order {} against {}", self.describe(a), self.describe(b)))),
        }
    }

    /// An order of all values: by kind, and lists and terms item by item.
    pub fn total_order(&self, a: Word, b: Word) -> Ordering {
        let kinds = self.kind(a).cmp(&self.kind(b));
        kinds.then_with(|| match (self.as_compound(a), self.as_compound(b)) {
            (Some(a), Some(b)) => {
                let mut items = a.items.iter().zip(&b.items).map(|(&a, &b)| self.total_order(a, b));
                let by_items = || items.find(|order| order.is_ne()).unwrap_or(a.items.len().cmp(&b.items.len()));
                self.total_order(a.functor, b.functor).then_with(by_items)
            }
            (None, None) if a != b => self.order(a, b).unwrap_or(Ordering::Equal),
            (a, b) => a.is_some().cmp(&b.is_some()),
        })
    }

    pub fn kind(&self, word: Word) -> Kind {
        match word.as_object() {
            Some(object) if self.text_of(object).is_some() => Kind::Name,
            Some(_) => Kind::Instance,
            None if self.as_list(word).is_some() => Kind::List,
            None if word.as_compound().is_some() => Kind::Term,
            None if self.number(word).is_some() => Kind::Number,
            None => Kind::Unknown,
        }
    }

    /// A value with its kind, for an error.
    pub fn describe(&self, word: Word) -> String {
        match self.kind(word) {
            Kind::Unknown => "an unknown value".into(),
            kind => format!("the {} `{}`", kind.name(), self.excerpt(word)),
        }
    }

    /// A value as it prints, cut short enough for an error.
    pub fn excerpt(&self, word: Word) -> String {
        let mut text = self.export(word).to_string();
        if let Some((cut, _)) = text.char_indices().nth(80) {
            text.replace_range(cut.., "…");
        }
        text
    }

    pub fn export(&self, word: Word) -> Value {
        if let Some(object) = word.as_object() {
            return match self.label_of(object) {
                Some(&Label::Serial(frame_name, serial)) => {
                    Value::Instance { frame: self.spelling(frame_name), serial }
                }
                _ => Value::Name(self.spelling(object)),
            };
        }
        match (self.number(word), self.as_list(word), self.as_compound(word)) {
            (Some(Number::Int(int)), ..) => Value::Int(int),
            (Some(Number::Float(float)), ..) => Value::Float(float),
            (_, Some(items), _) => Value::List(self.export_all(items)),
            (.., Some(term)) => Value::Term(self.spelling(term.functor.object_index()), self.export_all(&term.items)),
            _ => Value::Unknown,
        }
    }

    pub fn export_all(&self, words: &[Word]) -> Vec<Value> {
        words.iter().map(|&word| self.export(word)).collect()
    }

    #[inline]
    pub fn import(&mut self, value: &Value) -> Fallible<Word> {
        match value {
            Value::Int(int) => Ok(self.int(*int)),
            _ => self.import_at(value, 0),
        }
    }

    fn import_at(&mut self, value: &Value, depth: u32) -> Fallible<Word> {
        check_depth(depth)?;
        let (functor, items) = match value {
            Value::Unknown if depth > 0 => return Err(Fault::new("a list or a term cannot hold an unknown value")),
            Value::Unknown => return Ok(Word::UNKNOWN),
            Value::Int(int) => return Ok(self.int(*int)),
            Value::Float(float) if float.is_finite() => return Ok(Word::float(*float)),
            Value::Float(float) => return Err(Fault::new(format!("a number must be finite, and {float} is not"))),
            Value::Name(text) => return self.name(text),
            Value::Instance { frame, serial } => return self.import_serial(frame, *serial),
            Value::List(items) => (Word::NOTHING, items),
            Value::Term(name, arguments) => (self.name(name)?, arguments),
        };
        let items = items.iter().map(|item| self.import_at(item, depth + 1)).collect::<Fallible<super::Words>>()?;
        self.compound(functor, items)
    }

    fn import_serial(&mut self, frame: &str, serial: u64) -> Fallible<Word> {
        let frame_name = self.name(frame)?.object_index();
        let known = self.serials().get(&(frame_name, serial)).copied();
        self.debt += 4 * usize::from(known.is_none());
        Ok(Word::object(known.unwrap_or_else(|| self.serial(frame_name, serial))))
    }

    pub fn marker(&self) -> Marker<'_> {
        let marks = Marks {
            labels: vec![false; self.labels.capacity()],
            compounds: vec![false; self.compounds.capacity()],
            large: vec![false; self.large.capacity()],
            visited: self.labels.capacity() + self.compounds.capacity() + self.large.capacity(),
        };
        Marker { heap: self, marks }
    }

    /// Frees what is not marked, and reports each object that goes.
    pub fn sweep(&mut self, marks: &Marks, mut freed: impl FnMut(u32)) {
        self.compounds.retain(|index, _| marks.compounds[index]);
        self.large.retain(|index, _| marks.large[index]);
        self.labels.retain(|index, label| {
            if !marks.labels[index] {
                let object = (self.names.len() + index) as u32;
                match (label, self.serials.get_mut()) {
                    (Label::Text(text), _) => drop(self.texts.remove(&**text)),
                    // After a restart, a newer instance may have taken the number.
                    (&mut Label::Serial(frame, serial), Some(serials))
                        if serials.get(&(frame, serial)) == Some(&object) =>
                    {
                        serials.remove(&(frame, serial));
                    }
                    (Label::Serial(..), _) => {}
                }
                freed(object);
            }
            marks.labels[index]
        });
        self.debt = 0;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Number,
    Name,
    Instance,
    List,
    Term,
    Unknown,
}

impl Kind {
    pub fn name(self) -> &'static str {
        ["number", "name", "instance", "list", "term", "unknown"][self as usize]
    }
}

pub struct Marks {
    labels: Vec<bool>,
    compounds: Vec<bool>,
    large: Vec<bool>,
    /// The work that the collection took, which paces the next.
    pub visited: usize,
}

pub struct Marker<'h> {
    heap: &'h Heap,
    pub marks: Marks,
}

impl Marker<'_> {
    /// Keeps these values. Words that are stale, or no values at all, do no harm.
    #[inline]
    pub fn keep(&mut self, words: &[Word]) {
        self.marks.visited += words.len();
        let first_label = self.heap.names.len() as u32;
        for &word in words {
            if word.as_object().map_or(!word.is_plain(), |object| object >= first_label) {
                self.follow(word);
            }
        }
    }

    fn follow(&mut self, word: Word) {
        let first_time = |marks: &mut [bool], index| {
            marks.get_mut(index).is_some_and(|mark: &mut bool| !std::mem::replace(mark, true))
        };
        if let Some(object) = word.as_object() {
            if first_time(&mut self.marks.labels, object as usize - self.heap.names.len())
                && let Some(&Label::Serial(frame_name, _)) = self.heap.label_of(object)
            {
                self.keep(&[Word::object(frame_name)]);
            }
        } else if let Some(index) = word.as_large() {
            first_time(&mut self.marks.large, index);
        } else if let Some(index) = word.as_compound()
            && first_time(&mut self.marks.compounds, index)
            && let Some(compound) = self.heap.compounds.get(index)
        {
            self.keep(&[compound.functor]);
            self.keep(&compound.items);
        }
    }
}

pub fn check_text(length: usize) -> Fallible<()> {
    within(length <= limits::TEXT_LENGTH, || format!("a text may be at most {} bytes long", limits::TEXT_LENGTH))
}

pub fn check_size(size: usize) -> Fallible<()> {
    within(size <= limits::VALUE_SIZE, || format!("a list or a term may hold at most {} items", limits::VALUE_SIZE))
}

fn check_depth(depth: u32) -> Fallible<()> {
    within(depth <= limits::VALUE_DEPTH, || format!("lists and terms may nest at most {} deep", limits::VALUE_DEPTH))
}

fn within(limit_holds: bool, limit: impl FnOnce() -> String) -> Fallible<()> {
    if limit_holds { Ok(()) } else { Err(Fault::new(format!("limit reached: {}", limit()))) }
}
