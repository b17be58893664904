# Run difference equations forward: each missing value becomes a sum of earlier values and their pair products.


def unroll(double[:, :, ::1] Z, Py_ssize_t start, Py_ssize_t origin, const Py_ssize_t[:, ::1] terms,
           const double[:, :, ::1] coef, const double[:, ::1] limits):
    """Fill the NaN in Z[run, start:, :equations], in place.

    A term is (variable, lag, variable, lag); a variable of -1 stands for 1. The factors of a product are held
    within `limits`. From `origin` on, the steps of coef[step, equation, term] are used in turn, and the solved
    variables' lags count from the first of those steps.
    """
    cdef Py_ssize_t n_equations = coef.shape[1], run, t, step, j, i, a, b
    cdef double[::1] values = np.empty(len(terms) + 1)
    cdef double value, other
    with nogil:
        for run in range(Z.shape[0]):
            for t in range(start, Z.shape[1]):
                step = (t - origin) % coef.shape[0] if t > origin else 0
                for j in range(terms.shape[0]):
                    a, b = terms[j, 0], terms[j, 2]
                    value = 1 if a < 0 else Z[run, t - terms[j, 1] - (step if a < n_equations else 0), a]
                    if b >= 0:
                        other = Z[run, t - terms[j, 3] - (step if b < n_equations else 0), b]
                        value = min(max(value, limits[0, a]), limits[1, a])
                        value *= min(max(other, limits[0, b]), limits[1, b])
                    values[j] = value
                for i in range(n_equations):
                    if isnan(Z[run, t, i]):
                        value = 0
                        for j in range(terms.shape[0]):
                            value += coef[step, i, j] * values[j]
                        Z[run, t, i] = value
