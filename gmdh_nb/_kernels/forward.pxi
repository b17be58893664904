# Forward selection with a ridge, on the Gram matrix of some blocks of rows. A step costs O(terms taken x terms).

from libc.math cimport sqrt


cdef inline void subtract(double* line, double weight, const double* other, Py_ssize_t n) noexcept nogil:
    # line -= weight * other
    cdef Py_ssize_t i
    for i in range(n):
        line[i] -= weight * other[i]


def forward_paths(const double[:, ::1] total, const double[:, :, ::1] blocks, const Py_ssize_t[:, ::1] held,
                  const Py_ssize_t[::1] columns, Py_ssize_t target, const double[::1] ridge, int n_steps,
                  int n_kept):
    """paths[split, step, column]: the coefficients as columns are taken, the first `n_kept` in their order.

    A split's Gram matrix is `total` less its `held` blocks.
    """
    cdef Py_ssize_t m = len(columns), split, step, i, j, k
    result = np.zeros((len(held), n_steps, m))
    cdef double[:, :, ::1] paths = result
    cdef double[:, ::1] L = np.empty((n_steps, m)), T = np.empty((n_steps, n_steps))  # Cholesky rows; their inverse
    cdef double[::1] pivots = np.empty(m), floor = np.empty(m), products = np.empty(m)
    cdef Py_ssize_t[::1] taken = np.empty(n_steps, np.intp)
    cdef double best, scale, gain
    for split in range(held.shape[0]):
        PyErr_CheckSignals()
        with nogil:
            for i in range(m):
                pivots[i] = entry(total, blocks, held, split, columns[i], columns[i]) + ridge[i]
                products[i] = entry(total, blocks, held, split, target, columns[i])
                floor[i] = 1e-10 * total[columns[i], columns[i]]
            for step in range(n_steps):
                j, best = step, 0
                if step:
                    memcpy(&paths[split, step, 0], &paths[split, step - 1, 0], m * sizeof(double))
                if step >= n_kept:
                    for i in range(n_kept, m):  # the margin sends ties to the earlier column
                        if pivots[i] > floor[i] and products[i] * products[i] > best * pivots[i] * (1 + 1e-7):
                            j, best = i, products[i] * products[i] / pivots[i]
                    if best <= 1e-20 * total[target, target]:
                        continue
                scale = 1 / sqrt(pivots[j]) if pivots[j] > floor[j] else 0  # a kept column may bring nothing new
                taken[step] = j
                for i in range(m):
                    L[step, i] = entry(total, blocks, held, split, columns[j], columns[i])
                for k in range(n_steps):
                    T[step, k] = k == step
                for k in range(step):
                    subtract(&L[step, 0], L[k, j], &L[k, 0], m)
                    subtract(&T[step, 0], L[k, j], &T[k, 0], k + 1)
                gain = products[j] * scale
                for k in range(step + 1):
                    T[step, k] *= scale
                    paths[split, step, taken[k]] += gain * T[step, k]
                for i in range(m):
                    L[step, i] *= scale
                    pivots[i] -= L[step, i] * L[step, i]
                    products[i] -= gain * L[step, i]
                pivots[j] = 0
    return result


cdef inline double entry(const double[:, ::1] total, const double[:, :, ::1] blocks, const Py_ssize_t[:, ::1] held,
                         Py_ssize_t split, Py_ssize_t i, Py_ssize_t j) noexcept nogil:
    cdef Py_ssize_t k
    cdef double value = total[i, j]
    for k in range(held.shape[1]):
        value -= blocks[held[split, k], i, j]
    return value
