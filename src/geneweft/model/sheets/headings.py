"""What a column is about, by its heading and the words in it."""

import re
from collections.abc import Sequence
from typing import Literal

from .levels import are_serial, has_control, speak_of_treatment, words_of

Topic = Literal[
    "treatment",  # what the experimenter did
    "material",  # what the sample is
    "person",  # what a patient or an animal happens to be
    "subject",  # which patient or animal
    "line",
    "replicate",
    "household",  # a litter, cage or family
    "quality",  # how good the sample's RNA was
    "handling",
    "maybe handling",  # "site" may be a hospital or an organ
    "remark",
    "",
]


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_FILLERS = _words("id ids no nr num number name code label barcode of the ch characteristics factor value")
_HANDLING = _words(
    "batch flowcell lane run plate slide chip beadchip sentrix scanner instrument sequencer machine platform "
    "operator technician lab laboratory centre center institution hospital study dataset date layout "
    "chemistry strandedness prepared prepped extracted"
)
_MAYBE_HANDLING = _words(
    "site kit series library lib experiment exp pool protocol array cohort project round "
    "lot extraction isolation prep"
)
_STEPS = _words(
    "sequencing seq scan hyb hybridization hybridisation prep preparation processing process extraction "
    "isolation rna library lib print labeling labelling amplification"
)
_QUALIFIERS = _words("by sample type model flow cell source tissue collection")
_TECHNIQUE = re.compile(
    r"(single|paired?).?(end|read)s?|single|paired|[sp]e|(un)?stranded|(hi|nova|next|mi|tru)seq.*|nextera.*"
    r"|illumina.*|poly.?a|ribo.?(zero|minus).*|gpl\d+|(batch|run|lane|plate)[ _-]?\d+"
)
_OF_BIOLOGY = re.compile(r"mut\w*|pos|positive|yes|true|high|amplified|inhibit\w*")
_TALLY = re.compile(
    r"(n|num|number|total|mapped)( number)?( of)? ?(cells|reads|umis?|counts?|lanes)|lib\w* ?size"
    r"|(size|norm\w*) ?factors?|avg ?length"
)
_REPLICATE = re.compile(r"(bio|tech)?(rep|repl|replicate|repeat)s?")
_SUBJECTS = _words(
    "patient pt pat pid donor subject subj individual ind indiv participant person volunteer case animal "
    "mouse rat pig fish plant twin pair block sample specimen patientid subjectid donorid"
)
_SUBJECT_QUALIFIERS = _words("bcr submitter study unique source matched")
_BY_WORD: dict[Topic, frozenset[str]] = {
    "remark": _words("comment comments note notes remark remarks file filename fastq path url md accession"),
    "treatment": _words(
        "condition conditions cond treatment treat treated trt drug compound agent dose dosage concentration "
        "conc stimulus stimulation stim infection genotype strain diet perturbation knockdown knockout sirna "
        "shrna sgrna transfection exposure stress temperature medium media inhibitor"
    ),
    "quality": _words("rin rine rqn qc"),
    "household": _words("litter cage family parents dam tank"),
    "person": _words(
        "sex gender age race ethnicity ancestry population bmi weight height smoking smoker stage grade "
        "histology subtype outcome survival vital relapse recurrence metastasis mutation pmi"
    ),
    "material": _words(
        "group class tissue organ region cell celltype type cluster disease phenotype visit time"
    ),
}


def topic_of(heading: str, levels: Sequence[str]) -> Topic:
    """A word such as "kit" or "centre" is technical only if the rest of the heading, and the cells, agree."""
    words = [word for word in words_of(heading) if word not in _FILLERS]
    if handling := _handling(words, levels):
        return handling
    if _TALLY.fullmatch(" ".join(words_of(heading))):
        return "remark"
    if any(map(_REPLICATE.fullmatch, words)):
        return "replicate"
    if (named := set(words) - _SUBJECT_QUALIFIERS) and named <= _SUBJECTS and not has_control(levels):
        return "subject"
    if words[-1:] in (["line"], ["cellline"], ["clone"]) and not has_control(levels):
        return "line"
    topic: Topic = next((topic for topic, known in _BY_WORD.items() if known.intersection(words)), "")
    return "treatment" if topic in ("", "material") and speak_of_treatment(levels) else topic


def only_numbers_things(heading: str) -> bool:
    """Whether numbers under this heading are names, as under "Mouse_ID" or "Number"."""
    words = words_of(heading)
    return bool(words) and (
        words[-1] in ("id", "barcode") or set(words) <= _FILLERS | {"index", "row", "order"}
    )


def _handling(words: list[str], levels: Sequence[str]) -> Topic:
    if levels and all(_TECHNIQUE.fullmatch(level.lower()) for level in levels):
        return "handling"
    if has_control(levels) or any(
        _OF_BIOLOGY.fullmatch(word) for level in levels for word in words_of(level)
    ):
        return ""
    if words and (words[-1].endswith("batch") or (words[0] == "batch" and are_serial(levels))):
        return "handling"
    named = set(words)
    if not named <= _HANDLING | _MAYBE_HANDLING | _STEPS | _QUALIFIERS | {"day"}:
        return ""
    if named & _HANDLING or named == {"flow", "cell"} or (named & _STEPS and len(named - _QUALIFIERS) > 1):
        return "handling"
    if named & _MAYBE_HANDLING:
        return "handling" if are_serial(levels) else "maybe handling"
    return ""
