# The errors of all 32 subsets of {u, v, uv, u^2, v^2}, for many pairs (u, v): one pair in each lane.
#
# A pair's matrices have the rows y, v^2, u^2, uv, v, u, 1, and go through the steps of walk.pxi.

cdef enum:
    ENTRIES = 28  # of a packed 7 x 7 matrix
    SUBSETS = 32


cdef inline vec load(const double* values, Py_ssize_t n) noexcept nogil:
    # values[:n], padded with its last
    cdef vec result = splat(0)
    cdef int lane
    if n >= LANES:
        return (<const vec*>values)[0]
    for lane in range(LANES):
        lanes_of(&result)[lane] = values[min(lane, n - 1)]
    return result


cdef inline void shrink(vec* G, double ridge) noexcept nogil:
    # Add ridge * (the full neuron's error) to the diagonal of the three nonlinear terms.
    cdef vec[ENTRIES] rest
    cdef int r
    memcpy(rest, G, sizeof(rest))
    for r in range(6, 0, -1):
        take(r, True, fold_at(FITTED, rest, 0), fold_at(FITTED, rest, 0))
    for r in range(1, 4):
        G[at(r, r)] += splat(ridge) * where(less(splat(0), rest[0]), rest[0])


cdef inline void add_subsets(vec* matrices, vec* values) noexcept nogil:
    cdef vec[2 * ENTRIES] space
    cdef Fold f = fold_at(CHECKED, matrices, ENTRIES), child = fold_at(CHECKED, space, ENTRIES)
    take(6, True, f, f)
    take(5, True, f, child)
    leaf4(f, splat(1), values)
    leaf4(child, splat(1), values + 16)


cdef inline void add_quadratic(vec* matrices, vec* values) noexcept nogil:
    # The last subset alone: all five terms.
    cdef Fold f = fold_at(CHECKED, matrices, ENTRIES)
    take(6, True, f, f)
    take(5, True, f, f)
    take(4, True, f, f)
    take(3, True, f, f)
    take(2, True, f, f)
    values[SUBSETS - 1] += error_with(1, f)


def pair_errors(const double[:, :, ::1] moments, const int[::1] entries, const int[:, ::1] sets,
                const double[:, ::1] weights, const int[::1] subsets):
    """errors[pair, subset], from moments[set of rows, kind, pair]; `entries` gives each matrix entry's kind.

    Fit k is on sets[k, 0] and checked on sets[k, 1]. Its weights are on those two errors, then a scale
    that sets which pivots are masked, and a ridge.
    """
    cdef Py_ssize_t n = moments.shape[2], first, i, k, lane
    result = np.empty((n, len(subsets)))
    cdef double[:, ::1] errors = result
    cdef vec[2 * ENTRIES] matrices
    cdef vec[SUBSETS] values
    cdef vec fit, check
    cdef bint only_quadratic = subsets.shape[0] == 1 and subsets[0] == SUBSETS - 1
    with nogil:
        first = 0
        while first < n:
            for i in range(SUBSETS):
                values[i] = splat(0)
            for k in range(sets.shape[0]):
                for i in range(ENTRIES):
                    fit = load(&moments[sets[k, 0], entries[i], first], n - first)
                    check = load(&moments[sets[k, 1], entries[i], first], n - first)
                    matrices[i] = splat(weights[k, 2]) * fit
                    matrices[ENTRIES + i] = splat(weights[k, 0]) * fit + splat(weights[k, 1]) * check
                if weights[k, 3]:
                    shrink(matrices, weights[k, 3])
                if only_quadratic:
                    add_quadratic(matrices, values)
                else:
                    add_subsets(matrices, values)
            for lane in range(min(<Py_ssize_t>LANES, n - first)):
                for i in range(subsets.shape[0]):
                    errors[first + lane, i] = lanes_of(&values[subsets[i]])[lane]
            first += LANES
    return result
