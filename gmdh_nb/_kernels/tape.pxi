# Run a formula, compiled to a list of simple instructions, on a block of rows at a time.

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport NAN

cdef enum:
    LOAD, ACCUMULATE, DIVIDE, CLIP, FILL, BLANK, PYTHON, STORE


def run_tape(const int[:, ::1] code, const double[:, ::1] numbers, const double[:, :] X, double[:, ::1] registers,
             double[:, ::1] result, callback):
    """Each instruction is (operation, out, a, b, c) with two numbers; `callback(first number)` does the rest."""
    cdef Py_ssize_t start = 0, n, k, i
    cdef double* out
    cdef const double* a
    cdef const double* b
    cdef const double* c
    cdef double first, second, value
    while start < X.shape[0]:
        n = min(registers.shape[1], X.shape[0] - start)
        PyErr_CheckSignals()
        with nogil:
            for k in range(code.shape[0]):
                out, first, second = &registers[code[k, 1], 0], numbers[k, 0], numbers[k, 1]
                a, b, c = &registers[code[k, 2], 0], &registers[code[k, 3], 0], &registers[code[k, 4], 0]
                if code[k, 0] == ACCUMULATE:
                    for i in range(n):
                        out[i] = c[i] + first * a[i] * b[i]
                elif code[k, 0] == DIVIDE:
                    for i in range(n):
                        out[i] = a[i] / b[i]
                elif code[k, 0] == CLIP:  # NaN stays NaN
                    for i in range(n):
                        value = first if a[i] < first else a[i]
                        out[i] = second if value > second else value
                elif code[k, 0] == FILL:
                    for i in range(n):
                        out[i] = a[i] if a[i] == a[i] else first
                elif code[k, 0] == BLANK:
                    for i in range(n):
                        out[i] = NAN if a[i] == first else a[i]
                elif code[k, 0] == LOAD:
                    for i in range(n):
                        out[i] = X[start + i, <Py_ssize_t>first]
                elif code[k, 0] == STORE:
                    for i in range(n):
                        result[start + i, <Py_ssize_t>first] = a[i]
                else:
                    with gil:
                        callback(<Py_ssize_t>first)
        start += n


cdef extern from *:
    """
    #ifndef __GNUC__
    #define __builtin_prefetch(address)
    #endif
    """
    void prefetch "__builtin_prefetch"(const void* address) nogil

cdef enum:
    STREAMS = 8  # places that are read at once: memory is fastest with a few, and slow with one or a hundred
    STRIP = 16384  # rows whose sums stay in the cache
    AHEAD = 64  # numbers


cdef Py_ssize_t affine_by_column(const double[:, :] X, const double[::1] slopes, double[::1] out) noexcept nogil:
    # out += X @ slopes for all but the last few rows. It returns how many were done.
    cdef Py_ssize_t width = 4 * LANES, n = X.shape[0] - X.shape[0] % width, strip, group, block, j
    cdef vec a, b, c, d, slope
    cdef vec* sums
    cdef const vec* values
    for strip in range(n // STRIP + 1):
        for group in range(X.shape[1] // STREAMS + 1):
            for block in range(strip * STRIP // width, min((strip + 1) * STRIP, n) // width):
                sums = <vec*>&out[block * width]
                a, b, c, d = sums[0], sums[1], sums[2], sums[3]
                for j in range(group * STREAMS, min((group + 1) * STREAMS, X.shape[1])):
                    values, slope = <const vec*>&X[block * width, j], splat(slopes[j])
                    prefetch(<const double*>values + AHEAD)
                    prefetch(<const double*>values + AHEAD + width // 2)
                    a, b = a + slope * values[0], b + slope * values[1]
                    c, d = c + slope * values[2], d + slope * values[3]
                sums[0], sums[1], sums[2], sums[3] = a, b, c, d
    return n


cdef Py_ssize_t affine_by_row(const double[:, :] X, const double[::1] slopes, double[::1] out) noexcept nogil:
    # The same, with one row from each of several stretches of the table at a time.
    cdef Py_ssize_t length = X.shape[0] // STREAMS, i, j, k
    cdef double[STREAMS] sums
    length -= length > 0 and length % 2 == 0  # an odd distance keeps the streams apart in the cache
    for i in range(length):
        for k in range(STREAMS):
            sums[k] = out[k * length + i]
        for j in range(X.shape[1]):
            if j % 8 == 0:
                for k in range(STREAMS):
                    prefetch(&X[k * length + i, j] + AHEAD)
            for k in range(STREAMS):
                sums[k] += slopes[j] * X[k * length + i, j]
        for k in range(STREAMS):
            out[k * length + i] = sums[k]
    return STREAMS * length


def run_affine(const double[:, :] X, const double[::1] slopes, double[::1] out):
    """out += X @ slopes, in one pass. A gap shows in the result even from a column with no slope."""
    cdef Py_ssize_t done, i, j
    with nogil:
        done = affine_by_column(X, slopes, out) if X.strides[0] == sizeof(double) else affine_by_row(X, slopes, out)
        for i in range(done, X.shape[0]):
            for j in range(X.shape[1]):
                out[i] += slopes[j] * X[i, j]
