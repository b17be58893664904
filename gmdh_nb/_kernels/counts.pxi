# Count pair events: one pass over the rows for each pair of columns.


def pair_counts(const unsigned char[::1] first, const unsigned char[:, ::1] others, const Py_ssize_t[::1] classes,
                Py_ssize_t n_first, Py_ssize_t n_other, Py_ssize_t n_classes):
    """counts[other, class, u, v]: the rows of a class with level u in `first` and level v in that other column."""
    cdef Py_ssize_t n = len(first), i, j
    result = np.zeros((len(others), n_classes * n_first * n_other), np.intc)
    cdef int[:, ::1] counts = result
    cdef int[::1] places = np.empty(n, np.intc)
    cdef int* table
    cdef const unsigned char* levels
    with nogil:
        for i in range(n):
            places[i] = (classes[i] * n_first + first[i]) * n_other
        for j in range(others.shape[0]):
            table, levels = &counts[j, 0], &others[j, 0]
            for i in range(n):
                table[places[i] + levels[i]] += 1
    return result.reshape(len(others), n_classes, n_first, n_other)
