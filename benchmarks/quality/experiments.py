"""Patterns of response: planted in simulated counts, absent from noise, and held by a further replicate."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_rand_score

import geneweft as gw

from ..job import DATA


class Setting(NamedTuple):
    """`sizes` are the replicates of each group, repeated as needed. `times` > 1 makes time courses."""

    conditions: int
    sizes: tuple[int, ...]
    patterns: int
    times: int = 1
    nuisance: str = ""  # "block", "batch", "nested" (blocks within conditions) or "outlier"
    least_change: float = 1.0  # in log2, from the lowest group to the highest; the most is three times that
    changed: float = 0.15


SETTINGS = {
    "2 x 2": Setting(2, (2,), 2),
    "2 x 3": Setting(2, (3,), 2),
    "2 x 6": Setting(2, (6,), 2),
    "2 x 4, pairs": Setting(2, (4,), 2, nuisance="block"),
    "2, unequal, batches": Setting(2, (3, 6), 2, nuisance="batch"),
    "3 x 3": Setting(3, (3,), 4),
    "3 x 4, one noisy sample": Setting(3, (4,), 3, nuisance="outlier"),
    "4 x 2": Setting(4, (2,), 4),
    "4 x 4, batches": Setting(4, (4,), 6, nuisance="batch"),
    "5, unequal, one unreplicated": Setting(5, (4, 2, 1, 3, 3), 5),
    "6 x 3, blocks": Setting(6, (3,), 8, nuisance="block"),
    "8 times x 2": Setting(1, (2,), 5, times=8),
    "2 x 6 times x 3": Setting(2, (3,), 8, times=6),
    "2 x 3 times x 4, nested blocks": Setting(2, (4,), 5, times=3, nuisance="nested"),
    "3 x 3, weak": Setting(3, (3,), 3, least_change=0.5),
    "6 x 3, weak": Setting(6, (3,), 6, least_change=0.5),
    "2 x 6 times x 2, weak": Setting(2, (2,), 10, times=6, least_change=0.5),
    "12, unequal": Setting(12, (2, 5, 3), 10),
    "24 x 2": Setting(24, (2,), 12),
    "4 x 6 times x 3, batches": Setting(4, (3,), 3, times=6, nuisance="batch"),
    "2 x 6, a quarter go one way": Setting(2, (6,), 1, changed=0.25),
    "6 x 6, 40% change": Setting(6, (6,), 3, changed=0.4),
}
_N_GENES = 4000


def simulate(setting, seed):
    """Negative binomial counts with their sheet, the roles of its columns, and each gene's pattern or 0."""
    random = np.random.default_rng(seed)
    sizes = np.resize(setting.sizes, setting.conditions * setting.times)
    group = np.repeat(np.arange(len(sizes)), sizes)
    replicate = np.concatenate([np.arange(size) for size in sizes])
    condition, time = np.divmod(group, setting.times)
    sheet, roles = pd.DataFrame(index=[f"s{i:03}" for i in range(len(group))]), {}
    if setting.conditions > 1:
        sheet["drug"], roles["condition"] = [f"drug_{chr(97 + code)}" for code in condition], ["drug"]
    if setting.times > 1:
        sheet["hours"], roles["time"] = 2 * time, "hours"

    shares = random.dirichlet(np.full(setting.patterns, 3.0))
    planted = random.choice(
        setting.patterns + 1, _N_GENES, p=[1 - setting.changed, *setting.changed * shares]
    )
    shapes = np.vstack([np.zeros(len(sizes)), _shapes(setting, random)])
    logs = shapes[planted][:, group] * random.uniform(1, 3, (_N_GENES, 1)) * setting.least_change
    if setting.nuisance in ("block", "batch", "nested"):
        role = "batch" if setting.nuisance == "batch" else "block"
        codes = {"block": replicate, "batch": replicate % 2, "nested": replicate + sizes.max() * condition}
        codes = codes[setting.nuisance]
        sheet[role], roles[role] = [f"{role}_{code}" for code in codes], [role]
        logs += random.normal(0, 0.2 if setting.nuisance == "nested" else 0.5, (_N_GENES, codes.max() + 1))[
            :, codes
        ]
    if setting.nuisance == "outlier":
        logs[:, 0] += random.normal(0, 0.7, _N_GENES)
    means = random.lognormal(5.5, 1.5, (_N_GENES, 1)) * random.uniform(0.6, 1.6, len(group)) * 2**logs
    dispersions = 0.02 * 20 / random.chisquare(20, (_N_GENES, 1))
    counts = random.poisson(means * random.gamma(1 / dispersions, dispersions, means.shape))
    genes = pd.Index([f"g{i:04}" for i in range(_N_GENES)])
    return gw.Expression(counts, genes, sheet.index, sample_info=sheet), roles, pd.Series(planted, genes)


def _shapes(setting, random):
    """Courses with a range of 1, of which no two correlate above 0.7; those in time are random walks."""
    shapes = []
    for _ in range(1000):
        steps = random.normal(size=(setting.conditions, setting.times))
        shape = steps.cumsum(axis=1).ravel()
        shape = (shape - shape.mean()) / np.ptp(shape)
        if all(np.corrcoef(shape, other)[0, 1] < 0.7 for other in shapes):
            shapes.append(shape)
        if len(shapes) == setting.patterns:
            return np.array(shapes)
    return _shapes(setting, random)


def recovery(setting, seed):
    data, roles, planted = simulate(setting, seed)
    found = gw.response_patterns(data, **roles)
    labels, planted = found.labels_for(planted.index), planted.to_numpy()
    both = (labels > 0) & (planted > 0)
    return {
        "planted": setting.patterns,
        "found": found.n_clusters,
        "ari": adjusted_rand_score(planted[both], labels[both]),
        "recalled": both.sum() / (planted > 0).sum(),
        "unchanged": (planted[labels > 0] == 0).mean(),
    }


def has_false_pattern(setting, seed):
    data, roles, _ = simulate(setting._replace(changed=0), seed)
    return gw.response_patterns(data, **roles).n_clusters > 0


def held_out(name, condition, time):
    """For each replicate: the patterns of the other two, and the genes that lie closest to theirs in it."""
    data = gw.read(
        DATA / "studies" / name / "expression.tsv.gz", samples=DATA / "studies" / name / "samples.tsv"
    )
    sheet, rows = data.sample_info, []
    logs = gw.prepare(data).to_frame()
    for replicate in sorted(sheet["replicate"].unique()):
        kept = (sheet["replicate"] != replicate).to_numpy()
        found = gw.response_patterns(data.T.take(kept).T, condition=[condition], time=time)
        labels = found.labels[(found.labels > 0) & found.ids.isin(logs.index)]
        seen, unseen = (
            _standardised(logs.loc[labels.index, part].T.groupby([sheet[condition], sheet[time]]).mean().T)
            for part in (kept, ~kept)
        )
        centres = _standardised(seen.groupby(labels).mean())
        closest = (unseen.fillna(0) @ centres.T).idxmax(axis=1)
        rows.append({"patterns": found.n_clusters, "genes": len(labels), "held": (closest == labels).mean()})
    return pd.DataFrame(rows, sorted(sheet["replicate"].unique()))


def _standardised(frame):
    return frame.sub(frame.mean(axis=1), axis=0).div(frame.std(axis=1), axis=0)


def planted(seed, n_draws=5):
    rows = {}
    for place, (name, setting) in enumerate(SETTINGS.items()):
        draws = pd.DataFrame([recovery(setting, [seed, place, draw]) for draw in range(n_draws)])
        rows[name] = {
            **draws.mean(),
            "worst_ari": draws["ari"].min(),
            "worst_unchanged": draws["unchanged"].max(),
        }
    return pd.DataFrame(rows).T


def noise(seed, n_draws=20):
    rates = {
        name: np.mean([has_false_pattern(setting, [seed, place, draw]) for draw in range(n_draws)])
        for place, (name, setting) in enumerate(SETTINGS.items())
    }
    return pd.DataFrame({"any pattern": {**rates, "all": np.mean(list(rates.values()))}})


def replicates(seed):
    studies = {"fission": ("strain", "minute"), "liver_circadian": ("diet", "zt_hours")}
    return pd.concat({name: held_out(name, *columns) for name, columns in studies.items()})


PARTS = {"planted": planted, "noise": noise, "replicates": replicates}
