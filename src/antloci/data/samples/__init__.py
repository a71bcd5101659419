"""What is known about samples: columns joined by id, case status, sex and covariates."""

from antloci.data.samples.columns import named_columns, sample_columns
from antloci.data.samples.covariates import covariate_matrix, stratum_numbers
from antloci.data.samples.status import as_status

__all__ = ["as_status", "covariate_matrix", "named_columns", "sample_columns", "stratum_numbers"]
