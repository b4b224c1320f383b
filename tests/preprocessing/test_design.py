from itertools import product

import numpy as np
import pandas as pd
import pytest

import geneweft as gw
from benchmarks.quality.designs import numbered_experiment
from geneweft.model.sheets.column_types import typed_column
from geneweft.model.sheets.levels import in_natural_order
from geneweft.model.time_points import find_time_series


def study(sheet=None, names=None):
    sheet = pd.DataFrame(sheet)
    names = names.split() if names else [f"GSM{1000 + 7 * n}" for n in range(len(sheet))]
    values = np.random.default_rng(0).normal(size=(300, len(names)))
    return gw.Expression(values, range(300), names, sample_info=sheet)


def crossed(**factors):
    return pd.DataFrame(product(*factors.values()), columns=list(factors))


def reading(design):
    """As in "experiment: dex [celltype] {batch}", with a star on the time."""
    forms = {"condition": "{}", "time": "{}*", "block": "[{}]", "batch": "{{{}}}"}
    columns = [forms[column.role].format(column.name) for column in design.with_role(*forms)]
    return " ".join([f"{design.kind}:", *columns])


FACTORIAL = crossed(genotype=["KO", "WT"], treatment=["LPS", "PBS"], rep=[1, 2, 3])
PIGS = crossed(donor=list("abcdefg"), cell_type=["B", "T", "NK"])[1:]
PATIENTS = np.random.default_rng(1)


@pytest.mark.parametrize(
    ("folder", "expected"),
    [
        ("bottomly", "experiment: strain {batch}"),
        ("pasilla", "experiment: condition {type}"),
        ("seqc", "experiment: rna {platform}"),
        ("liver_circadian", "experiment: diet zt_hours*"),
        ("fission", "experiment: strain minute* [replicate]"),
        ("zebrafish", "experiment: condition"),
    ],
)
def test_real_experiments(shared, folder, expected):
    folder = shared / "data/studies" / folder
    assert (
        reading(gw.read_design(gw.read(folder / "expression.tsv.gz", samples=folder / "samples.tsv")))
        == expected
    )


@pytest.mark.parametrize(
    ("path", "expected", "survival"),
    [
        ("rnaseq/airway_metadata.csv", "experiment: dex [celltype]", None),
        ("studies/bladderbatch/samples.tsv", "cohort: {batch}", None),
        ("studies/lcl_three_studies/samples.tsv", "cohort: [individual] {study}", None),
        ("studies/melanoma_riaz/samples.tsv", "cohort: [patient]", None),
        ("studies/glioma_phillips/samples.tsv", "cohort:", "os_months"),
        ("studies/breast_nki/samples.tsv", "cohort: {series}", "os_days"),
        ("studies/breast_vdx/samples.tsv", "cohort:", "dmfs_days"),
        ("studies/medulloblastoma_kool/samples.tsv", "cohort:", None),
        ("studies/wgcna_liver_female/samples.tsv", "cohort:", None),
        ("studies/sc_kang/samples.tsv", "cohort: [donor]", None),
        ("studies/hpa_tissues/samples.tsv", "series:", None),
        ("chiaretti2004/samples.tsv", "cohort:", None),
    ],
)
def test_real_sheets(shared, path, expected, survival):
    sheet = pd.read_csv(shared / "data" / path, sep="," if path.endswith("csv") else "\t", index_col=0)
    design = gw.read_design(study(sheet.reset_index(drop=True), " ".join(sheet.index.astype(str))))
    assert (reading(design), design.survival and design.survival.name) == (expected, survival)


def test_geos_titles_speak_for_a_column_of_sentences(shared):
    design = gw.read_design(gw.read(shared / "data/geo/GSE42872_series_matrix.txt.gz"))
    assert design["group"].texts.tolist() == ["Control"] * 3 + ["Vemurafenib"] * 3


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        (FACTORIAL, "experiment: genotype treatment"),
        (crossed(genotype=["KO", "WT"], LPS=["-", "+"], day=[1, 2, 3]), "experiment: genotype LPS [day]"),
        (crossed(treatment=["ctrl", "drug"], day=[1, 3, 7]), "series: treatment day*"),
        (crossed(treatment=["ctrl", "drug"], RIN=[9, 9, 10, 10]), "experiment: treatment"),
        (crossed(Behandlung=["Kontrolle", "Hitze"], Charge=[1, 1, 2, 2]), "experiment: Behandlung"),
        (crossed(treatment=["ctrl", "drug"], x=["run1", "run2"] * 2), "experiment: treatment {x}"),
        (FACTORIAL.assign(group=FACTORIAL.genotype + FACTORIAL.treatment), "experiment: genotype treatment"),
        (FACTORIAL.assign(sex=list("MFMMFFMFFMMF"), RIN=np.arange(12) / 7), "experiment: genotype treatment"),
        (
            FACTORIAL.assign(batch=FACTORIAL.rep, flowcell=FACTORIAL.rep),
            "experiment: genotype treatment {batch}",
        ),
        (
            {"drug": np.repeat(["DMSO", "A", "A"], 3), "dose": np.repeat([np.nan, 1, 10], 3)},
            "experiment: dose",
        ),
        (
            {"treatment": np.repeat(["ctrl", "LPS", "LPS"], 2), "time": np.repeat([None, "2h", "1d"], 2)},
            "experiment: time*",
        ),
        (crossed(cell_line=["HeLa", "A549"], x=["DMSO", "X"], rep=[1, 2]), "experiment: x [cell_line]"),
        (crossed(cell_line=["HeLa", "A549", "MCF7"], rep=[1, 2]), "experiment: cell_line"),
        (
            crossed(condition=["a", "b"], bio_rep=[1, 2, 3], tech_rep=[1, 2]),
            "experiment: condition [bio_rep]",
        ),
        (
            crossed(donor=["d1", "d7"], condition=["ctrl", "stim"], cell_type=["B", "T"]).assign(
                n_cells=range(8)
            ),
            "experiment: condition cell_type [donor]",
        ),
        (
            PIGS.assign(condition=np.where(PIGS.donor < "e", "WT", "CF")),
            "experiment: condition cell_type [donor]",
        ),
        (crossed(status=[0, 1], time=[0, 2, 4, 8], rep=[1, 2]), "experiment: status time*"),
        ({"site": np.repeat(["colon", "rectum"], 4)}, "experiment: site"),
        ({"condition": np.repeat(["control", "treated"], 40)}, "experiment: condition"),
        ({"condition": np.repeat(["control", "AD"], 40), "age": PATIENTS.integers(60, 90, 80)}, "cohort:"),
        ({"patient": np.repeat(range(40), 3), "age": np.repeat(range(30, 70), 3)}, "cohort: [patient]"),
        (
            {"donor": np.repeat(list("abcdef"), 3), "age": np.repeat([31, 45, 45, 52, 60, 77], 3)},
            "cohort: [donor]",
        ),
        (
            crossed(patient=range(5), x=["pre", "post"]).assign(BMI=np.repeat(range(20, 25), 2)),
            "experiment: x [patient]",
        ),
        ({"subtype": np.repeat(list("ABCD"), 10)}, "cohort:"),
        (crossed(strain=["wt", "mut"], hours=[0, 1, 2, 4, 8, 16]), "series: strain hours*"),
        ({"condition": ["ctrl", "trt"]}, "series:"),
    ],
)
def test_roles_follow_from_the_layout_in_any_order(sheet, expected):
    data = study(sheet)
    design = gw.read_design(data)
    assert reading(design) == expected
    backwards = gw.read_design(study(data.sample_info.iloc[::-1, ::-1].reset_index(drop=True)))
    assert (reading(backwards), backwards.groups[::-1].tolist()) == (expected, design.groups.tolist())


@pytest.mark.parametrize(
    ("names", "expected", "levels"),
    [
        ("trt_1 trt_2 ctrl_1 ctrl_2", "experiment: group", "ctrl trt"),
        ("Ctl1 Ctl3 Ctl5 Trt9 Trt11 Trt13", "experiment: group", "Ctl Trt"),
        ("treated1 treated2 untreated1 untreated2", "experiment: group", "untreated treated"),
        ("ctrl ctrl.1 ko ko.1", "experiment: group", "ctrl ko"),
        ("dox+_a dox+_b dox-_a dox-_b", "experiment: group", "dox- dox+"),
        (
            "/x/KO_1Aligned.bam /x/KO_2Aligned.bam /x/WT_1Aligned.bam /x/WT_2Aligned.bam",
            "experiment: group",
            "WT KO",
        ),
        ("a_rep1_MID9 a_rep2_MID4 b_rep1_MID7 b_rep2_MID1", "experiment: group", "a b"),
        ("x_0uM_1 x_0uM_2 x_10uM_1 x_10uM_2 x_0.5uM_1 x_0.5uM_2", "experiment: group", "0uM 0.5uM 10uM"),
        ("P1_tumor P1_normal P2_tumor P2_normal", "experiment: group [subject]", "normal tumor"),
        ("c_1_L001 c_1_L002 c_2_L001 t_1_L001 t_1_L002 t_2_L001", "experiment: group [subject]", "c t"),
        (
            " ".join(map("_".join, product(["KO", "WT"], ["0min", "30min", "2h"], ["rep1", "rep2"]))),
            "experiment: group time*",
            "WT KO",
        ),
        (
            " ".join(map("_".join, product(["KO", "WT"], ["LPS", "ctrl"], "12"))),
            "experiment: group 1 group 2",
            "WT KO",
        ),
        ("ctrl_1 ctrl_2 2h_1 2h_2 8h_1 8h_2 4h_1 4h_2", "experiment: time*", "ctrl 2h 4h 8h"),
        ("WT_0 WT_10 WT_20 KO_0 KO_10 KO_20", "series: group time*", "WT KO"),
        ("alpha0 alpha7 alpha14 elu0 elu30 elu60 cln3.1 cln3.2", "series:", ""),
        ("s0 s1 s2 s3 s4 s5", "series:", ""),
        ("HCT116 HCT15 HT29 MCF7 A549", "series:", ""),
        (" ".join(f"{row}{n}" for row in "ABCDEFGH" for n in range(1, 13)), "cohort:", ""),
        (" ".join(f"TCGA-0{n % 3}-{37 * n:04}" for n in range(30)), "cohort:", ""),
    ],
)
def test_names_give_the_design(names, expected, levels):
    design = gw.read_design(study(names=names))
    assert reading(design) == expected
    assert " ".join(design.columns[0].levels if design.columns else ()) == levels


@pytest.mark.parametrize(
    ("cells", "hours"),
    [
        ("4h -2h 0 2h", [4, -2, 0, 2]),
        ("2h t0 4h", [2, 0, 4]),
        ("30m 1h 2h 1d", [0.5, 1, 2, 24]),
        ("1w 2w 1m 3m 6m", [168, 336, 730.5, 2191.5, 4383]),
        ("ZT20 ZT0 ZT4", [20, 0, 4]),
    ],
)
def test_times_come_in_their_true_order(cells, hours):
    cells = cells.split()
    for data in (study({"Time": cells}), study(names=" ".join(f"WT_{cell}" for cell in cells))):
        (course,) = gw.read_design(data).courses
        assert course.columns.tolist() == np.argsort(hours).tolist()
        np.testing.assert_allclose(course.times * {"h": 1, "months": 730.5}[course.unit], sorted(hours))
        assert find_time_series(data)[0].columns.tolist() == course.columns.tolist()


def test_replicates_share_a_course_also_after_a_sample_is_left_out():
    design = gw.read_design(study(crossed(strain=["mut", "wt"], minute=[30, 0, 15], replicate=[1, 2])))
    assert (design.courses[0].name, design.courses[0].columns.tolist()) == ("wt", [8, 9, 10, 11, 6, 7])
    assert design.take(np.arange(12) != 8).courses[0].columns.tolist() == [8, 9, 10, 6, 7]


@pytest.mark.parametrize(
    "levels",
    [
        "vehicle dex2 dex10",
        "WT KO",
        "DMSO 500pM 1nM 100nm 1uM 2.5µM 1mM",
        "saline dex_500ug/kg dex_10mg/kg",
        "Pre On",
        "siCtrl siA",
        "unstim anti-CD3",
        "low medium high",
        "II III IV",
        "ER- ER+",
    ],
)
def test_levels_are_in_natural_order(levels):
    assert in_natural_order(levels.split()[::-1]) == levels.split()


@pytest.mark.parametrize(
    ("name", "cells", "kind", "values"),
    [
        ("age", ["61", "?", "7,5", ">89"], "number", [61, np.nan, 7.5, 89]),
        ("er", [1, 0, 1, np.nan], "category", [1, 0, 1, np.nan]),
        ("seen", ["1/13/1970", "1/2/1970", "2/1/1970"], "date", [12, 1, 31]),
        ("seen", ["13/1/1970", "1/2/1970", "2/1/1970"], "date", [12, 31, 1]),
        ("visit", ["day-1", "day1", "day 3"], "time", [-1, 1, 3]),
        ("visit", ["day-1", "day-7", "day-3"], "time", [1, 7, 3]),
        ("Mouse_ID", [30, 10, 20], "identifier", [2, 0, 1]),
        ("individual", ["035", "001", "023"] * 2, "category", [2, 0, 1] * 2),
        ("stage", pd.Categorical(list("abab"), list("ba"), ordered=True), "category", [1, 0, 1, 0]),
    ],
)
def test_columns_are_typed(name, cells, kind, values):
    column = typed_column(name, pd.Series(cells))
    assert column.type == kind
    np.testing.assert_array_equal(column.values, values)


@pytest.mark.parametrize(
    ("heading", "levels", "is_batch"),
    [
        ("KIT_mutation", "a b", False),
        ("germinal centre", "a b", False),
        ("kit_inhibitor", "a b", False),
        ("growth plate", "a b", False),
        ("KIT", "mutant WT", False),
        ("run", "yes no", False),
        ("tumor site", "colon liver", False),
        ("print_batch", "a b", True),
        ("SequencingCenter", "Broad UNC", True),
        ("Scan date", "2001-01-01 2001-03-01", True),
        ("experiment", "exp1 exp2", True),
        ("type", "single-read paired-end", True),
    ],
)
def test_a_name_alone_never_makes_biology_technical(heading, levels, is_batch):
    column = gw.read_design(study({heading: levels.split() * 20, "age": range(40)}))[heading]
    assert (column.role, column.technical) == (("batch", True) if is_batch else ("trait", False))


def test_a_confounded_batch_is_named_and_left_out():
    with pytest.warns(gw.GeneweftWarning, match="batch is confounded with genotype and treatment"):
        design = gw.read_design(study(FACTORIAL.assign(batch=np.repeat([1, 2], 6))))
    assert (design["batch"].role, design["batch"].technical) == ("none", True)


@pytest.mark.parametrize("seed", range(25))
@pytest.mark.filterwarnings("ignore:.*confounded")
def test_a_found_design_can_be_estimated(seed):
    rng = np.random.default_rng(seed)
    n = rng.integers(4, 20)
    sheet = {
        name: rng.integers(0, rng.integers(2, 6), n) for name in ("batch", "lane", "replicate", "sex", "cage")
    }
    design = gw.read_design(study(sheet | {"treatment": np.resize(["a", "b"], n)}), kind="experiment")
    factors = [design.groups, *(column.codes for column in design.with_role("block", "batch"))]
    matrix = np.column_stack([np.ones(n), *(np.eye(codes.max() + 1)[codes, 1:] for codes in factors)])
    assert np.linalg.matrix_rank(matrix) == matrix.shape[1] < n


@pytest.mark.parametrize(
    ("time", "event", "codes"),
    [
        ("OS_MONTHS", "OS_STATUS", ["0:LIVING", "1:DECEASED"]),
        ("time", "event", [0, 1]),
        ("time", "status", [1, 2]),
        ("time", "status", ["Alive", "Dead"]),
        ("survival (days)", "death", [False, True]),
        ("OS.time", "OS", [0, 1]),
        ("futime", "fustat", [0, 1]),
        ("t.rfs", "e.rfs", [0, 1]),
        ("DFS_MONTHS", "DFS_STATUS", ["DiseaseFree", "Recurred/Progressed"]),
        ("follow_up_years", "censored", ["yes", "no"]),
    ],
)
def test_survival_is_read_in_the_codings_that_people_use(time, event, codes):
    data = study({time: [5, 9, 2, 7, 30, 11], event: [*codes, *codes, codes[1], "NA"]})
    design = gw.read_design(data)
    assert (design.kind, design.courses, find_time_series(data), len(design.columns)) == ("cohort", (), [], 1)
    np.testing.assert_array_equal(design.survival.events, [0, 1, 0, 1, 1, np.nan])
    np.testing.assert_array_equal(design.survival.values, [5, 9, 2, 7, 30, np.nan])


@pytest.mark.parametrize("status", [{}, {"vital_status": ["Dead", "Alive", "Dead", "Alive"]}])
def test_overall_survival_comes_first_and_takes_the_last_follow_up(status):
    sheet = {
        "DFS_MONTHS": [3, 4, 5, 6],
        "DFS_STATUS": [0, 1, 0, 0],
        "days_to_last_follow_up": [np.nan, 400, 20, 800],
        "days_to_death": ["100", "'--", "300", "'--"],
    }
    survival, other = gw.read_design(study(sheet | status)).columns
    assert (survival.values.tolist(), survival.events.tolist()) == ([100, 400, 300, 800], [1, 0, 1, 0])
    assert (survival.unit, other.name) == ("d", "DFS_MONTHS")


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"condition": ["GENOTYPE"], "block": "Rep"}, "experiment: genotype [rep]"),
        ({"replicates": "treatment", "batch": ["genotype"]}, "experiment: treatment {genotype}"),
        ({"replicates": list("aabbccddeeff")}, "experiment: replicates"),
        ({"time": "rep"}, "series: genotype treatment rep*"),
        ({"replicates": "none"}, "series:"),
        ({"kind": "cohort"}, "cohort:"),
    ],
)
def test_options_override_the_reading(options, expected):
    assert reading(gw.read_design(study(FACTORIAL), **options)) == expected


@pytest.mark.parametrize("heading", ["patient", "who"])
def test_what_describes_each_named_block_is_no_condition(heading):
    sheet = {heading: np.repeat(list("abcdefgh"), 3), "age": np.repeat(range(30, 38), 3)}
    assert reading(gw.read_design(study(sheet), block=heading)) == f"cohort: [{heading}]"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"condition": ["drug"]}, "no column 'drug'. It has genotype, treatment, rep"),
        ({"time": "genotype"}, "Expected times"),
        ({"block": ["rep"], "batch": ["rep"]}, "both the block and the batch"),
        ({"survival": ("rep", "genotype")}, "should say whether the event happened"),
        ({"survival": ("genotype", "rep")}, "Name the time first"),
        ({"kind": "experiment", "condition": ["none"]}, "needs conditions"),
    ],
)
def test_mistaken_options_are_refused(options, message):
    with pytest.raises(gw.GeneweftError, match=message):
        gw.read_design(study(FACTORIAL), **options)


@pytest.mark.parametrize(
    ("pair_sd", "n_factors", "least", "most"), [(0, 0, 0, 0), (0, 3, 0, 2), (1.5, 0, 29, 30)]
)
def test_numbered_replicates_are_blocks_only_if_the_values_show_it(pair_sd, n_factors, least, most):
    rng = np.random.default_rng(0)
    designs = [gw.read_design(numbered_experiment(rng, 3, pair_sd, n_factors)) for _ in range(30)]
    assert least <= sum(len(design.with_role("block")) for design in designs) <= most


def test_a_shared_start_needs_no_treatment():
    sheet = {"treatment": np.repeat([None, "A", "A", "B", "B"], 2), "time": np.repeat([0, 2, 6, 2, 6], 2)}
    assert gw.read_design(study(sheet))["treatment"].texts.tolist() == ["none"] * 2 + ["A"] * 4 + ["B"] * 4


def test_letters_count_replicates_without_a_separator():
    assert gw.read_design(study(names="WTa WTb KOa KOb"))["group"].texts.tolist() == ["WT", "WT", "KO", "KO"]


@pytest.mark.parametrize(
    ("time", "event", "codes"),
    [
        ("PFS", "Progression", ["no", "yes"]),
        ("RFS_time", "relapse", [False, True]),
        ("DFS (months)", "event", [0, 1]),
        ("TTE", "Event", [0, 1]),
        ("Time to death or last FU", "Died", [0, 1]),
        ("survival", "status", ["A", "D"]),
    ],
)
def test_an_event_need_not_repeat_the_name_of_its_time(time, event, codes):
    events = [0, 1, 1] * 4
    sheet = {time: np.arange(12) * 3.5 + 2, event: [codes[one] for one in events]}
    assert gw.read_design(study(sheet)).survival.events.tolist() == events


def test_one_odd_name_among_numbered_samples_makes_no_experiment():
    assert gw.read_design(study(names="S1 S2 S3 S4 pool")).kind == "series"


@pytest.mark.parametrize("heading", ["Sample Name", "description", "group"])
def test_the_sheet_s_labels_are_read_where_the_names_say_nothing(heading):
    design = gw.read_design(study({heading: ["KO rep1", "KO rep2", "WT rep1", "WT rep2"]}))
    assert design["group"].texts.tolist() == ["KO", "KO", "WT", "WT"]


@pytest.mark.parametrize(
    ("sheet", "expected"),
    [
        ({"light": ["day", "night"] * 4}, "experiment: group light"),
        ({"prepared_by": ["Ann", "Bo"] * 4}, "experiment: group {prepared_by}"),
        ({"x": list("aaabbbbb")}, "experiment: x"),
    ],
)
def test_names_with_a_control_count_beside_a_sheet_of_other_things(sheet, expected):
    assert reading(gw.read_design(study(sheet, "wt_1 wt_2 wt_3 wt_4 ko_1 ko_2 ko_3 ko_4"))) == expected


def test_two_against_two_survives_the_loss_of_one():
    assert reading(gw.read_design(study(names="ctrl_1 drug_1 drug_2"))) == "experiment: group"


def test_a_stray_word_costs_one_patient_and_not_the_survival():
    times, events = [*range(2, 21), "n.d."], ["ND", *[0, 1] * 9, 1]
    survival = gw.read_design(study({"OS_time": times, "OS_event": events})).survival
    assert np.flatnonzero(np.isnan(survival.events)).tolist() == [0, 19]
    assert gw.read_design(study({"OS_time": times, "OS_event": [0, *[1, 2] * 9, 1]})).survival is None
