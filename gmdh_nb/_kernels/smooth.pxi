# Seasonal patterns and a bank of smoothed levels, found afresh at each origin from the values before it.

from libc.math cimport isnan


cdef void moving_average(const double* z, Py_ssize_t n, Py_ssize_t p, double* trend) noexcept nogil:
    # The centred mean over one season, continued in a straight line to both ends. Needs n > p.
    cdef Py_ssize_t t, half = p // 2, last = n - 1 - half, span = min(p, last - half)
    cdef double window = 0, early, late
    for t in range(2 * half):
        window += z[t]
    for t in range(half, last + 1):
        window += z[t + half]
        trend[t] = (window - (0 if p % 2 else (z[t - half] + z[t + half]) / 2)) / p
        window -= z[t - half]
    early = (trend[half + span] - trend[half]) / max(span, 1)
    late = (trend[last] - trend[last - span]) / max(span, 1)
    for t in range(1, half + 1):
        trend[half - t], trend[last + t] = trend[half] - t * early, trend[last] + t * late


cdef void average_seasons(const double* y, const double* trend, Py_ssize_t n, Py_ssize_t p, double memory,
                          double* pattern) noexcept nogil:
    # Each season's discounted mean departure from the trend, shrunk by the share of it that is noise.
    cdef Py_ssize_t s, t
    cdef double weight, fade, mass, masses, squares, d, mean = 0, signal = 0, scatter = 0, freedom = 0, noise = 0
    for s in range(p):
        fade, mass, masses, squares, pattern[s] = 1, 0, 0, 0, 0
        t = s + (n - 1 - s) // p * p
        while t >= 0 and fade > 1e-9:
            if not isnan(y[t]):
                weight, d = fade * (1 if p // 2 <= t < n - p // 2 else 0.5), y[t] - trend[t]
                mass, masses, fade = mass + weight, masses + weight * weight, fade * memory
                pattern[s], squares = pattern[s] + weight * d, squares + weight * d * d
            t -= p
        if mass:
            pattern[s] /= mass
            scatter, freedom = scatter + squares - mass * pattern[s] * pattern[s], freedom + mass - masses / mass
            mean, noise = mean + pattern[s] / p, noise + masses / (mass * mass)
    for s in range(p):
        signal += (pattern[s] - mean) * (pattern[s] - mean)
    weight = max(0, 1 - noise * scatter / (freedom * signal)) if freedom * signal > 0 else 1
    for s in range(p):
        pattern[s] = (pattern[s] - mean) * weight


def seasonal_patterns(const double[::1] y, const Py_ssize_t[::1] origins, Py_ssize_t p, double memory):
    """patterns[origin, t % p], from y[:origin]. They are zero up to an origin of p. y[0] must not be NaN."""
    result = np.zeros((len(origins), p))
    cdef double[:, ::1] patterns = result, work = np.empty((2, len(y)))
    cdef Py_ssize_t k, t, n, passes
    cdef double level = 0
    cdef bint gaps
    with nogil:
        for k in range(origins.shape[0]):
            n, passes, gaps = origins[k], 0, False
            while n > p and passes < (6 if gaps else 1):  # a gap takes the last level and the pattern so far
                for t in range(n):
                    work[0, t] = y[t]
                    if isnan(y[t]):
                        if not isnan(y[t - 1]):
                            level = y[t - 1] - patterns[k, (t - 1) % p]
                        work[0, t], gaps = (work[1, t] if passes else level) + patterns[k, t % p], True
                moving_average(&work[0, 0], n, p, &work[1, 0])
                average_seasons(&y[0], &work[1, 0], n, p, memory, &patterns[k, 0])
                passes += 1
    return result


cdef double adjust(const double* y, Py_ssize_t start, Py_ssize_t n, const double* offsets, const double* factors,
                   Py_ssize_t p, double* z) noexcept nogil:
    # Take the season out of y[start:n], into z. Returns the slope of the least-squares line through z.
    cdef Py_ssize_t t, s = start % p
    cdef double count = 0, st = 0, stt = 0, sz = 0, stz = 0, u
    for t in range(start, n):
        z[t] = (y[t] - offsets[s]) / factors[s]
        s = s + 1 if s + 1 < p else 0
        if not isnan(z[t]):
            u = t - start
            count, st, stt, sz, stz = count + 1, st + u, stt + u * u, sz + z[t], stz + u * z[t]
    return (count * stz - st * sz) / (count * stt - st * st) if count > 1 else 0


def smoothed_states(const double[::1] y, const Py_ssize_t[::1] origins, const double[:, ::1] offsets,
                    const double[:, ::1] factors, const double[:, ::1] bank, Py_ssize_t span):
    """states[origin, (level, slope, drift), smoother], from the last `span` values before each origin.

    The rows of `bank` are each smoother's gain on the level, its gain on the slope, its damping, and the shares in
    its drift of the line's slope and of the mean step.
    """
    cdef Py_ssize_t m = bank.shape[1], k, t, j, start, last, seen
    result = np.zeros((len(origins), 3, m))
    cdef double[:, :, ::1] states = result
    cdef double[::1] z = np.empty(len(y))
    cdef double* level
    cdef double* slope
    cdef double* drift
    cdef const double* gain = &bank[0, 0]
    cdef double line, stride, value, least, error, damped, expected, known
    with nogil:
        for k in range(origins.shape[0]):
            level, slope, drift = &states[k, 0, 0], &states[k, 1, 0], &states[k, 2, 0]
            start, seen = max(0, origins[k] - span), 0
            while start and isnan(y[start]):
                start -= 1
            line = adjust(&y[0], start, origins[k], &offsets[k, 0], &factors[k, 0], offsets.shape[1], &z[0])
            last = origins[k] - 1
            while last > start and isnan(z[last]):
                last -= 1
            stride = (z[last] - z[start]) / max(1, last - start)
            for j in range(m):
                drift[j] = gain[3 * m + j] * line + gain[4 * m + j] * stride
            for t in range(start, origins[k]):
                value, known = (0.0, 0.0) if isnan(z[t]) else (z[t], 1.0)
                seen += <Py_ssize_t>known
                least = 1.0 / seen  # the first few values are averaged equally
                for j in range(m):
                    damped = gain[2 * m + j] * slope[j]
                    expected = level[j] + drift[j] + damped
                    error = known * (value - expected)
                    level[j] = expected + max(gain[j], least) * error
                    slope[j] = damped + (seen > 1) * gain[m + j] * error
    return result
