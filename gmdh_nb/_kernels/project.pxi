# Least squares by projection (modified Gram-Schmidt), at O(rows) work a model.
#
# A state has one line for 1 - leverage, one for y's residuals, and one for each undecided column.
# A line holds, for each fold, its fitting rows and then its carried rows; it ends with one
# variance of rounding noise for each fold. Every stretch is padded with zeros to a multiple of 8.

from cpython.mem cimport PyMem_Free, PyMem_Malloc

cdef enum:
    SQUARES, LEAVE_ONE_OUT, DIFFERENCE  # what a fold adds to the criterion

cdef extern from *:
    """
    #define DEPENDENT 64.0    /* a column is masked within this multiple of its rounding variance */
    #define SATURATED 1e-10   /* 1 - leverage below this: the row alone fixes a coefficient */
    #define CANCELLED 1e-13   /* what rounding leaves of sums that cancel */
    """
    double DEPENDENT, SATURATED, CANCELLED

dependent = DEPENDENT


cdef struct Span:  # one fold
    Py_ssize_t kind, first, carried, end, noise
    double on_fit, on_carried, count, inverse


cdef inline vec* vec_at(const double* line, Py_ssize_t i) noexcept nogil:
    return <vec*>(line + i)


cdef inline double dot(const double* a, const double* b, Py_ssize_t first, Py_ssize_t last) noexcept nogil:
    # a[first:last] @ b[first:last], in several chains to hide the latency
    cdef vec[8] sums
    cdef Py_ssize_t i, k
    for k in range(8 // LANES):
        sums[k] = splat(0)
    for i in range(first, last, 8):
        for k in range(8 // LANES):
            sums[k] += vec_at(a, i)[k] * vec_at(b, i)[k]
    for k in range(1, 8 // LANES):
        sums[0] += sums[k]
    return total(sums[0])


cdef inline void project(Span span, const double* pivot, const double* line, double* out) noexcept nogil:
    # out = line - pivot * (line @ pivot) / (pivot @ pivot), the products taken over the fitting rows
    cdef double slope = dot(line, pivot, span.first, span.carried) * span.inverse
    cdef Py_ssize_t i, k
    for i in range(span.first, span.end, 8):
        for k in range(8 // LANES):
            vec_at(out, i)[k] = vec_at(line, i)[k] - splat(slope) * vec_at(pivot, i)[k]
    out[span.noise] = line[span.noise] + slope * slope * pivot[span.noise]


cdef inline void leverage(Span span, const double* pivot, const double* share, const double* slack,
                          double* out) noexcept nogil:
    # out = slack - share * pivot ** 2 / (pivot @ pivot)
    cdef Py_ssize_t i, k
    cdef vec z
    for i in range(span.first, span.carried, 8):
        for k in range(8 // LANES):
            z = vec_at(pivot, i)[k]
            vec_at(out, i)[k] = vec_at(slack, i)[k] - z * z * splat(span.inverse) * vec_at(share, i)[k]


cdef inline double press(const double* slack, const double* y, Py_ssize_t n) noexcept nogil:
    # sum((y / slack) ** 2)
    cdef Py_ssize_t i
    cdef vec miss, result = splat(0)
    cdef mask saturated = less(result, result)
    for i in range(n // LANES):
        miss = vec_at(y, 0)[i] / vec_at(slack, 0)[i]
        result += miss * miss
        saturated |= less(vec_at(slack, 0)[i], splat(SATURATED))
    return INFINITY if any_lane(saturated) else total(result)


cdef inline double distance(const double* a, const double* b, Py_ssize_t n) noexcept nogil:
    # sum((a - b) ** 2)
    cdef Py_ssize_t i, k
    cdef vec gap, result = splat(0)
    for i in range(0, n, 8):
        for k in range(8 // LANES):
            gap = vec_at(a, i)[k] - vec_at(b, i)[k]
            result += gap * gap
    return total(result)


@cython.final
cdef class Projector:
    """The operations on states of one layout. It holds scratch space, so each thread needs its own."""

    cdef Span* spans
    cdef const double[::1] share  # the part of each row that leave-one-out leaves out
    cdef Py_ssize_t width
    cdef int n_folds, m, max_size
    cdef Leaders leaders
    cdef int[::1] taken

    def __cinit__(self, const Py_ssize_t[:, ::1] edges, const double[:, ::1] weights, share):
        self.n_folds, self.share, self.width = len(edges), share, len(share)
        self.spans = <Span*>PyMem_Malloc(self.n_folds * sizeof(Span))
        if not self.spans:
            raise MemoryError()
        cdef int k
        for k in range(self.n_folds):
            self.spans[k] = Span(edges[k, 0], edges[k, 1], edges[k, 2], edges[k, 3], edges[self.n_folds - 1, 3] + k,
                                 weights[k, 0], weights[k, 1], weights[k, 2], 0)

    def __dealloc__(self):
        PyMem_Free(self.spans)

    cdef inline void take_head(self, const double* pivot, const double* state, double* out) noexcept nogil:
        # Take `pivot` into the model, for the first two lines. `take_line` can then do the others.
        cdef int k
        cdef Span* span
        cdef double squares
        for k in range(self.n_folds):
            span = &self.spans[k]
            squares = dot(pivot, pivot, span.first, span.carried)
            span.inverse = 1 / squares if squares > DEPENDENT * pivot[span.noise] * span.count else 0
            if span.kind == LEAVE_ONE_OUT:
                leverage(span[0], pivot, &self.share[0], state, out)
        self.take_line(pivot, state + self.width, out + self.width)

    cdef inline void take_line(self, const double* pivot, const double* line, double* out) noexcept nogil:
        cdef int k
        for k in range(self.n_folds):
            project(self.spans[k], pivot, line, out)

    cdef inline double value(self, const double* state) noexcept nogil:
        # The criterion of the model that led to this state; zero if rounding explains it.
        cdef const double* y = state + self.width
        cdef int k
        cdef Span span
        cdef double result = 0, gross = 0, noise = 0
        for k in range(self.n_folds):
            span = self.spans[k]
            if span.kind == LEAVE_ONE_OUT:
                span.on_fit *= press(state + span.first, y + span.first, span.carried - span.first)
            elif span.on_fit:
                span.on_fit *= dot(y, y, span.first, span.carried)
            if span.kind == DIFFERENCE:  # from the fold before
                span.on_carried *= distance(y + span.carried, y + self.spans[k - 1].carried, span.end - span.carried)
            elif span.on_carried:
                span.on_carried *= dot(y, y, span.carried, span.end)
            result += span.on_fit + span.on_carried
            gross += fabs(span.on_fit) + fabs(span.on_carried)
            noise = max(noise, y[span.noise])
        return 0 if result < noise + CANCELLED * gross else result

    cdef inline const double* column(self, const double* state, Py_ssize_t j) noexcept nogil:
        return state + (j + 2) * self.width

    cdef inline void take_before(self, int j, int start, const double* state, double* out) noexcept nogil:
        # Take column j, and project it out of the columns from `start` on.
        cdef int i
        self.take_head(self.column(state, j), state, out)
        for i in range(start, self.m):
            self.take_line(self.column(state, j), self.column(state, i), <double*>self.column(out, i))

    cdef inline void offer(self, const double* state, int size) noexcept nogil:
        cdef double value = self.value(state)
        if value < self.leaders.bar(size):
            self.leaders.offer(value, &self.taken[0], size)

    cdef void visit(self, int start, int depth, const double* state, double* spare) noexcept nogil:
        # Every model that adds one or more columns from `start` on to the `depth` columns taken.
        cdef int j
        cdef bint last = depth + 1 == self.max_size
        for j in range(start, self.m):
            self.taken[depth] = j
            self.take_before(j, self.m if last else j + 1, state, spare)
            self.offer(spare, depth + 1)
            if not last and j + 1 < self.m:
                self.visit(j + 1, depth + 1, spare, <double*>self.column(spare, self.m))

    def take(self, const double[:, ::1] state, int j):
        """The state once column j is in the model, without that column's line."""
        result = np.zeros((state.shape[0] - 1, self.width))
        cdef double[:, ::1] out = result
        cdef int i
        with nogil:
            self.take_head(&state[j + 2, 0], &state[0, 0], &out[0, 0])
            for i in range(2, out.shape[0]):
                self.take_line(&state[j + 2, 0], &state[i + (i >= j + 2), 0], &out[i, 0])
        return result

    def take_first(self, double[:, ::1] state):
        """Take the first column, in place. The new state is then `state[1:]`."""
        self.m = state.shape[0] - 2
        with nogil:
            self.take_before(0, 1, &state[0, 0], &state[0, 0])
            memcpy(&state[2, 0], &state[1, 0], self.width * sizeof(double))
            memcpy(&state[1, 0], &state[0, 0], self.width * sizeof(double))

    def children(self, const double[:, ::1] state):
        """The criterion with each undecided column added in turn."""
        result = np.empty(state.shape[0] - 2)
        cdef double[::1] values = result, head = np.empty(2 * self.width)
        cdef int j
        with nogil:
            for j in range(values.shape[0]):
                self.take_head(&state[j + 2, 0], &state[0, 0], &head[0])
                values[j] = self.value(&head[0])
        return result

    def settle(self, double[:, ::1] state):
        """Take every column of the state, in place, and return the criterion."""
        cdef int j
        self.m = state.shape[0] - 2
        with nogil:
            for j in range(self.m):
                self.take_before(j, j + 1, &state[0, 0], &state[0, 0])
        return self.value(&state[0, 0])

    def scores(self, const double[:, ::1] root, list structures):
        """The criterion of each structure, as `settle` gives it."""
        cdef Py_ssize_t j, column, line = self.width * sizeof(double)
        cdef double[::1] space = np.empty((max(map(len, structures), default=0) + 2) * self.width + 8)
        cdef double* state = aligned(&space[0])
        result = []
        for structure in structures:
            self.m = 0
            memcpy(state, &root[0, 0], 2 * line)
            for column in structure:
                if not 0 <= column < root.shape[0] - 2:
                    raise IndexError(f"there is no term {column}")
                memcpy(<double*>self.column(state, self.m), &root[column + 2, 0], line)
                self.m += 1
            with nogil:
                for j in range(self.m):
                    self.take_before(j, j + 1, state, state)
            result.append(self.value(state))
        return result

    def walk(self, const double[:, ::1] root, tuple prefix, int start, int max_size, int few):
        """The best `few` (value, structure) of each size, among `prefix` joined by any columns from `start` on."""
        cdef int depth, n_prefix = len(prefix)
        cdef double[::1] space = np.empty((max_size + 2) * root.shape[0] * self.width + 8)
        cdef double* stack = aligned(&space[0])
        cdef const double* state = &root[0, 0]
        self.m, self.max_size, self.leaders = root.shape[0] - 2, max_size, Leaders(max_size, few)
        self.taken = np.array(prefix + (0,) * (max_size + 1), np.intc)
        with nogil:
            for depth in range(n_prefix):
                self.take_before(self.taken[depth], self.taken[depth] + 1, state, stack)
                state = stack
            self.offer(state, n_prefix)
            if n_prefix < max_size:
                self.visit(start, n_prefix, state, <double*>self.column(stack, self.m))
        return self.leaders.found()
