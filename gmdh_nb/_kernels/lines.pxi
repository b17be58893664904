# Passes over a sample's columns, each held as one line. On a wide table NumPy's temporary arrays cost more than the
# arithmetic, so these make none.

from libc.math cimport frexp, ldexp


cdef inline vec greater(vec a, vec b) noexcept nogil:
    # np.maximum(a, b)
    cdef mask rises = less(a, b), every = less(splat(0), splat(1))  # with one lane, ~ would not negate
    return where(rises, b) + where(rises ^ every, a)


cdef inline double largest_size(const double* line, Py_ssize_t n) noexcept nogil:
    # np.nanmax(np.abs(line))
    cdef Py_ssize_t whole = n - n % 8, i, k
    cdef vec[8] high
    cdef vec value
    cdef double result = 0
    for k in range(8 // LANES):
        high[k] = splat(0)
    for i in range(0, whole, 8):
        for k in range(8 // LANES):
            value = vec_at(line, i)[k]
            high[k] = greater(high[k], greater(value, -value))
    for i in range(8):
        result = max(result, lanes_of(high)[i])
    for i in range(whole, n):
        result = max(result, fabs(line[i]))
    return result


def rescale_lines(double[:, ::1] lines):
    """Multiply each line by the power of two that brings its largest value to just under 1, and return those powers."""
    result = np.empty(len(lines))
    cdef double[::1] scales = result
    cdef Py_ssize_t i, j
    cdef double scale
    cdef int exponent = 0
    with nogil:
        for j in range(lines.shape[0]):
            frexp(largest_size(&lines[j, 0], lines.shape[1]), &exponent)
            scale = scales[j] = ldexp(1, -max(exponent, -1000))
            for i in range(lines.shape[1]):
                lines[j, i] *= scale
    return result


def copy_columns(const double[:, :] rows, const Py_ssize_t[::1] order, double[:, ::1] lines, Py_ssize_t first):
    """lines[:, first : first + len(rows)] = rows.T[order]"""
    cdef Py_ssize_t n = rows.shape[0], i, j
    if not n:
        return
    with nogil:
        for j in range(order.shape[0]):
            if rows.strides[0] == sizeof(double):
                memcpy(&lines[j, first], &rows[0, order[j]], n * sizeof(double))
            else:
                for i in range(n):
                    lines[j, first + i] = rows[i, order[j]]


@cython.final
cdef class Screen:
    """Forward selection on the first `n` entries of a state's lines, a multiple of 8. The state is only read.

    `gains[j]` is by how much column j would lower the squared `error`; 0 if what is new in it is under `floor`.
    """

    cdef const double[:, ::1] state
    cdef double[:, ::1] basis  # of the columns taken, orthonormal
    cdef double[::1] along, squares, products, gain  # y on the basis; and for each column, what is new in it
    cdef Py_ssize_t n, size
    cdef double floor
    cdef readonly double error
    cdef readonly object gains

    def __init__(self, const double[:, ::1] state, Py_ssize_t n, double floor, tuple taken, Py_ssize_t most):
        cdef Py_ssize_t m = state.shape[0] - 2, j
        self.state, self.n, self.floor = state, n, floor
        self.basis, self.along = np.empty((most + 1, n)), np.empty(most + 1)
        self.squares, self.products, self.gains = np.empty(m), np.empty(m), np.empty(m)
        self.gain, self.error = self.gains, dot(&state[1, 0], &state[1, 0], 0, n)
        for j in taken:
            self.extend(j)
        with nogil:
            for j in range(m):
                self.squares[j] = dot(&state[j + 2, 0], &state[j + 2, 0], 0, n)
                self.products[j] = dot(&state[j + 2, 0], &state[1, 0], 0, n)
                self.update(j, 0)

    cdef int extend(self, Py_ssize_t j) except -1:
        # Add what is new in column j to the basis.
        if self.size == self.basis.shape[0]:
            raise IndexError("more columns were taken than the screen has room for")
        cdef const double* line = &self.state[j + 2, 0]
        cdef double* fresh = &self.basis[self.size, 0]
        cdef Py_ssize_t i, k
        memcpy(fresh, line, self.n * sizeof(double))
        for k in range(self.size):
            subtract(fresh, dot(line, &self.basis[k, 0], 0, self.n), &self.basis[k, 0], self.n)
        cdef double length = sqrt(dot(fresh, fresh, 0, self.n)) or 1
        for i in range(self.n):
            fresh[i] /= length
        self.along[self.size] = dot(fresh, &self.state[1, 0], 0, self.n)
        self.error -= self.along[self.size] * self.along[self.size]
        self.size += 1
        return 0

    cdef inline void update(self, Py_ssize_t j, Py_ssize_t first) noexcept nogil:
        # Allow, in column j, for the basis from `first` on.
        cdef Py_ssize_t k
        cdef double share, squares = self.squares[j], product = self.products[j]
        for k in range(first, self.size):
            share = dot(&self.state[j + 2, 0], &self.basis[k, 0], 0, self.n)
            squares -= share * share
            product -= share * self.along[k]
        self.squares[j], self.products[j] = squares, product
        self.gain[j] = product * product / squares if squares > self.floor else 0

    def take(self, Py_ssize_t column):
        """Take one more column, up to `most` in all."""
        cdef Py_ssize_t j
        self.extend(column)
        with nogil:
            for j in range(self.gain.shape[0]):
                self.update(j, self.size - 1)
