"""Assign new samples to the subtypes of another cohort, and say which of those subtypes exist among them."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import softmax

from ...model.alignment import align_genes
from ...model.expression import Data
from ...model.identifiers import id_order
from ...model.partition import Partition
from ...model.study import Study
from ...preprocessing.row_statistics import row_means, row_variances
from ...runtime.blas import serial_blas
from ...runtime.errors import GeneweftError, some_of
from ...runtime.messages import note
from ...runtime.seeds import random_stream
from ..samples.intake import logs_of
from .centroids import Signature
from .model import SubtypeModel
from .profiles import MANY_GENES
from .result import Subtypes

_FEWEST_GENES = 10
_FEWEST_FOR_COHORT = 8
# In the first cohort's standard deviations, over all genes: a cohort's offset, and a sample's distance.
_OTHER_SOURCE, _FOREIGN = 0.5, 2
_N_FLIPS, _LEVEL = 199, 0.01
_FEWEST_MEMBERS = 3


@dataclass(frozen=True, eq=False, repr=False)
class AssignedSubtypes(Partition):
    """New samples, with the numbers and names of the subtypes that they are like; 0 is none of these.

    `details` holds each sample's `confidence`, its `correlation` with the `nearest` subtype, its `reason` for
    a 0, and `level_1`, `level_2`, …

    Attributes
    ----------
    presence
        For each `cluster`: its `name`, `size`, the mean `correlation` of its new members with it and that of
        the original ones (`expected`), `p` against random signs, and the `verdict`: "present", "weak",
        "not found" or "too few samples".
    notes
        How the genes were matched, and the values made comparable.
    """

    heading = "Subtypes of the new samples"

    presence: pd.DataFrame = field(default_factory=pd.DataFrame)
    notes: tuple[str, ...] = ()
    noun: str = field(default="sample", kw_only=True)

    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables() | {"subtype_presence": self.presence}

    def findings(self) -> tuple[str, ...]:
        if len(self.ids) == 1:
            number, row = int(self.labels.iloc[0]), self.details.iloc[0]
            if not number:
                return (f"{self.ids[0]} is of none of the subtypes: it {row['reason']}.", *self.notes)
            sure = f"confidence {row['confidence']:.2f}"
            return (f"{self.ids[0]} is of subtype {number} ({self.names[number]}; {sure}).", *self.notes)
        n_placed, n_subtypes = (self.labels > 0).sum(), len(self.presence)
        how_many = "All" if n_placed == len(self.ids) else f"{n_placed:,} of the"
        placed = f"{how_many} {len(self.ids):,} new samples fit one of the {n_subtypes} subtypes"
        if (self.presence["verdict"] == "present").all():
            return (f"{placed}, and each subtype is present among them.", *self.notes)
        verdicts = [
            f" {'Subtype {} is' if len(numbers) == 1 else 'Subtypes {} are'} {word}.".format(
                some_of(numbers, 8)
            )
            for word in ("present", "weak", "not found")
            if len(numbers := self.presence.loc[self.presence["verdict"] == word, "cluster"])
        ]
        return (f"{placed}.{''.join(verdicts)}", *self.notes)

    def highlights(self) -> Mapping[int, str]:
        present = self.presence[self.presence["verdict"] == "present"]
        return dict.fromkeys(present["cluster"].tolist(), "present in the new cohort")

    def cautions(self) -> Mapping[int, str]:
        doubtful = self.presence[self.presence["verdict"].isin(["weak", "not found"])]
        return dict(
            zip(doubtful["cluster"].tolist(), doubtful["verdict"] + " in the new cohort", strict=True)
        )

    def methods_text(self) -> str:
        return " ".join(self.notes) + (
            " Each new sample was given the subtype with whose mean profile it correlates most, in up to "
            "1,000 genes that tell the subtypes apart. A subtype counts as present if its new members "
            f"correlate with it more than with {_N_FLIPS} copies of random signs (p ≤ {_LEVEL}), and at "
            "least half as well as its original members."
        )

    def __repr__(self) -> str:
        return "\n  ".join([super().__repr__(), *self.findings()])


@serial_blas()
def assign_subtypes(fitted: Subtypes, data: Data | Study, *, seed: int = 0) -> AssignedSubtypes:
    """Give each new sample, even a single one, the subtype that it is most like, or none.

    Genes are matched by identifier, symbol or Entrez id. A cohort of 8 or more whose genes lie at other
    levels than the first one's, as on another platform, is standardised gene by gene; that takes it for a
    like mix of patients. Other samples are taken as they are, so that all may be of one subtype.

    Parameters
    ----------
    fitted
        From `subtypes`, or the `sample_clusters` of `run`.
    seed
        The seed of the test for each subtype's presence.

    Examples
    --------
    >>> import geneweft as gw, numpy as np
    >>> values = np.random.default_rng(0).normal(size=(200, 11))
    >>> values[:50, :6] += 3
    >>> gw.assign_subtypes(gw.subtypes(values[:, :10]), values[:, 10:]).labels.tolist()
    [2]
    """
    if not isinstance(fitted, Subtypes) or (model := fitted.model) is None:
        raise GeneweftError(
            "There are no subtypes to assign samples to: give two or more, as `subtypes` finds them."
        )
    logs = logs_of(data)
    alignment = align_genes(model.genes, logs, fewest=min(_FEWEST_GENES, len(model.genes)))
    order = id_order(logs.samples, logs.values.T)
    profiles, how = _comparable(model, alignment.values(logs.values)[:, order])
    measured = ~np.isnan(profiles).all(axis=0)
    signature = model.level(model.default).signature(measured)
    scaled = signature.scaled(profiles)
    correlations = scaled @ signature.patterns.T
    nearest, best = correlations.argmax(axis=1) + 1, correlations.max(axis=1)
    chance = np.maximum((scaled != 0).sum(axis=1), 1) ** -0.5
    is_foreign = (
        np.sqrt(row_means(np.square(profiles / np.maximum(model.spreads, np.median(model.spreads)))))
        > _FOREIGN
    )
    is_loose = best < np.maximum(
        model.fit[nearest - 1] / 4, np.minimum(2 * chance, model.fit[nearest - 1] / 2)
    )
    labels = np.where(is_foreign | is_loose, 0, nearest)
    # Members' margins are taken for Gaussian, which makes the odds exponential in the margin.
    sharpness = 2 * max(model.lead[0], 0) / (model.lead[1] + 2 * chance**2)
    details = {
        "confidence": np.where(
            labels > 0, softmax(sharpness[:, None] * correlations, axis=1).max(axis=1), np.nan
        ),
        "correlation": best,
        "nearest": nearest,
        "reason": np.select(
            [is_foreign, is_loose],
            [
                "is unlike all samples of the first cohort, as if of another tissue or platform",
                "fits no subtype well",
            ],
            "",
        ),
    } | {
        f"level_{number}": level for number, level in enumerate(_levels(model, profiles, measured, labels), 1)
    }
    back = np.argsort(order)
    assigned = AssignedSubtypes(
        pd.Series(labels[back], logs.samples),
        "assigned subtypes",
        pd.DataFrame(details).iloc[back].set_axis(logs.samples),
        parameters={"n_genes": len(signature.genes), "default_level": model.default + 1, "seed": seed},
        names=fitted.names,
        presence=_presence(
            fitted, model, signature, scaled[~is_foreign], labels[~is_foreign], seed, len(labels)
        ),
        notes=(alignment.summary, how),
    )
    note(assigned.findings()[0])
    return assigned


def _comparable(model: SubtypeModel, values: np.ndarray) -> tuple[np.ndarray, str]:
    """Samples x the model's genes, as deviations from its baseline, and how they came to be so."""
    n_samples, spreads = values.shape[1], np.maximum(model.spreads, np.median(model.spreads))
    has_level = len(values) >= MANY_GENES
    deviations = (values - model.baseline[:, None]).T
    deviations -= has_level * row_means(deviations)[:, None]
    offsets = row_means(deviations.T) / spreads
    # Another mix of the subtypes moves the genes too, but only along their profiles.
    known, patterns = ~np.isnan(offsets), (model.centroids.means / spreads).T
    unexplained = (
        offsets[known] - patterns[known] @ np.linalg.lstsq(patterns[known], offsets[known], rcond=1e-4)[0]
    )
    if np.square(unexplained).mean() - 1 / n_samples <= _OTHER_SOURCE**2:
        return (
            deviations,
            "Their genes lie at the levels of the first cohort, so the samples were taken as they are.",
        )
    if n_samples < _FEWEST_FOR_COHORT:
        return deviations, (
            "The genes lie at other levels than in the first cohort, so the subtypes are less sure: it takes "
            f"{_FEWEST_FOR_COHORT} samples to take out such a difference."
        )
    own = np.sqrt(row_variances(values))
    deviations = (
        (values - row_means(values)[:, None]) * (model.spreads / np.where(own > 0, own, np.nan))[:, None]
    ).T
    return deviations - has_level * row_means(deviations)[:, None], (
        "The genes lie at other levels than in the first cohort, so each was standardised among the new "
        "samples. That takes them for a like mix of patients."
    )


def _levels(
    model: SubtypeModel, profiles: np.ndarray, measured: np.ndarray, labels: np.ndarray
) -> np.ndarray:
    """Coarser levels follow from the default. In finer ones, a sample joins its group's nearest part."""
    first = np.unique(model.lineage[model.default], return_index=True)[1]
    coarser = np.pad(model.lineage[: model.default, first], [(0, 0), (1, 0)])[:, labels]
    return np.vstack(
        [coarser, model.centroids.descend(model.lineage[model.default :], labels, profiles, measured)]
    )


def _presence(
    fitted: Subtypes,
    model: SubtypeModel,
    signature: Signature,
    scaled: np.ndarray,
    labels: np.ndarray,
    seed: int,
    n_samples: int,
) -> pd.DataFrame:
    """Any profile is near to some samples, so each random one gets as many of its nearest as members."""
    numbers, random = range(1, len(model.fit) + 1), random_stream(seed, 6)
    signs, rows = random.choice([-1.0, 1.0], (_N_FLIPS, len(signature.genes))), []
    for number, pattern, expected in zip(numbers, signature.patterns, model.fit, strict=True):
        size, found, p = int((labels == number).sum()), np.nan, np.nan
        if size:
            found = float((scaled[labels == number] @ pattern).mean())
        if size >= _FEWEST_MEMBERS:
            by_chance = np.sort((signs * pattern) @ scaled.T)[:, -size:].mean(axis=1)
            p = (1 + (by_chance >= found).sum()) / (1 + _N_FLIPS)
        if p <= _LEVEL and found >= expected / 3:
            verdict = "present" if found >= expected / 2 else "weak"
        else:
            due = n_samples * fitted.sizes[number] / fitted.sizes.sum()
            verdict = "not found" if due >= 2 * _FEWEST_MEMBERS else "too few samples"
        rows.append((number, fitted.names[number], size, found, expected, p, verdict))
    return pd.DataFrame(rows, columns=["cluster", "name", "size", "correlation", "expected", "p", "verdict"])
