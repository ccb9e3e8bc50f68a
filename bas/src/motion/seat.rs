//! Sitting down and standing up.

use super::step::{Effect, Motion, Step};
use super::{Planned, Planner};
use crate::body::legs::SEAT_TO_FEET;
use crate::{FurnitureId, Limb, Limbs, Refusal};

const SIT_FRAMES: u64 = 40;
const STAND_FRAMES: u64 = 36;

impl Planner<'_> {
    pub(super) fn sit(&self, chair: FurnitureId) -> Planned {
        let seat = self.world.chair(chair)?;
        if let Some(own) = self.agent.seat() {
            return if own == chair { Ok(None) } else { Err(Refusal::Seated) };
        }
        let is_in_place = self.agent.spot().at.distance(seat.offset(0.0, SEAT_TO_FEET)) < 0.001;
        if self.agent.chair != Some(chair) || self.agent.stride.is_some() || !is_in_place {
            return Err(Refusal::NotAtChair);
        }
        self.change_seat(chair, false)
    }

    pub(super) fn stand(&self) -> Planned {
        self.agent.seat().map_or(Ok(None), |chair| self.change_seat(chair, true))
    }

    fn change_seat(&self, chair: FurnitureId, is_rising: bool) -> Planned {
        let motion = Motion::Seat { seat: self.world.chair(chair)?, is_rising };
        let frames = if is_rising { STAND_FRAMES } else { SIT_FRAMES };
        let step =
            self.world.step(self.agent, Limbs::LEGS, Limb::Torso | Limb::LeftArm | Limb::RightArm, frames, motion);
        self.world.rehearse(self.agent, &step)?;
        Ok(Some(Step { effect: Effect::Seated(!is_rising), ..step }))
    }
}
