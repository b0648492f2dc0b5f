"""How many clusters or eras to take, from what each further one gains."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from termtide.arrays import Floats
from termtide.lifecycles.tuning import DISSOLVED, FIRM, NOISE_GAIN, SHARP

Structure = Literal["groups", "continuum", "none"]

NEGLIGIBLE = 0.002
"""As a fraction of all gains together."""


class Advice(NamedTuple):
    structure: Structure
    candidates: tuple[int, ...]
    """Best first."""
    reason: str


def advise(gains: Floats, noise: float, minor: float, parts: str, ks: Sequence[int]) -> Advice:
    """Which of the ascending `ks` to take, given the gain of a second part, a third and so on.

    A number is enough when no later part gains more than `noise` could, or than the fraction
    `minor` of all gains. Among those, a sharp fall marks the real number: a fall to noise, or else
    the sharpest. Without one, the least will do.
    """
    gains, places = np.maximum(gains, 0), np.array(ks) - 2
    total = max(gains.sum(), 1e-9)
    own, later = gains[places], np.array([gains[place + 1 :].max(initial=0) for place in places])
    falls = own / np.maximum(later, max(noise / 2, NEGLIGIBLE * total, 1e-9))
    is_enough = later <= max(noise, minor * total)
    # Near the end of the range, a fall may be no more than one or two unlucky fits.
    is_sure = (places + 3 < len(gains)) | ((later <= noise) & (own > minor * total))
    is_sharp = is_enough & (falls >= SHARP) & is_sure
    is_last = is_sharp & (later <= noise) & (own >= 3 * noise)
    structure: Structure = "continuum"
    if is_sharp.any():
        structure, best = "groups", int(np.argmax(is_last if is_last.any() else falls * is_sharp))
        reason = (
            f"The data can tell {ks[best]} {parts} apart. The last of them brings "
            f"{own[best] / total:.1%} of the gain in fit, and no further one more than "
            f"{later[best] / total:.1%}."
        )
    else:
        best = int(np.argmax(is_enough)) if is_enough.any() else len(ks) - 1
        reason = (
            f"Change is gradual, so the {parts} are a convenient cut and no number is the true "
            f"one. The recommended {ks[best]} bring {gains[: ks[best] - 1].sum() / total:.0%} of "
            f"the gain in fit, and no further one more than {later[best] / total:.1%}."
        )
    others = [i for i in np.argsort(-falls, kind="stable") if i != best and own[i] > noise]
    others.sort(key=lambda i: ks[i] <= 3)
    return Advice(structure, tuple(ks[i] for i in [best, *others[:3]]), reason)


def keep_stable(advice: Advice, stabilities: dict[int, Floats], gains: Floats) -> Advice:
    """The advice, moved to the nearest number of clusters that survives resampling.

    It survives if no cluster dissolves and at least half are firm. Failing that, the least unstable
    is taken in which none dissolves, and failing that, one cluster.
    """
    first = advice.candidates[0]
    useful = [k for k in stabilities if k <= first or gains[k - 2] > NOISE_GAIN]
    useful.sort(key=lambda k: (abs(k - first), -k))
    whole = [k for k in useful if not (stabilities[k] < DISSOLVED).any()]
    firm = [k for k in whole if (stabilities[k] < FIRM).mean() <= 0.5]
    best = firm[0] if firm else max(whole, key=lambda k: stabilities[k].min(), default=1)
    candidates = tuple(dict.fromkeys([best, *whole[:1], *firm, *whole, first]))[:4]
    if not whole:
        reason = (
            "The terms change, but every division of them has a cluster that dissolves when they "
            "are resampled. So all are left in one."
        )
    elif not firm:
        reason = (
            "No number of clusters is firm when the terms are resampled, so read them as a rough "
            f"sorting. The cut into {best} is the least unstable."
        )
    elif best != first:
        reason = (
            "Change is gradual, so the clusters are a convenient cut and no number is the true "
            f"one. The fit alone would suggest {first}, but those do not survive when the terms "
            f"are resampled, and {best} do."
        )
    else:
        return advice._replace(candidates=candidates)
    return Advice("continuum", candidates, reason)
