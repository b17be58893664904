# Single passes over a table in any layout: its copies, its far-off values, and its standardised columns.

from libc.stdint cimport uint64_t

cdef enum:
    BINS = 16
    STRETCH = 256


def row_hashes(const double[:, :] X):
    """A 64-bit mark for each row. Equal rows have the same mark, whatever the sign of a zero or a NaN."""
    cdef Py_ssize_t block, i, j
    result = np.zeros(X.shape[0], np.uint64)
    cdef uint64_t[::1] marks = result
    cdef uint64_t bits
    cdef double value
    with nogil:
        for block in range(X.shape[0] // 256 + 1):  # blocks suit both layouts
            for j in range(X.shape[1]):
                for i in range(256 * block, min(256 * (block + 1), X.shape[0])):
                    value = X[i, j] + 0.0 if X[i, j] == X[i, j] else INFINITY
                    memcpy(&bits, &value, sizeof(bits))
                    bits = (marks[i] ^ bits ^ (bits >> 32)) * 0x9E3779B97F4A7C15ULL
                    marks[i] = (bits ^ (bits >> 29)) * 0xBF58476D1CE4E5B9ULL + 1
    return result


cdef inline void widen(const double* values, Py_ssize_t n, double* low, double* high) noexcept nogil:
    # low, high = fmin(low, values), fmax(high, values)
    cdef Py_ssize_t i
    cdef double value, least, greatest
    for i in range(n):
        value, least, greatest = values[i], low[i], high[i]  # read first, or the compiler makes branches
        low[i] = value if value < least else least
        high[i] = value if value > greatest else greatest


cdef void run_ends(const double* values, Py_ssize_t n, Py_ssize_t period, double* low, double* high) noexcept nogil:
    # The ends of values[k::period] for each k, at the start of `low` and `high`, which have STRETCH places to spare.
    cdef Py_ssize_t width = period * max(1, min(<Py_ssize_t>STRETCH, n // 16) // period), start = 0, i
    for i in range(width):
        low[i], high[i] = INFINITY, -INFINITY
    while start < n:  # many periods at a time, to fill the vectors
        widen(values + start, min(width, n - start), low, high)
        start += width
    for i in range(period, width):
        low[i % period] = min(low[i % period], low[i])
        high[i % period] = max(high[i % period], high[i])


def column_ends(const double[:, :] X):
    """[(least, greatest), column], passing over NaN."""
    cdef Py_ssize_t n = X.shape[0], m = X.shape[1], j
    cdef bint by_column = X.strides[0] == sizeof(double)
    if not by_column and not X.is_c_contig():
        X = np.ascontiguousarray(X)
    result = np.empty((2, m + STRETCH))
    cdef double[:, ::1] ends = result
    with nogil:
        if by_column:
            for j in range(m):
                run_ends(&X[0, j], n, 1, &ends[0, j], &ends[1, j])
        else:
            run_ends(&X[0, 0], n * m, m, &ends[0, 0], &ends[1, 0])
    return result[:, :m]


def lopsided_columns(const double[:, :] X, const double[:, :] ends):
    """Two lists of columns, by their values between the `ends`.

    In the first, three quarters of them lie within an eighth of the range. In the second, none is near one end.
    """
    cdef Py_ssize_t i, j, k, inside, most, bottom, top
    cdef Py_ssize_t[BINS + 1] counts
    cdef double place, scale
    crowded, lonely = [], []
    for j in range(X.shape[1]):
        for k in range(BINS + 1):
            counts[k] = 0
        inside, most, bottom, top, scale = 0, 0, 0, 0, BINS / (ends[1, j] - ends[0, j])
        for i in range(X.shape[0]):
            place = (X[i, j] - ends[0, j]) * scale
            if ends[0, j] < X[i, j] < ends[1, j] and 0 <= place <= BINS:
                counts[<Py_ssize_t>place] += 1
                inside += 1
        for k in range(BINS):
            most = max(most, counts[k] + counts[k + 1])
        for k in range(BINS // 4):
            bottom, top = bottom + counts[k], top + counts[BINS - 1 - k]
        if inside and 4 * most >= 3 * inside:
            crowded.append(j)
        if not bottom or not top:
            lonely.append(j)
    return crowded, lonely


def standardised_lines(const double[:, :] X, const double[::1] shift, const double[::1] scale, double[:, ::1] lines):
    """lines = ((X - shift) * scale).T, in one pass."""
    cdef Py_ssize_t block, i, j
    cdef double centre, factor
    cdef Py_ssize_t step = X.shape[0] if X.strides[0] == sizeof(double) else 64  # rows that stay in the cache
    with nogil:
        for block in range(X.shape[0] // max(step, 1) + 1):
            for j in range(X.shape[1]):
                centre, factor = shift[j], scale[j]
                for i in range(step * block, min(step * (block + 1), X.shape[0])):
                    lines[j, i] = (X[i, j] - centre) * factor
