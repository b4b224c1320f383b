import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm, rankdata

import geneweft as gw
from geneweft.classification.cohorts import rescaled


def cohort(seed, classes="abc", n_each=8, n_genes=400):
    """Log intensities in which each class has 15 genes of its own."""
    levels = np.random.default_rng(99).normal(8, 2, (n_genes, 1))
    labels = np.repeat(list(classes), n_each)
    values = levels + np.random.default_rng(seed).normal(0, 0.5, (n_genes, len(labels)))
    for number, name in enumerate("abc"):
        values[15 * number : 15 * number + 15, labels == name] += 2
    samples = [f"s{seed}-{number:02}" for number in range(len(labels))]
    return pd.DataFrame(values, [f"g{number}" for number in range(n_genes)], samples), pd.Series(
        labels, samples
    )


@pytest.mark.parametrize("method", ["svm", "voting"])
def test_a_new_cohort_is_called_by_gene_name_on_any_scale(method):
    new, actual = cohort(2)
    result = gw.classify_samples(
        *cohort(1), 7 * 2 ** new.iloc[-50::-1], new_classes=actual, method=method, n_genes=30
    )
    assert result.predictions["call"].tolist() == actual.tolist()
    assert (result.accuracy, result.baseline_accuracy) == (1, pytest.approx(1 / 3))
    assert result.genes[result.genes["name"] == "b"]["id"].iloc[0] in [f"g{n}" for n in range(15, 30)]


def test_a_samples_call_does_not_depend_on_the_rest_of_its_cohort():
    training, new = cohort(1), cohort(2)[0]
    alone = gw.classify_samples(*training, new.iloc[:, [5]]).predictions
    among = gw.classify_samples(*training, new).predictions.iloc[[5]].reset_index(drop=True)
    pd.testing.assert_frame_equal(alone, among)


def test_normal_scores_share_ties_and_skip_gaps():
    values = cohort(1)[0].round(1).mask(np.random.default_rng(0).random((400, 24)) < 0.1).sort_index()
    ranks = rankdata(values, axis=0, nan_policy="omit")
    expected = norm.ppf(ranks / (values.count().to_numpy() + 1))
    np.testing.assert_allclose(rescaled(values.to_numpy(), "ranks").T, expected)


def test_each_of_three_classes_is_voted_on_against_the_rest():
    data, labels = cohort(1)
    data = data.mask(np.random.default_rng(0).random(data.shape) < 0.05)
    own, rest = data.loc[:, labels == "b"], data.loc[:, labels != "b"]
    signal = (own.mean(axis=1) - rest.mean(axis=1)) / (own.std(axis=1) + rest.std(axis=1))
    weights = gw.classify_samples(data, labels, method="voting", scaling="none").genes.query("name == 'b'")
    np.testing.assert_allclose(weights["weight"], signal[weights["id"]])


def patients(seed=0, n_genes=300):
    """Three samples of each of 12 patients, whose classes mean nothing."""
    rng = np.random.default_rng(seed)
    values = np.repeat(rng.normal(size=(n_genes, 12)), 3, axis=1) + rng.normal(0, 0.5, (n_genes, 36))
    return values, np.repeat(np.arange(12), 3), np.repeat(list("AB" * 6), 3)


@pytest.mark.parametrize("told_by", ["Donor ID", "who", "option", "names", "values"])
def test_a_patients_samples_stay_in_one_fold(told_by):
    values, who, classes = patients(n_genes=300 if told_by == "values" else 150)
    names = [f"Pt{n}_rep{i % 3}" if told_by == "names" else f"GSM{7 * i + 1000}" for i, n in enumerate(who)]
    sheet = pd.DataFrame({"class": classes})
    if told_by not in ("names", "values"):
        sheet[told_by] = who * 1.5 if told_by == "option" else [f"X{n}" for n in who]
    data = gw.Expression(values, range(len(values)), names, sample_info=sheet)
    result = gw.classify_samples(data, "class", block=["OPTION"] * (told_by == "option"))
    assert (result.cross_validation.groupby(who)["fold"].nunique() == 1).all()
    assert result.accuracy < 0.8
    assert gw.classify_samples(data, "class", block="none").accuracy > 0.9


def test_pairs_stay_together_and_lines_may_be_the_classes():
    data, labels = cohort(1, "ab")
    sheet = pd.DataFrame({"patient": [f"P{n % 8}" for n in range(16)], "cell line": labels.to_numpy()})
    data = gw.Expression(data, data.index, data.columns, sample_info=sheet)
    result = gw.classify_samples(data, labels)
    assert result.cross_validation["fold"][:8].tolist() == result.cross_validation["fold"][8:].tolist()
    assert result.accuracy == 1
    with pytest.raises(gw.GeneweftError, match="none can be held out"):
        gw.classify_samples(data, labels, block="cell line")


def test_genes_match_across_letter_case_versions_and_kinds_of_identifier():
    (data, labels), (new, actual) = cohort(1), cohort(2)
    probes = new.assign(Symbol=new.index).set_axis([f"{n}_at" for n in range(400)])
    for renamed in (new.rename(str.upper), probes):
        assert gw.classify_samples(data, labels, renamed).predictions["call"].tolist() == actual.tolist()


def test_a_stored_classifier_calls_later_samples(tmp_path):
    training, (new, actual) = cohort(1), cohort(2)
    gw.classify_samples(*training).save(tmp_path, figures=[])
    stored = gw.load(tmp_path)
    pd.testing.assert_frame_equal(
        stored.predict(new).predictions, gw.classify_samples(*training, new).predictions
    )
    # A panel of the signature and the best expressed genes has other ranks than the whole.
    panel = new[(np.arange(400) < 45) | (new.mean(axis=1) > 9)]
    with pytest.warns(gw.GeneweftWarning, match="of 400 genes"):
        calls = stored.predict(panel).predictions
    assert calls["predicted"].tolist() == actual.tolist()
    assert "unlike the training samples" not in set(calls["reason"])


def test_voting_is_golubs():
    (data, labels), new = cohort(1, "ab"), cohort(2, "ab")[0]
    a, b = data.loc[:, labels == "a"], data.loc[:, labels == "b"]
    signal = (a.mean(axis=1) - b.mean(axis=1)) / (a.std(axis=1) + b.std(axis=1))
    genes = signal.nlargest(25).index.append(signal.nsmallest(25).index)
    votes = new.sub((a.mean(axis=1) + b.mean(axis=1)) / 2, axis=0).mul(signal, axis=0).loc[genes]
    result = gw.classify_samples(data, labels, new, method="voting", n_genes=50, scaling="none")
    assert result.predictions["score"].tolist() == pytest.approx(votes.sum().abs() / votes.abs().sum())


def test_a_weak_vote_gets_no_call():
    new = cohort(2, "ab")[0]
    blends = pd.DataFrame(
        {f"{n}": new.iloc[:, 0] * n / 20 + new.iloc[:, -1] * (1 - n / 20) for n in range(21)}
    )
    calls = gw.classify_samples(*cohort(1, "ab"), blends, method="voting", min_confidence=0).predictions
    assert set(calls["reason"]) == {"", "weak vote"}
    assert ((calls["call"] == "no call") == (calls["score"] < 0.3)).all()


def test_doubtful_foreign_and_empty_samples_get_no_call():
    new = cohort(2, "ab")[0]
    odd = {"between": new.mean(axis=1), "foreign": new.iloc[::-1, 0].to_numpy(), "empty": np.nan}
    with pytest.warns(gw.GeneweftWarning, match="unlike the training samples: foreign"):
        calls = gw.classify_samples(*cohort(1, "ab"), pd.DataFrame(odd)).predictions
    assert set(calls["call"]) == {"no call"}
    assert calls["reason"].tolist() == [
        "low confidence",
        "unlike the training samples",
        "too many missing values",
    ]


def test_centring_rescues_another_platform():
    new, actual = cohort(2)
    shifted = new + np.random.default_rng(0).normal(0, 2, (400, 1))
    result = gw.classify_samples(*cohort(1), shifted, centre_cohorts=True)
    assert result.predictions["call"].tolist() == actual.tolist()


def test_a_small_panel_in_which_every_gene_rises():
    data, labels = cohort(1, "ab", n_genes=15)
    for values in (data, 2**data):
        assert gw.classify_samples(values, labels).accuracy == 1


def test_labels_come_in_many_forms_and_order_does_not_matter():
    data, labels = cohort(1, "ab")
    numbers = (labels == "b").astype(int)
    expected = gw.classify_samples(data, numbers).cross_validation
    assert expected["call"].tolist() == numbers.astype(str).tolist()
    for same in (numbers.tolist(), numbers[::-1].astype(float)):
        pd.testing.assert_frame_equal(gw.classify_samples(data, same).cross_validation, expected)
    with gw.workers(threads=1):
        backwards = gw.classify_samples(data.iloc[::-1, ::-1], numbers).cross_validation
    pd.testing.assert_frame_equal(backwards[::-1].reset_index(drop=True), expected, check_exact=True)
    subtypes = gw.Partition((numbers + 1).mask(numbers.index == "s1-03", 0))
    assert gw.classify_samples(data, subtypes).predictions[["id", "call"]].values.tolist() == [["s1-03", "1"]]


def test_bad_input_is_refused():
    data, labels = cohort(1)
    for arguments, message in (
        ((data, ["a"] * 22 + ["b"] * 2), r"two classes.*b \(2\)"),
        ((data, labels.tolist()[1:]), "23 values for 24 samples"),
        ((data, labels.add_prefix("x")), "classes are for xs1-00"),
        ((data, labels, data.add_prefix("x", axis=0)), "share 0 genes"),
        ((0 * data, labels), "No gene varies"),
    ):
        with pytest.raises(gw.GeneweftError, match=message):
            gw.classify_samples(*arguments)


def test_the_command_takes_a_sheet_a_table_and_a_result_folder(command, tmp_path):
    (data, labels), (new, actual), out = cohort(1, "ab"), cohort(2, "ab"), tmp_path / "out"
    data.to_csv(path := tmp_path / "train.csv")
    new.to_csv(tmp_path / "new.csv")
    labels.rename("type").rename_axis("sample").to_csv(sheet := tmp_path / "sheet.csv")
    command("cluster", path, "--axis", "samples", "-k", 2, "-o", tmp_path / "clusters")
    for flags in (
        ["--samples", sheet, "--classes", "type"],
        ["--classes", sheet],
        ["--clusters", tmp_path / "clusters"],
    ):
        command("classify", path, *flags, "--new", tmp_path / "new.csv", "-o", out)
        calls = pd.read_csv(out / "predictions.tsv", sep="\t")["call"]
        assert pd.factorize(calls)[0].tolist() == pd.factorize(actual)[0].tolist()


@pytest.fixture(scope="module")
def golub(shared):
    return [
        shared / f"data/golub1999/all_aml_{part}.{kind}"
        for part in ("train", "test")
        for kind in ("gct", "cls")
    ]


def test_golubs_test_samples_are_called_from_the_raw_files(command, golub, tmp_path):
    calls = gw.classify_samples(gw.read(golub[0]), gw.read_cls(golub[1]), gw.read(golub[2])).predictions[
        "call"
    ]
    assert (calls == gw.read_cls(golub[3])).sum() >= 33
    command(
        "classify",
        golub[0],
        "--classes",
        golub[1],
        "--new",
        golub[2],
        "--new-classes",
        golub[3],
        "-o",
        tmp_path,
    )
    assert pd.read_csv(tmp_path / "predictions.tsv", sep="\t")["call"].tolist() == calls.tolist()


def test_shuffled_labels_are_at_chance_and_seldom_called(golub):
    data, labels, rng = gw.read(golub[0]), gw.read_cls(golub[1]), np.random.default_rng(0)
    results = [gw.classify_samples(data, rng.permutation(labels)) for _ in range(15)]
    assert np.mean([result.table["recall"].mean() for result in results]) == pytest.approx(0.5, abs=0.06)
    assert np.mean([(result.cross_validation["call"] == "no call").mean() for result in results]) > 0.8
