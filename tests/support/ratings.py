"""Simulated ratings."""

import numpy as np
import pandas as pd


def study(people=12, texts=18, leads=(0, 0.2, 2), seed=1):
    random = np.random.default_rng(seed)
    person, text = np.indices((people, texts)).reshape(2, -1)
    system = (person + text) % len(leads)
    score = 3 + np.array(leads)[system] + random.normal(size=people)[person] / 2 + random.normal(size=len(text))
    score += random.normal(size=(texts, len(leads)))[text, system] / 2
    names = np.array(list("abc"))[system]
    return pd.DataFrame({"participant": person, "text": text, "system": names, "fluency": score.round().clip(1, 7)})
