"""Risky barcodes: combinations of genotypes that cases carry more often than controls."""

from antloci.epistasis.barcodes.find import find_barcodes
from antloci.epistasis.barcodes.result import BarcodeResult

__all__ = ["BarcodeResult", "find_barcodes"]
