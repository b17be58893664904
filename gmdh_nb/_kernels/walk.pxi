# Exhaustive search on Gram matrices, at O(1) work a model.
#
# A matrix is a packed lower triangle. Row 0 is y, and row r is column m - r, so that deciding the
# earliest column leaves a prefix of the array. A frame holds the matrices of every fold, end to end.
# The lanes of a vector are sibling subtrees.

cdef extern from *:
    """
    #define MASKED 1e-12 /* a pivot below this is a dependent column; diagonals start at 1 */
    #define EXACT 1e-13  /* a value below this is rounding */
    """
    double MASKED, EXACT

cdef enum:
    LEAF = 4  # the last levels are inlined, and run in registers
    LEAF_MODELS = 16


cdef enum:  # the kinds of fold; each is also its number of matrices
    FITTED = 1  # G: the error on the fitting rows
    CHECKED = 2  # G, H: the error on other rows
    CROSSED = 4  # G, H, G2, H2: the product of two fits' errors. H is its lower triangle, and H2 its upper


cdef struct Fold:
    int kind
    vec* G
    vec* H
    vec* G2
    vec* H2


cdef inline Fold fold_at(int kind, const vec* first, Py_ssize_t stride) noexcept nogil:
    cdef vec* G = <vec*>first
    cdef vec* H = G if kind == FITTED else G + stride
    cdef Py_ssize_t other = 2 * stride if kind == CROSSED else 0  # a fit crossed with itself is CHECKED
    return Fold(kind, G, H, G + other, H + other)


cdef inline Fold mirrored(Fold f) noexcept nogil:
    return Fold(f.kind, f.G2, f.H2, f.G, f.H)


cdef inline Py_ssize_t at(Py_ssize_t i, Py_ssize_t k) noexcept nogil:
    return i * (i + 1) // 2 + k


cdef inline vec inverse_of(vec pivot) noexcept nogil:
    return where(less(splat(MASKED), pivot), splat(1) / pivot)


cdef inline void eliminate(int r, int rows, bint whole, Fold f, Fold out) noexcept nogil:
    # Project row r out of the first rows:  G - outer(l, G[r])  and  H - outer(l, H[r]) - outer(u, G2[r]).
    # Unless `whole`, only the diagonal and y's entries: all that one more column can need.
    cdef int i, k
    cdef vec li, ui, inverse = inverse_of(f.G[at(r, r)])
    cdef vec inverse2 = inverse_of(f.G2[at(r, r)]) if f.kind == CROSSED else inverse
    for i in range(rows):
        li = f.G[at(r, i)] * inverse
        ui = (f.H2[at(r, i)] - li * f.H[at(r, r)]) * inverse2
        if whole:
            for k in range(i + 1):
                update(at(i, k), at(r, k), li, ui, f, out)
        else:
            update(at(i, i), at(r, i), li, ui, f, out)
            update(at(i, 0), at(r, 0), li, ui, f, out)


cdef inline void update(Py_ssize_t ik, Py_ssize_t rk, vec li, vec ui, Fold f, Fold out) noexcept nogil:
    out.G[ik] = f.G[ik] - li * f.G[rk]
    if f.kind != FITTED:
        out.H[ik] = f.H[ik] - li * f.H[rk] - ui * f.G2[rk]


cdef inline void take(int r, bint whole, Fold f, Fold out) noexcept nogil:
    eliminate(r, r, whole, f, out)
    if f.kind == CROSSED:
        eliminate(r, r, whole, mirrored(f), mirrored(out))


cdef inline vec error_with(int r, Fold f) noexcept nogil:
    # The error once row r is taken: y's own entry alone.
    cdef vec[2] space
    cdef Fold out = fold_at(min(f.kind, <int>CHECKED), space, 1)
    eliminate(r, 1, True, f, out)
    return out.H[0]


# leafN adds the weighted errors of all 2^N subsets of rows 1..N to `values`; bit r-1 of an index is row r.
cdef inline void leaf1(Fold f, vec weight, vec* values) noexcept nogil:
    values[0] += weight * f.H[0]
    values[1] += weight * error_with(1, f)


cdef inline void leaf2(Fold f, vec weight, vec* values) noexcept nogil:
    cdef vec[4 * 3] space
    take(2, True, f, fold_at(f.kind, space, 3))
    leaf1(f, weight, values)
    leaf1(fold_at(f.kind, space, 3), weight, values + 2)


cdef inline void leaf3(Fold f, vec weight, vec* values) noexcept nogil:
    cdef vec[4 * 6] space
    take(3, True, f, fold_at(f.kind, space, 6))
    leaf2(f, weight, values)
    leaf2(fold_at(f.kind, space, 6), weight, values + 4)


cdef inline void leaf4(Fold f, vec weight, vec* values) noexcept nogil:
    cdef vec[4 * 10] space
    take(4, True, f, fold_at(f.kind, space, 10))
    leaf3(f, weight, values)
    leaf3(fold_at(f.kind, space, 10), weight, values + 8)


cdef inline int bits(int number) noexcept nogil:
    # number.bit_count(), below 16
    return (number & 1) + (number >> 1 & 1) + (number >> 2 & 1) + (number >> 3 & 1)


@cython.final
cdef class Walk:
    cdef int m, max_size, n_folds, n_matrices
    cdef Py_ssize_t stride, frame  # vectors in a matrix, and in a frame
    cdef const int[::1] kinds
    cdef const double[::1] weights
    cdef Leaders leaders
    cdef double[:, ::1] bars  # [depth, lane]: the value to beat; -inf in a lane that has nothing to offer
    cdef int n_prefix, lane_bits, first_lane_column
    cdef int[::1] taken  # columns on the way down, the lanes' own excepted
    cdef int[::1] structure

    cdef inline void descend(self, int r, bint whole, const vec* frame, vec* child) noexcept nogil:
        # Each kind is named as a constant, here and in `leaf`, so that the compiler specialises the code for it.
        cdef int k
        cdef Py_ssize_t stride = self.stride
        for k in range(self.n_folds):
            if self.kinds[k] == FITTED:
                take(r, whole, fold_at(FITTED, frame, stride), fold_at(FITTED, child, stride))
            elif self.kinds[k] == CHECKED:
                take(r, whole, fold_at(CHECKED, frame, stride), fold_at(CHECKED, child, stride))
            else:
                take(r, whole, fold_at(CROSSED, frame, stride), fold_at(CROSSED, child, stride))
            frame, child = frame + self.kinds[k] * stride, child + self.kinds[k] * stride

    cdef inline vec value(self, int r, const vec* frame) noexcept nogil:
        # The criterion with row r taken, or as it stands if r is 0.
        cdef int k
        cdef Fold f
        cdef vec result = splat(0)
        for k in range(self.n_folds):
            f = fold_at(self.kinds[k], frame, self.stride)
            result += splat(self.weights[k]) * (error_with(r, f) if r else f.H[0])
            frame += f.kind * self.stride
        return result

    cdef inline mask passes(self, vec value, int depth) noexcept nogil:
        return less(value, (<vec*>&self.bars[0, 0])[depth])

    cdef void offer(self, const vec* values, int depth) noexcept nogil:
        cdef int lane, bit, size
        cdef double value
        for lane in range(LANES):
            value = lanes_of(values)[lane]
            if not value < self.bars[depth, lane]:
                continue
            size = self.n_prefix
            for bit in range(self.lane_bits):
                if lane >> bit & 1:
                    self.structure[size] = self.first_lane_column + bit
                    size += 1
            memcpy(&self.structure[size], &self.taken[self.n_prefix], (depth - self.n_prefix) * sizeof(int))
            size += depth - self.n_prefix
            if self.leaders.offer(max(value, EXACT), &self.structure[0], size) or value > EXACT:
                self.bars[depth, lane] = self.leaders.bar(size)
            else:  # exact fits fill this size, and the lane has only later columns left
                self.bars[depth, lane] = -INFINITY

    cdef void leaf(self, int depth, const vec* frame) noexcept nogil:
        if self.n_matrices == FITTED:
            self.leaf_of(FITTED, depth, frame)
        elif self.n_folds == 1 and self.n_matrices == CHECKED:
            self.leaf_of(CHECKED, depth, frame)
        else:
            self.leaf_of(0, depth, frame)

    cdef inline void leaf_of(self, int only, int depth, const vec* frame) noexcept nogil:
        # `only` is the kind of a lone fold, whose values then need no adding up; or 0 for any folds.
        cdef vec[LEAF_MODELS] values
        cdef int k, i, kind
        for i in range(LEAF_MODELS):
            values[i] = splat(-0.0)  # adding to -0.0 compiles to nothing
        for k in range(1 if only else self.n_folds):
            kind = only or self.kinds[k]
            if kind == FITTED:
                leaf4(fold_at(FITTED, frame, self.stride), splat(self.weights[k]), values)
            elif kind == CHECKED:
                leaf4(fold_at(CHECKED, frame, self.stride), splat(self.weights[k]), values)
            else:
                leaf4(fold_at(CROSSED, frame, self.stride), splat(self.weights[k]), values)
            frame += kind * self.stride
        cdef mask passed = self.passes(values[0], depth)
        for i in range(1, LEAF_MODELS):
            passed |= self.passes(values[i], depth + bits(i))
        if any_lane(passed):
            self.offer_leaf(values, depth)

    cdef void offer_leaf(self, const vec* values, int depth) noexcept nogil:
        cdef int i, r, size
        for i in range(LEAF_MODELS - 1, -1, -1):  # earlier columns first
            if any_lane(self.passes(values[i], depth + bits(i))):
                size = depth
                for r in range(LEAF, 0, -1):
                    if i >> (r - 1) & 1:
                        self.taken[size] = self.m - r
                        size += 1
                self.offer(&values[i], size)

    cdef void visit(self, int r, int depth, const vec* frame, vec* spare) noexcept nogil:
        # Every model that adds some of rows 1..r to the `depth` columns taken.
        cdef int room = self.max_size - depth
        cdef vec value
        while r > 0 and room > 0:
            if r == LEAF and room > 2:
                self.leaf(depth, frame)
                return
            self.taken[depth] = self.m - r
            if room == 1:
                value = self.value(r, frame)
                if any_lane(self.passes(value, depth + 1)):
                    self.offer(&value, depth + 1)
            elif r == LEAF + 1 and room > 3:  # half of all steps, so worth unrolling
                self.descend(LEAF + 1, True, frame, spare)
                self.leaf(depth + 1, spare)
            else:
                self.descend(r, room > 2, frame, spare)
                self.visit(r - 1, depth + 1, spare, spare + self.frame)
            r -= 1
        value = self.value(0, frame)
        if any_lane(self.passes(value, depth)):
            self.offer(&value, depth)

    cdef void fan_out(self, int r, vec* frame, vec* spare) noexcept nogil:
        # Let bit b of a lane's number say whether it takes row r - b.
        cdef int bit, lane, matrix
        cdef Py_ssize_t i
        for bit in range(self.lane_bits):
            self.descend(r - bit, True, frame, spare)
            for matrix in range(self.n_matrices):
                for i in range(matrix * self.stride, matrix * self.stride + at(r - bit, 0)):
                    for lane in range(LANES):
                        if lane >> bit & 1:
                            lanes_of(frame + i)[lane] = lanes_of(spare + i)[lane]

    cdef void run(self, const double* root, vec* spare) noexcept nogil:
        cdef const vec* frame = <const vec*>root
        cdef Py_ssize_t i
        cdef int depth, r = self.m - self.first_lane_column
        if LANES > 1:
            for i in range(self.frame):
                spare[i] = splat(root[i])
            frame, spare = spare, spare + self.frame
        for depth in range(self.n_prefix):
            self.descend(self.m - self.taken[depth], LANES > 1 or self.max_size - depth > 2, frame, spare)
            frame, spare = spare, spare + self.frame
        self.fan_out(r, <vec*>frame, spare)
        self.visit(r - self.lane_bits, self.n_prefix, frame, spare)


def walk(const double[:, ::1] matrices, const int[::1] kinds, const double[::1] weights, int m,
         tuple prefix, int start, int max_size, int few):
    """The best `few` (value, structure) of each size, among `prefix` joined by any columns from `start` on."""
    cdef Walk w = Walk()
    cdef int lane, depth
    w.m, w.max_size, w.weights, w.leaders = m, max_size, weights, Leaders(max_size, few)
    w.kinds, w.n_folds, w.n_matrices = kinds, len(kinds), len(matrices)
    w.stride, w.frame = matrices.shape[1], matrices.shape[0] * matrices.shape[1]
    w.n_prefix, w.first_lane_column = len(prefix), start
    w.lane_bits = min(bits(LANES - 1), m - start)
    w.taken = np.array(prefix + (0,) * (max_size + LEAF), np.intc)
    w.structure = w.taken.copy()
    w.bars = np.full((max_size + LEAF + 1, LANES), -np.inf)
    for lane in range(1 << w.lane_bits):
        for depth in range(max_size - bits(lane) + 1):
            w.bars[depth, lane] = INFINITY
    cdef double[::1] stack = np.empty((max_size + 2) * w.frame * LANES + 8)
    with nogil:
        w.run(&matrices[0, 0], <vec*>aligned(&stack[0]))
    return w.leaders.found()
