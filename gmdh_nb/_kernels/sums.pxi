# The passes over the rows that a layer of neurons needs: sums of products, and the survivors' outputs.

cdef enum:
    CHUNK = 512  # rows at a time, so that all the signals stay in the cache


cdef inline void add_products(vec u, vec v, vec y, vec p, vec* sums) noexcept nogil:
    # p is weight * u * v
    cdef vec pu = p * u, pv = p * v
    sums[0] += p
    sums[1] += pu
    sums[2] += pu * u
    sums[3] += p * y
    sums[4] += pv
    sums[5] += pu * v
    sums[6] += pv * v


cdef inline void add_rows(bint weighted, const double* u, const double* v, const double* y, const double* w,
                          Py_ssize_t n, double* out) noexcept nogil:
    # out += the sums of w * u * v * [1, u, u^2, y, v, uv, v^2]
    cdef vec[7] sums
    cdef vec a, b, p
    cdef Py_ssize_t i, k
    for k in range(7):
        sums[k] = splat(0)
    for i in range(n // LANES):
        a, b = vec_at(u, 0)[i], vec_at(v, 0)[i]
        add_products(a, b, vec_at(y, 0)[i], a * b * vec_at(w, 0)[i] if weighted else a * b, sums)
    for i in range(n - n % LANES, n):
        p = splat(u[i] * v[i] * (w[i] if weighted else 1) / LANES)
        add_products(splat(u[i]), splat(v[i]), splat(y[i]), p, sums)
    for k in range(7):
        out[k] += total(sums[k])


cdef void add_pair(const double* u, const double* v, const double* y, const double* w, Py_ssize_t n,
                   double* out) noexcept nogil:
    if w:
        add_rows(True, u, v, y, w, n, out)
    else:
        add_rows(False, u, v, y, w, n, out)


def pair_sums(const double[:, ::1] signals, const Py_ssize_t[:, ::1] pairs, const double[::1] y,
              const double[::1] weights, Py_ssize_t first, Py_ssize_t last):
    """moments[kind, pair] over rows first..last: the 7 sums of the pair, 6 of each signal, and 3 of y."""
    result = np.empty((22, len(pairs)))
    cdef double[:, ::1] moments = result, cross = np.zeros((len(pairs) + 2, 7)), single = np.zeros((len(signals), 15))
    cdef double[CHUNK] ones
    cdef const double* w
    cdef const double* u
    cdef const double* t
    cdef Py_ssize_t k, i, n, n_pairs = len(pairs)
    cdef bint weighted = weights is not None
    cdef int[6] places = [0, 3, 7, 8, 9, 10]  # of u, uy, u^2, u^3, u^4 and u^2 y, in a line of `single`
    with nogil:
        for k in range(CHUNK):
            ones[k] = 1
        for k in range(n_pairs):
            single[pairs[k, 0], 14] = single[pairs[k, 1], 14] = 1  # in use
        while first < last:
            n, t = min(<Py_ssize_t>CHUNK, last - first), &y[first]
            w = &weights[first] if weighted else <const double*>NULL
            for k in range(n_pairs):
                add_pair(&signals[pairs[k, 0], first], &signals[pairs[k, 1], first], t, w, n, &cross[k, 0])
            for k in range(signals.shape[0]):
                if single[k, 14]:
                    u = &signals[k, first]
                    add_pair(u, ones, t, w, n, &single[k, 0])
                    add_pair(u, u, t, w, n, &single[k, 7])
            add_pair(ones, ones, t, w, n, &cross[n_pairs, 0])
            add_pair(t, t, t, w, n, &cross[n_pairs + 1, 0])
            first += n
        for k in range(n_pairs):
            for i in range(7):
                moments[i, k] = cross[k, i]
            for i in range(6):
                moments[7 + i, k], moments[13 + i, k] = single[pairs[k, 0], places[i]], single[pairs[k, 1], places[i]]
            moments[19, k], moments[20, k], moments[21, k] = cross[n_pairs, 0], cross[n_pairs, 3], cross[n_pairs + 1, 0]
    return result


def solve_neurons(const double[:, :, :] grams, const double[:, :] live, double threshold):
    """For each Gram matrix of [1, terms, y]: the coefficients of the live terms, then the squared error."""
    result = np.zeros((len(grams), 7))
    cdef double[:, ::1] w = result
    cdef double[7][7] G
    cdef double[6] inverse
    cdef Py_ssize_t n, i, j, k
    for n in range(grams.shape[0]):
        for i in range(49):
            G[i // 7][i % 7] = grams[n, i // 7, i % 7]
        for j in range(6):
            inverse[j] = 1 / G[j][j] if live[n, j] and G[j][j] > threshold else 0
            for i in range(j + 1, 7):
                for k in range(i, 7):
                    G[i][k] -= G[j][i] * inverse[j] * G[j][k]
        w[n, 6] = G[6][6]
        for j in range(5, -1, -1):
            for k in range(j + 1, 6):
                G[j][6] -= G[j][k] * w[n, k]
            w[n, j] = G[j][6] * inverse[j] if inverse[j] else 0
    return result


def neuron_outputs(const double[:, ::1] signals, const Py_ssize_t[:, ::1] pairs, const double[:, ::1] w,
                   double[:, ::1] out):
    """out[k] = w[k] @ [1, u, v, uv, u^2, v^2], for each pair k."""
    cdef Py_ssize_t k, i
    cdef const double* u
    cdef const double* v
    cdef double* line
    cdef double[6] c
    with nogil:
        for k in range(pairs.shape[0]):
            u, v, line = &signals[pairs[k, 0], 0], &signals[pairs[k, 1], 0], &out[k, 0]
            memcpy(c, &w[k, 0], sizeof(c))
            for i in range(signals.shape[1]):
                line[i] = c[0] + u[i] * (c[1] + c[3] * v[i] + c[4] * u[i]) + v[i] * (c[2] + c[5] * v[i])
