# The passes over the rows that a layer of neurons needs: sums of products, and the survivors' outputs.

from libc.math cimport sqrt

cdef enum:
    CHUNK = 1024  # rows at a time, so that all the signals stay in the cache
    OF_BOTH = 7  # the sums of a pair
    OF_ONE = 6  # the sums of one signal
    OF_Y = OF_BOTH + 2 * OF_ONE  # where the sums of 1, y and y^2 start


cdef inline void add_products(vec u, vec v, vec y, vec p, vec* sums, vec* fused) noexcept nogil:
    # p is weight * u * v. The sums that take a multiplication go to `fused`, the others to `sums`.
    cdef vec pu = p * u, pv = p * v
    sums[0] += p
    sums[1] += pu
    fused[2] += pu * u
    fused[3] += p * y
    sums[4] += pv
    fused[5] += pu * v
    fused[6] += pv * v


cdef inline void add_vector(bint weighted, const double* u, const double* v, const double* y, const double* w,
                            Py_ssize_t i, vec* sums, vec* fused) noexcept nogil:
    cdef vec a = vec_at(u, 0)[i], b = vec_at(v, 0)[i]
    add_products(a, b, vec_at(y, 0)[i], a * b * vec_at(w, 0)[i] if weighted else a * b, sums, fused)


cdef inline void add_rows(bint weighted, const double* u, const double* v, const double* y, const double* w,
                          Py_ssize_t n, double* out) noexcept nogil:
    # out += the sums of w * u * v * [1, u, u^2, y, v, uv, v^2]
    # A fused multiply-add is slow to finish, so alternate vectors keep those sums apart and need not wait.
    cdef vec[OF_BOTH] sums, others
    cdef vec p
    cdef Py_ssize_t i, k, n_vectors = n // LANES
    for k in range(OF_BOTH):
        sums[k] = others[k] = splat(0)
    for i in range(n_vectors // 2):
        add_vector(weighted, u, v, y, w, 2 * i, sums, sums)
        add_vector(weighted, u, v, y, w, 2 * i + 1, sums, others)
    if n_vectors % 2:
        add_vector(weighted, u, v, y, w, n_vectors - 1, sums, sums)
    for i in range(n - n % LANES, n):
        p = splat(u[i] * v[i] * (w[i] if weighted else 1) / LANES)
        add_products(splat(u[i]), splat(v[i]), splat(y[i]), p, sums, sums)
    for k in range(OF_BOTH):
        out[k] += total(sums[k] + others[k])


cdef void add_pair(const double* u, const double* v, const double* y, const double* w, Py_ssize_t n,
                   double* out) noexcept nogil:
    if w:
        add_rows(True, u, v, y, w, n, out)
    else:
        add_rows(False, u, v, y, w, n, out)


cdef inline void add_powers(vec u, vec y, vec p, vec* sums) noexcept nogil:
    # p is weight * u
    cdef vec pu = p * u, puu = pu * u
    sums[0] += p
    sums[1] += p * y
    sums[2] += pu
    sums[3] += puu
    sums[4] += puu * u
    sums[5] += pu * y


cdef void add_signal(const double* u, const double* y, const double* w, Py_ssize_t n, double* out) noexcept nogil:
    # out += the sums of w * u * [1, y, u, u^2, u^3, uy]
    cdef vec[OF_ONE] sums
    cdef vec a
    cdef Py_ssize_t i, k
    for k in range(OF_ONE):
        sums[k] = splat(0)
    for i in range(n // LANES):
        a = vec_at(u, 0)[i]
        add_powers(a, vec_at(y, 0)[i], a * vec_at(w, 0)[i] if w else a, sums)
    for i in range(n - n % LANES, n):
        add_powers(splat(u[i]), splat(y[i]), splat(u[i] * (w[i] if w else 1) / LANES), sums)
    for k in range(OF_ONE):
        out[k] += total(sums[k])


cdef double weight_of(const double* w, Py_ssize_t n) noexcept nogil:
    # w[:n].sum(), or n if there are no weights
    cdef vec sums = splat(0)
    cdef Py_ssize_t i
    if not w:
        return n
    for i in range(n // LANES):
        sums += vec_at(w, 0)[i]
    for i in range(n - n % LANES, n):
        sums += splat(w[i] / LANES)
    return total(sums)


def pair_sums(const double[:, ::1] signals, const Py_ssize_t[:, ::1] pairs, const double[::1] y,
              const double[::1] weights, Py_ssize_t first, Py_ssize_t last, double[:, ::1] moments):
    """moments[kind, pair] += over rows first..last: the 7 sums of the pair, 6 of each signal, and 3 of y."""
    cdef double[:, ::1] single = np.zeros((signals.shape[0], OF_ONE + 1))  # the last marks a signal in use
    cdef double[OF_BOTH] cross
    cdef double[OF_ONE] of_y = [0, 0, 0, 0, 0, 0]
    cdef double count = 0
    cdef const double* w
    cdef const double* t
    cdef Py_ssize_t k, i, n, n_pairs = pairs.shape[0]
    cdef bint weighted = weights is not None
    with nogil:
        for k in range(n_pairs):
            single[pairs[k, 0], OF_ONE] = single[pairs[k, 1], OF_ONE] = 1
        while first < last:
            n, t = min(<Py_ssize_t>CHUNK, last - first), &y[first]
            w = &weights[first] if weighted else <const double*>NULL
            for k in range(n_pairs):
                for i in range(OF_BOTH):
                    cross[i] = 0
                add_pair(&signals[pairs[k, 0], first], &signals[pairs[k, 1], first], t, w, n, cross)
                for i in range(OF_BOTH):
                    moments[i, k] += cross[i]
            for k in range(signals.shape[0]):
                if single[k, OF_ONE]:
                    add_signal(&signals[k, first], t, w, n, &single[k, 0])
            add_signal(t, t, w, n, of_y)
            count += weight_of(w, n)
            first += n
        for i in range(OF_ONE):
            for k in range(n_pairs):
                moments[OF_BOTH + i, k] += single[pairs[k, 0], i]
                moments[OF_BOTH + OF_ONE + i, k] += single[pairs[k, 1], i]
        for k in range(n_pairs):
            moments[OF_Y, k] += count
            moments[OF_Y + 1, k] += of_y[0]
            moments[OF_Y + 2, k] += of_y[1]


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


cdef inline void evaluate_neuron(const double* u, const double* v, const double* w, Py_ssize_t n,
                                 double* out) noexcept nogil:
    # out = w @ [1, u, v, uv, u^2, v^2]
    cdef double[6] c
    cdef Py_ssize_t i
    memcpy(c, w, sizeof(c))
    for i in range(n):
        out[i] = c[0] + u[i] * (c[1] + c[3] * v[i] + c[4] * u[i]) + v[i] * (c[2] + c[5] * v[i])


def neuron_outputs(const double[:, ::1] signals, const Py_ssize_t[:, ::1] pairs, const double[:, ::1] w,
                   double[:, ::1] out):
    """out[k] = w[k] @ [1, u, v, uv, u^2, v^2], for each pair k."""
    cdef Py_ssize_t k
    with nogil:
        for k in range(pairs.shape[0]):
            evaluate_neuron(&signals[pairs[k, 0], 0], &signals[pairs[k, 1], 0], &w[k, 0], signals.shape[1], &out[k, 0])


cdef double sum_of_squares(const double* u, const double* w, Py_ssize_t n) noexcept nogil:
    # (w * u) @ u, in four sums that need not wait for each other
    cdef vec[4] sums
    cdef vec a
    cdef double rest = 0
    cdef Py_ssize_t i, k
    for k in range(4):
        sums[k] = splat(0)
    for i in range(n // (4 * LANES)):
        for k in range(4):
            a = vec_at(u, 0)[4 * i + k]
            sums[k] += (a * vec_at(w, 0)[4 * i + k] if w else a) * a
    for i in range(n - n % (4 * LANES), n):
        rest += u[i] * u[i] * (w[i] if w else 1)
    return total(sums[0] + sums[1] + sums[2] + sums[3]) + rest


def unit_outputs(const double[:, ::1] signals, const Py_ssize_t[:, ::1] pairs, double[:, ::1] w,
                 const double[::1] weights, double least, double[:, ::1] out):
    """The same, with out[k] and w[k] scaled to give a mean square of 1, or of 0 if it was not above `least`."""
    cdef Py_ssize_t k, i, n = signals.shape[1]
    cdef const double* row_weights = &weights[0] if weights is not None else <const double*>NULL
    cdef double* values
    cdef double mean_square, scale, count = weight_of(row_weights, n)
    with nogil:
        for k in range(pairs.shape[0]):
            values = &out[k, 0]
            evaluate_neuron(&signals[pairs[k, 0], 0], &signals[pairs[k, 1], 0], &w[k, 0], n, values)
            mean_square = sum_of_squares(values, row_weights, n) / count
            scale = 1 / sqrt(mean_square) if mean_square > least else 0
            for i in range(n):
                values[i] *= scale
            for i in range(6):
                w[k, i] *= scale
