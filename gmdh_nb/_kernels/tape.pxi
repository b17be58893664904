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
