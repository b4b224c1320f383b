from dataclasses import replace

import numpy as np
import pandas as pd

from geneweft.model.section import PlainSection
from geneweft.preprocessing.roles import read_design
from geneweft.view.scene import scene_of
from tests.view.planted import planted


def test_a_module_is_never_drawn_against_a_censored_time():
    findings, random = planted(3, 20), np.random.default_rng(0)
    n = len(findings.data.samples)
    sheet = {
        "os_days": random.uniform(9, 900, n),
        "event": np.arange(n) % 2,
        "age": random.uniform(30, 80, n),
    }
    data = replace(findings.data, sample_info=pd.DataFrame(sheet))
    traits = pd.DataFrame({"cluster": 1, "column": ["os_days", "age"], "p": [1e-9, 1e-4], "fdr": 0.01})
    findings = replace(findings, data=data, design=read_design(data, survival=("os_days", "event")))
    findings = findings.with_sections(PlainSection("module_traits", frames={"module_traits": traits}))
    assert scene_of(findings).genes.cards[0].trait == "age"
