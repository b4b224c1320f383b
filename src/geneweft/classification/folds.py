"""Folds for cross-validation, and the counts by which a classifier is judged."""

import numpy as np
import pandas as pd


def stratified_folds(classes: np.ndarray, shuffled: np.ndarray, n_folds: int) -> np.ndarray:
    """Deal the items of one class after another into the folds, in the order `shuffled`."""
    folds = np.empty(len(classes), dtype=np.int64)
    folds[shuffled[np.argsort(classes[shuffled], kind="stable")]] = np.arange(len(classes)) % n_folds
    return folds


def folds_by_patient(
    classes: np.ndarray, patients: np.ndarray, shuffled: np.ndarray, n_folds: int
) -> np.ndarray:
    """Deal out whole patients, each under its rarest class; one to a fold if a fold would take a class."""
    if len(shuffled) < len(patients):
        # A fold that lacks a class leaves its own classes short in training, and so scores below chance.
        n_folds = min(n_folds, max(pd.Series(patients).groupby(classes).nunique().min(), 3))
    rarity = np.argsort(np.argsort(np.bincount(classes), kind="stable"))
    rarest = classes[pd.Series(rarity[classes]).groupby(patients).idxmin()]
    folds = stratified_folds(rarest, shuffled, n_folds)[patients]
    return folds if pd.Series(folds).groupby(classes).nunique().min() > 1 else patients


def performance(sizes: np.ndarray, true_calls: np.ndarray, false_calls: np.ndarray) -> pd.DataFrame:
    """A row for each class. The precision of a class that is never called is missing."""
    table = pd.DataFrame({"size": sizes, "tp": true_calls, "fp": false_calls, "fn": sizes - true_calls})
    return table.assign(
        precision=table["tp"] / (table["tp"] + table["fp"]), recall=table["tp"] / table["size"]
    )
