"""Calls at two bits each."""

from libc.stdint cimport int8_t, int16_t, int64_t, uint8_t

from antloci._kernels.base cimport Context, antloci_context

import numpy as np


cdef extern from "genotypes/packed.h" nogil:
    void antloci_pack_calls(const int8_t *, int64_t, int64_t, int64_t, int64_t, uint8_t *)
    void antloci_unpack_calls(const uint8_t *, int64_t, int64_t, int8_t *)
    void antloci_take_samples(
        const uint8_t *, int64_t, int64_t, const int64_t *, int64_t, uint8_t *
    )
    void antloci_count_calls(
        const antloci_context *, const uint8_t *, int64_t, int64_t, const uint8_t *, int64_t *
    )


cdef extern from "genotypes/vcf.h" nogil:
    cpdef enum Mark "antloci_gt_mark":
        FIRST "ANTLOCI_GT_FIRST"
        HAPLOID "ANTLOCI_GT_HAPLOID"
        UNPHASED "ANTLOCI_GT_UNPHASED"
        LATER "ANTLOCI_GT_LATER"
        POLYPLOID "ANTLOCI_GT_POLYPLOID"
        INVALID "ANTLOCI_GT_INVALID"

    enum:
        ANTLOCI_VCF_FIELDS

    ctypedef struct antloci_vcf_sites:
        char *fields
        int8_t *calls
        uint8_t *marks
        int64_t n_bytes, n_sites, n_lines, wrong_width

    void antloci_read_vcf_lines(const char *, int64_t, int64_t, antloci_vcf_sites *)
    void antloci_read_bcf_site(const int16_t *, int64_t, int64_t, int8_t *, uint8_t *)


def pack(const int8_t[:, :] calls):
    """Pack calls that are laid out SNPs x samples, with any strides."""
    packed = np.empty((calls.shape[0], (calls.shape[1] + 3) // 4), np.uint8)
    cdef uint8_t[:, ::1] out = packed
    with nogil:
        antloci_pack_calls(
            &calls[0, 0], calls.shape[0], calls.shape[1], calls.strides[0], calls.strides[1],
            &out[0, 0],
        )
    return packed


def unpack(const uint8_t[:, ::1] packed, int64_t n_samples):
    if packed.shape[1] != (n_samples + 3) // 4:
        raise ValueError("The rows do not hold that many samples.")
    calls = np.empty((packed.shape[0], n_samples), np.int8)
    cdef int8_t[:, ::1] out = calls
    with nogil:
        antloci_unpack_calls(&packed[0, 0], packed.shape[0], n_samples, &out[0, 0])
    return calls


def take_samples(const uint8_t[:, ::1] packed, const int64_t[::1] chosen):
    """The caller has checked that the chosen samples are in range."""
    taken = np.empty((packed.shape[0], (chosen.shape[0] + 3) // 4), np.uint8)
    cdef uint8_t[:, ::1] out = taken
    with nogil:
        antloci_take_samples(
            &packed[0, 0], packed.shape[0], packed.shape[1], &chosen[0], chosen.shape[0], &out[0, 0]
        )
    return taken


def count_calls(Context context, const uint8_t[:, ::1] packed, const uint8_t[::1] mask):
    if packed.shape[1] != mask.shape[0]:
        raise ValueError("The mask is not as long as a row.")
    counts = np.empty((packed.shape[0], 4), np.int64)
    cdef int64_t[:, ::1] out = counts
    with nogil:
        antloci_count_calls(
            &context.c, &packed[0, 0], packed.shape[0], packed.shape[1], &mask[0], &out[0, 0]
        )
    return counts


def read_vcf_lines(bytes text, int64_t n_samples):
    """Return the fixed fields, calls, marks, count of lines, and the width of any wrong line."""
    cdef const char *characters = text
    cdef int64_t size = len(text)
    shape = (size // (n_samples + ANTLOCI_VCF_FIELDS) + 1, n_samples)
    fields = np.empty(size + 1, np.uint8)
    calls, marks = np.empty(shape, np.int8), np.empty(shape, np.uint8)
    cdef uint8_t[::1] field_view = fields
    cdef int8_t[:, ::1] call_view = calls
    cdef uint8_t[:, ::1] mark_view = marks
    cdef antloci_vcf_sites sites
    sites.fields = <char *>&field_view[0]
    sites.calls, sites.marks = &call_view[0, 0], &mark_view[0, 0]
    with nogil:
        antloci_read_vcf_lines(characters, size, n_samples, &sites)
    return (
        fields[:sites.n_bytes].tobytes(),
        calls[:sites.n_sites],
        marks[:sites.n_sites],
        sites.n_lines,
        sites.wrong_width,
    )


def read_bcf_site(const int16_t[:, ::1] alleles, int8_t[::1] calls, uint8_t[::1] marks):
    """Fill one site's calls and marks from samples x (alleles, then whether they are phased)."""
    if alleles.shape[1] < 2 or not alleles.shape[0] == calls.shape[0] == marks.shape[0]:
        raise ValueError("Each sample needs an allele.")
    antloci_read_bcf_site(
        &alleles[0, 0], alleles.shape[0], alleles.shape[1] - 1, &calls[0], &marks[0]
    )
