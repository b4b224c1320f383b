"""A trained classifier of samples, which can be stored and applied to any later cohort."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtri

from ..model.alignment import align_genes
from ..model.classes import NO_CALL
from ..model.expression import Expression
from ..runtime.errors import counted, some_of, warn
from ..runtime.messages import note
from .cohorts import Scaling, rescaled
from .confidence import UNLIKE, Familiar, confidences, objections
from .signatures import Signature, class_scores

_LEAST_STRENGTH = 0.3
_SPREAD = ndtri((np.arange(9) + 0.5) / 9)  # of a gene's values around its mean, in SDs


@dataclass(frozen=True, eq=False)
class Classifier:
    """A signature for each of the classes `names`, on the `genes`, and what turns their scores into calls."""

    genes: pd.DataFrame
    scaling: Scaling
    names: pd.Index
    signatures: tuple[Signature, ...]
    familiar: Familiar
    slope: float
    min_confidence: float

    def values_of(self, cohort: Expression, centre: bool) -> np.ndarray:
        """A cohort's samples (rows) on the training scale, with NaN for the genes that it lacks."""
        alignment = align_genes(self.genes, cohort, fewest=fewest_shared(len(self.genes), cohort))
        found, usual = alignment.found, None
        if not found.all():
            (warn if found.mean() < 0.5 else note)(alignment.summary)
            # Ranks among some genes are not ranks among all.
            usual = np.sort(
                self.familiar.means[found] + np.outer(_SPREAD, self.familiar.deviations[found]), None
            )
        values = rescaled(alignment.values(cohort.values), self.scaling, usual)
        return values - pd.DataFrame(values).mean().to_numpy() + self.familiar.means if centre else values

    def predict(self, ids: pd.Index, values: np.ndarray, actual: np.ndarray) -> pd.DataFrame:
        """The calls on samples (rows) that took no part in training."""
        reasons = objections(self.familiar, values, self.signatures)
        if (unlike := reasons == UNLIKE).any():
            warn(
                f"No call for {counted(unlike.sum(), 'sample')} {UNLIKE}: {some_of(ids[unlike])}. "
                "If the new cohort is from another platform, or only one was centred, set `centre_cohorts`."
            )
        return self.calls(ids, class_scores(self.signatures, values), actual, reasons)

    def calls(
        self, ids: pd.Index, scores: np.ndarray, actual: np.ndarray, reasons: np.ndarray
    ) -> pd.DataFrame:
        predicted, confidence = (
            self.names.to_numpy(object)[scores.argmax(axis=1)],
            confidences(scores, self.slope),
        )
        reasons = np.where((reasons == "") & (confidence < self.min_confidence), "low confidence", reasons)
        if self.signatures[0].relative:
            reasons[(reasons == "") & (scores.max(axis=1) < _LEAST_STRENGTH)] = "weak vote"
        return pd.DataFrame(
            {
                "id": ids,
                "call": np.where(reasons == "", predicted, NO_CALL),
                "predicted": predicted,
                "score": scores.max(axis=1),
                "confidence": confidence,
                "reason": reasons,
                "actual": actual,
            }
        )

    def weights(self) -> pd.DataFrame:
        tables = [
            pd.DataFrame({"name": name, "id": self.genes.index[signature.genes], "weight": signature.weights})
            for name, signature in zip(self.names, self.signatures, strict=True)
        ]
        return pd.concat(tables).sort_values(["name", "weight"], ascending=[True, False], ignore_index=True)


def fewest_shared(n_genes: int, cohort: Expression) -> int:
    """Under a twentieth of the shorter list of genes may well match by chance."""
    return max(1, min(n_genes, len(cohort.genes)) // 20)
