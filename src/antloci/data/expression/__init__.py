"""Expression matrices and their labels."""

from antloci.data.expression.labels import class_labels, held_out_samples, patients
from antloci.data.expression.reader import read_expression

__all__ = ["class_labels", "held_out_samples", "patients", "read_expression"]
