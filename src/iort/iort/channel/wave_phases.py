# cython: annotation_typing=False, boundscheck=False, wraparound=False, cdivision=True
# cython: infer_types=True
"""The phases of the plane waves that make up a shadowing field, for the links that need them."""

from iort.core.arrays import Bools, Floats, Floats32, Ints

WAVES = 64


def fill_phases(turns: Floats, world: Ints, places: Floats, wanted: Bools, phases: Floats32) -> int:
    """Writes a row of `phases` [link, wave] for each wanted link, and returns how many it wrote.

    A wave's phase, in turns, is the product of (x, y, 1) with `turns` [world, cell, 3, wave]. Whole
    turns are dropped. `world` is [place], `places` [place, 2 or more] and `wanted` [place, cell].
    """
    rounding = 6755399441055744.0  # 1.5 * 2^52: a sum with it is a whole number
    link = 0
    for place in range(wanted.shape[0]):
        w, x, y = world[place], places[place, 0], places[place, 1]
        for cell in range(wanted.shape[1]):
            if wanted[place, cell]:
                for wave in range(64):  # `WAVES`, but the compiler vectorises only a literal count
                    phase = x * turns[w, cell, 0, wave] + y * turns[w, cell, 1, wave]
                    phase += turns[w, cell, 2, wave]
                    phases[link, wave] = phase - (phase + rounding - rounding)
                link += 1
    return link
