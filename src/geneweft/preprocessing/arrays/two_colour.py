"""From two-colour slides to normalised log ratios."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from ...model.expression import Expression
from ...model.scans import CONTROL, NEGATIVE_CONTROL, LogRatios, Slides
from ...runtime.errors import GeneweftError, check_choice, check_share, counted, some_of
from ...runtime.parallel import on_threads
from ...runtime.signatures import as_list
from ...stats.smoothing import lowess
from ..row_statistics import row_medians
from .background import Background, without_background
from .dye_swaps import undo_dye_swaps

Normalisation = Literal["print_tip", "lowess", "median", "none"]
Rescaling = Literal["none", "tips", "slides", "both"]

# A curve through fewer spots follows the genes rather than the dyes.
_FEWEST_SPOTS_A_TIP = 150
_FEWEST_SPOTS_A_CURVE = 10
_NORMEXP_OFFSET = 50
_BACKGROUNDS = {
    "local": "Subtracted each spot's local background",
    "global": "Subtracted the median of the negative controls",
    "normexp": "Corrected the background by normexp",
    "none": "Left the background in",
}
_BIASES = {
    "print_tip": "a lowess curve of M on A for each print tip",
    "lowess": "a lowess curve of M on A for each slide",
    "median": "each slide's median M",
}


def normalise_slides(
    slides: Slides,
    *,
    background: Background = "local",
    negative_controls: Sequence[str] = (),
    offset: float | None = None,
    keep_flagged: bool = False,
    normalise: Normalisation | None = None,
    span: float = 0.3,
    rescale: Rescaling = "none",
    reference: str | None = None,
) -> LogRatios:
    """Turn two-colour slides into log2 ratios, free of background and dye bias.

    M = log2(Cy5 / Cy3) and A = (log2 Cy5 + log2 Cy3) / 2. A spot that is flagged, or not above its
    background, becomes missing and takes no part in any curve. Time is linear in spots x slides.

    Parameters
    ----------
    background
        "local": subtract each spot's own. "global": subtract the median of the negative controls.
        "normexp": the expected signal under a fitted model of noise, which is always positive.
    negative_controls
        The names of the spots that hybridise to nothing, if not the usual ones such as "empty" and "3xSSC".
    offset
        Added to both channels before the log, to damp the ratios of faint spots. By default 50 after
        normexp, whose faintest signals are near 0, and else 0.
    keep_flagged
        Use the spots that the scanner's software flagged as poor.
    normalise
        The dye bias to subtract: a lowess curve of M on A for each "print_tip", one "lowess" curve for the
        slide, its "median", or "none". By default "print_tip" where tips print 150 spots, else "lowess".
    span
        The share of the spots that shapes a lowess curve at each point.
    rescale
        Give the print "tips" of each slide the same MAD, the "slides" the same median absolute M, or "both".
    reference
        The RNA of the targets file that goes below the line. By default the one on every slide.

    References
    ----------
    Yang et al. (2002), Nucleic Acids Research 30:e15. Silver et al. (2009), Biostatistics 10:352.
    """
    if not isinstance(slides, Slides):
        raise GeneweftError(
            "Expected two-colour slides from gw.read_scans. For Affymetrix chips, use gw.mas5."
        )
    normalise = normalise or _fitting_normalisation(slides.tips)
    check_choice("background", background, Background)
    check_choice("normalise", normalise, Normalisation)
    check_choice("rescale", rescale, Rescaling)
    check_share("span", span)
    if offset is None:
        offset = _NORMEXP_OFFSET if background == "normexp" else 0
    controls = _controls(slides, negative_controls)
    red = without_background(slides.red, slides.red_background, background, controls) + offset
    green = without_background(slides.green, slides.green_background, background, controls) + offset
    flagged = slides.flagged & (not keep_flagged)
    usable = (red > 0) & (green > 0) & ~flagged
    if (empty := ~usable.any(axis=0)).any():
        raise GeneweftError(
            f"No spot is usable on {some_of(slides.targets.index[empty])}. Leave such slides out."
        )
    red, green = (np.log2(np.where(usable, channel, np.nan)) for channel in (red, green))
    before, levels = red - green, (red + green) / 2
    groups = slides.tips if normalise == "print_tip" else np.ones_like(slides.tips)
    trend = _bias(before, levels, groups, normalise, span)
    after = _rescaled(before - trend, slides.tips, rescale)

    # Naming the controls overrules the guess from their names, by which a true gene could be lost.
    others = slides.spots[CONTROL].replace(NEGATIVE_CONTROL, "")
    spots = slides.spots.assign(**{CONTROL: np.where(controls, NEGATIVE_CONTROL, others)})
    expression = Expression(
        after,
        spots.index,
        slides.targets.index,
        spots,
        slides.targets,
        scale="log",
        notes=slides.notes,
        sources=slides.sources,
    ).noting(
        f"{_BACKGROUNDS[background]}{f', and added {offset:g}' if offset else ''}. Left empty: "
        f"{counted(int(flagged.sum()), 'flagged spot')}, and {(~usable & ~flagged).sum():,} without a signal."
    )
    if normalise != "none":
        expression = expression.noting(f"Subtracted {_BIASES[normalise]}.")
    if rescale != "none":
        expression = expression.noting(
            f"Gave the {rescale.replace('both', 'tips and slides')} the same spread."
        )
    return LogRatios(undo_dye_swaps(expression, reference), before, after, levels, trend, groups)


def _fitting_normalisation(tips: np.ndarray) -> Normalisation:
    sizes = np.unique(tips, return_counts=True)[1]
    return "print_tip" if len(sizes) > 1 and sizes.min() >= _FEWEST_SPOTS_A_TIP else "lowess"


def _controls(slides: Slides, names: Sequence[str]) -> np.ndarray:
    if not len(names):
        return (slides.spots[CONTROL] == NEGATIVE_CONTROL).to_numpy()
    wanted = [name.lower() for name in as_list(names)]
    labels = np.char.lower(np.column_stack([slides.spots.index, slides.spots]).astype(str))
    if absent := [name for name in wanted if not (labels == name).any()]:
        raise GeneweftError(f"No spot is called {some_of(absent)}. Check the names in negative_controls.")
    return np.logical_or.reduce(np.isin(labels, wanted), axis=1)


def _bias(m: np.ndarray, a: np.ndarray, groups: np.ndarray, method: Normalisation, span: float) -> np.ndarray:
    if method in ("none", "median"):
        return np.zeros_like(m) + (row_medians(m.T) if method == "median" else 0)
    trend = np.full(m.shape, np.nan)
    members = [np.flatnonzero(groups == group) for group in np.unique(groups)]

    def fit(slide: int) -> None:
        for spots in members:
            spots = spots[~np.isnan(m[spots, slide])]
            x, y = a[spots, slide], m[spots, slide]
            if len(np.unique(x)) < _FEWEST_SPOTS_A_CURVE:
                trend[spots, slide] = np.nanmedian(m[:, slide])
                continue
            share = max(span, _FEWEST_SPOTS_A_CURVE / len(x))
            trend[spots, slide] = np.interp(x, *lowess(x, y, share))

    on_threads(fit, range(m.shape[1]), "Normalising slides")
    return trend


def _rescaled(m: np.ndarray, tips: np.ndarray, rescale: Rescaling) -> np.ndarray:
    if rescale in ("tips", "both"):
        numbers, tip_of = np.unique(tips, return_inverse=True)
        blocks = (m[tips == number].T for number in numbers)
        spreads = np.array([row_medians(np.abs(block - row_medians(block)[:, None])) for block in blocks])
        m = m / _relative(spreads)[tip_of]
    return m / _relative(row_medians(np.abs(m.T))) if rescale in ("slides", "both") else m


def _relative(spreads: np.ndarray) -> np.ndarray:
    """Over their geometric mean along the first axis; 1 where there is no spread."""
    known = spreads > 0
    logs = np.log(np.where(known, spreads, 1))
    return np.where(known, np.exp(logs - logs.sum(axis=0) / np.maximum(known.sum(axis=0), 1)), 1)
