"""Calls at two bits each."""

from libc.stdint cimport int8_t, int64_t, uint8_t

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
