"""The names that columns go by."""

import re

# Best first: a PLINK table has both FID and IID, and GenomeStudio both Sample ID and Sample Name.
SAMPLE_ID_NAMES = (
    *("iid", "id", "sampleid", "sample", "samplename", "samples", "individualid", "individual"),
    *("indiv", "indid", "ind", "animalid", "animal", "subjectid", "subject", "patientid"),
    *("patient", "participantid", "participant", "eid", "taxa"),
)
FAMILY_NAMES = ("fid", "familyid", "famid", "family")
SEX_NAMES = ("sex", "gender")
# The names that can only mean case status, then those that may.
STATUS_NAMES = (
    (
        *("status", "casecontrol", "casecontrolstatus", "casestatus", "caseorcontrol", "casectrl"),
        *("case", "iscase", "affection", "affectionstatus", "affected", "diseasestatus", "cc"),
    ),
    ("phenotype", "pheno", "pheno1", "disease", "diagnosis", "outcome", "target", "class", "label"),
    ("trait", "response", "group", "condition", "y"),
)
FAMILIAR_NAMES = frozenset(SAMPLE_ID_NAMES) | {
    *("fid", "sire", "dam", "father", "mother", "sex", "status", "label", "class", "name"),
    *("chrom", "chr", "chromosome", "pos", "position", "snp", "marker", "gene", "geneid", "probe"),
}


def header_key(name: str) -> str:
    """Reduce a column's name to its letters and digits, so that "Sire ID" matches "sire_id"."""
    return re.sub(r"[\W_]+", "", name).casefold()
