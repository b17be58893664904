# The nearest earlier windows to the one that ends at each origin.

cdef inline double unlikeness(const double* past, const double* now, Py_ssize_t width, int transform) noexcept nogil:
    # ((now - past) ** 2).sum(), after no map (0), the best shift (1), or the best shift and stretch in [1/2, 2] (2).
    cdef Py_ssize_t t
    cdef double a, b, sa = 0, sb = 0, saa = 0, sab = 0, sbb = 0, slope = 1
    if transform == 0:
        for t in range(width):
            saa += (now[t] - past[t]) * (now[t] - past[t])
        return saa
    for t in range(1, width):  # departures from the first values lose no digits
        a, b = past[t] - past[0], now[t] - now[0]
        sa, sb, saa, sab, sbb = sa + a, sb + b, saa + a * a, sab + a * b, sbb + b * b
    saa, sab, sbb = saa - sa * sa / width, sab - sa * sb / width, sbb - sb * sb / width
    if transform == 2 and saa > 0:
        slope = min(max(sab / saa, 0.5), 2)
    return fabs(sbb - 2 * slope * sab + slope * slope * saa)


def nearest_patterns(const double[:, ::1] Z, const Py_ssize_t[::1] origins, Py_ssize_t width, Py_ssize_t lead,
                     int transform, const unsigned char[::1] usable, Py_ssize_t count):
    """ends[origin, rank] and squared distances, over the rows of Z[variable, time]; infinite where none is left.

    The window Z[:, end - width:end] competes if usable[end] and end + lead <= origin. Ties go to the later one.
    """
    places, squares = np.zeros((len(origins), count), np.intp), np.full((len(origins), count), np.inf)
    cdef Py_ssize_t[:, ::1] ends = places
    cdef double[:, ::1] best = squares
    cdef Py_ssize_t k, end, j, rank
    cdef double distance
    with nogil:
        for k in range(origins.shape[0]):
            for end in range(origins[k] - lead, width - 1, -1):
                distance, j = (0.0 if usable[end] else INFINITY), 0
                while j < Z.shape[0] and distance < best[k, count - 1]:
                    distance += unlikeness(&Z[j, end - width], &Z[j, origins[k] - width], width, transform)
                    j += 1
                if distance < best[k, count - 1]:
                    rank = count - 1
                    while rank and distance < best[k, rank - 1]:
                        best[k, rank], ends[k, rank] = best[k, rank - 1], ends[k, rank - 1]
                        rank -= 1
                    best[k, rank], ends[k, rank] = distance, end
    return places, squares
