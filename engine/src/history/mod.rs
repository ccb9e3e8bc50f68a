use crate::board::*;
use crate::compile::Code;
#[derive(Clone, Default)]
pub struct Journal;
pub struct Image;
impl Journal {
    pub fn note_object(&mut self, _: u32) {}
    pub fn note_fact(&mut self, _: &Board, _: FactId) {}
    pub fn note_support(&mut self, _: u32, _: &[Word]) {}
    pub fn doubt(&mut self, _: u32) {}
    pub fn mark(&self, _: &mut Marker) {}
    pub fn is_on(&self) -> bool {
        false
    }
    pub fn has_fired_any(&self) -> bool {
        false
    }
}
impl crate::Session {
    pub(crate) fn blackboard_image(&self) -> Image {
        Image
    }
    pub(crate) fn restart(&mut self, _: &Code) -> crate::error::Fallible<()> {
        Err(crate::error::Fault::new("`restart` is not built yet"))
    }
    pub(crate) fn enter_fired(&mut self, _: &Code, _: u32) {}
    pub(crate) fn is_in_ledger(&mut self, _: &Code, _: u32) -> bool {
        false
    }
}
