"""Reads the bar's BVH files with bvhio."""

import json
import math
import os
import tempfile
import unittest
from pathlib import Path

import bvhio

SCENES = Path(os.environ["SCENES"])
OURS = json.loads((SCENES / "joints.json").read_text())
MILLIMETRE = 0.001


def worst_error(path, agent):
    root = bvhio.readAsHierarchy(str(path))
    joints = {joint.Name: joint for joint, _, _ in root.layout()}
    errors = []
    for frame, places in OURS["agents"][agent]:
        root.loadPose(frame)
        for name, place in zip(OURS["names"], places, strict=True):
            errors.append(math.dist(place, joints[name].PositionWorld / 100))
    return max(errors)


class Bvh(unittest.TestCase):
    def test_bvhio_puts_every_joint_within_a_millimetre_of_ours_in_every_frame(self):
        worst = max(
            worst_error(SCENES / f"bar.{agent}.bvh", agent) for agent in OURS["agents"]
        )
        print(f"worst: {worst / MILLIMETRE:.3f} mm")
        self.assertLess(worst, MILLIMETRE)

    def test_bvhio_shows_up_channels_in_the_wrong_order(self):
        text = (SCENES / "bar.john.bvh").read_text()
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "wrong.bvh")
            path.write_text(
                text.replace("3 Zrotation Xrotation", "3 Xrotation Zrotation")
            )
            self.assertGreater(worst_error(path, "john"), MILLIMETRE)
