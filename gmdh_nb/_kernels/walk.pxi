# Exhaustive search on Gram matrices, at O(1) work a model.
#
# A matrix is a packed lower triangle. Row 0 is y, and row r is column m - r, so that deciding the
# earliest column leaves a prefix of the array. A frame holds the matrices of every fold, end to end.
# The lanes of a vector are subtrees that differ in a few columns: a shard's first, or if it is pruned its last,
# which are then the weakest. Only dependent columns care for that order, and those are never pruned.

cdef extern from *:
    """
    #define MASKED 1e-12 /* a pivot below this is a dependent column; diagonals start at 1 */
    #define EXACT 1e-13  /* a value below this is rounding */
    """
    double MASKED, EXACT

cdef enum:
    LEAF = 4  # the last levels are inlined, and run in registers
    LEAF_MODELS = 16
    BOUNDED = 9  # a subtree of fewer columns is quicker to walk than to bound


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
            if i:  # `out` may be `f`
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
    cdef int m, n_folds, n_matrices
    cdef int limit  # the most columns worth taking in the present subtree
    cdef Py_ssize_t stride, frame  # vectors in a matrix, and in a frame
    cdef const int[::1] kinds
    cdef const double[::1] weights
    cdef Leaders leaders
    cdef double[:, ::1] bars  # [depth, lane]: the value to beat; -inf in a lane that has nothing to offer
    cdef const double[::1] ceilings  # [size]: the value to beat, as known beforehand
    cdef int n_prefix, lane_bits, first_lane_column
    cdef bint pruned
    cdef int[::1] taken  # columns on the way down, the lanes' own excepted
    cdef int[::1] structure
    cdef double work, fuel  # in vector operations
    cdef int n_left
    cdef int[:, ::1] left  # [subtree put off, (depth, start, prefix...)]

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

    @cython.boundscheck(False)  # even in a checked build: Cython cannot return a vector from a failed check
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

    @cython.boundscheck(False)
    cdef inline mask passes(self, vec value, int depth) noexcept nogil:
        return less(value, (<vec*>&self.bars[0, 0])[depth])

    cdef void offer(self, const vec* values, int depth) noexcept nogil:
        cdef int lane, bit, size, before = depth if self.pruned else self.n_prefix
        cdef double value
        for lane in range(LANES):
            value = lanes_of(values)[lane]
            if not value < self.bars[depth, lane]:
                continue
            memcpy(&self.structure[0], &self.taken[0], before * sizeof(int))
            size = before
            for bit in range(self.lane_bits):
                if lane >> bit & 1:
                    self.structure[size] = self.first_lane_column + bit
                    size += 1
            memcpy(&self.structure[size], &self.taken[before], (depth - before) * sizeof(int))
            size += depth - before
            if self.leaders.offer(max(value, EXACT), &self.structure[0], size) or value > EXACT:
                self.bars[depth, lane] = min(self.leaders.bar(size), self.ceilings[size])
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
        cdef int room = self.limit - depth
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

    cdef inline void skip(self, int r, const vec* dual, vec* out) noexcept nogil:
        # A dual holds each fold's fit on all the columns still possible. Ruling one out is the same arithmetic as
        # taking one, and y's own entry is minus the least error that is left.
        cdef Py_ssize_t k, stride = self.stride
        for k in range(self.n_folds):
            take(r, True, fold_at(FITTED, dual + k * stride, stride), fold_at(FITTED, out + k * stride, stride))

    cdef inline int useful(self, int depth, int room, const vec* dual) noexcept nogil:
        # The most further columns, up to `room`, with which some lane's bound is under the bar.
        cdef int k
        cdef vec bound = splat(0)
        for k in range(self.n_folds):
            bound -= splat(self.weights[k]) * dual[k * self.stride]
        while room and not any_lane(self.passes(bound, depth + room)):
            room -= 1
        return room

    cdef void branch(self, int r, int depth, int room, const vec* frame, vec* spare, const vec* dual,
                     vec* own) noexcept nogil:
        # `visit`, less the subtrees and sizes that cannot win. Once the fuel is spent, subtrees are put off.
        room = self.useful(depth, min(room, r), dual)
        while r >= BOUNDED and room > 2:
            if self.work > self.fuel:
                self.left[self.n_left, 0], self.left[self.n_left, 1] = depth, self.m - r
                memcpy(&self.left[self.n_left, 2], &self.taken[0], depth * sizeof(int))
                self.n_left += 1
                return
            self.work += r * r
            self.taken[depth] = self.m - r
            self.descend(r, True, frame, spare)
            self.branch(r - 1, depth + 1, room - 1, spare, spare + self.frame, dual, own + self.n_folds * self.stride)
            self.skip(r, dual, own)
            dual, r = own, r - 1
            room = self.useful(depth, min(room, r), dual)
        self.work += 4 << r if room > 2 else 2 * r * r if room == 2 else 2 * r * room
        self.limit = depth + room
        self.visit(r, depth, frame, spare)

    cdef void raise_last(self, int r, const vec* matrix, vec* out) noexcept nogil:
        # Copy a symmetric matrix with its last columns moved from the lowest rows to the highest.
        cdef int i, k, a, b, rest = r - self.lane_bits
        for i in range(r + 1):
            a = 0 if not i else i + self.lane_bits if i <= rest else i - rest
            for k in range(i + 1):
                b = 0 if not k else k + self.lane_bits if k <= rest else k - rest
                out[at(i, k)] = matrix[at(max(a, b), min(a, b))]

    cdef void fan_out(self, int r, vec* frame, vec* spare, bint dual) noexcept nogil:
        # Let bit b of a lane's number say whether it takes row r - b.
        cdef int bit, lane, matrix
        cdef Py_ssize_t i
        cdef mask changed = less(splat(0), splat(0))
        for bit in range(self.lane_bits):
            if dual:
                self.skip(r - bit, frame, spare)
            else:
                self.descend(r - bit, True, frame, spare)
            for lane in range(LANES):
                (<long long*>&changed)[lane] = -((lane >> bit & 1) != dual)
            for matrix in range(self.n_folds if dual else self.n_matrices):
                for i in range(matrix * self.stride, matrix * self.stride + at(r - bit, 0)):
                    frame[i] = where(changed, spare[i]) + where(~changed, frame[i])

    cdef const vec* enter(self, const double* root, int start, vec* spare, bint dual) noexcept nogil:
        # The frame, or the dual, at the top of the shard. It uses the first two frames of `spare`.
        cdef Py_ssize_t i, size = self.n_folds * self.stride if dual else self.frame
        cdef const vec* frame = <const vec*>root
        cdef vec* out = spare + size
        cdef int column, depth = 0, m = self.m + self.pruned * self.lane_bits
        if LANES > 1:
            for i in range(size):
                out[i] = splat(root[i])
            frame = out
        for column in range(start):
            if depth < self.n_prefix and self.taken[depth] == column:
                if not dual:
                    self.descend(m - column, LANES > 1 or self.limit - depth > 2, frame, out)
                    frame = out
                depth += 1
            elif dual:
                self.skip(m - column, frame, out)
                frame = out
        if self.pruned and self.lane_bits:
            for i in range(self.n_folds if dual else self.n_matrices):
                self.raise_last(m - start, frame + i * self.stride, spare + i * self.stride)
            frame, spare = spare, out
        self.fan_out(m - start, <vec*>frame, spare, dual)
        return frame


def pruned_walk(const double[:, ::1] matrices, const int[::1] kinds, const double[::1] weights, int m,
                tuple prefix, int start, int max_size, int few,
                const double[:, ::1] duals, const double[::1] ceilings, double fuel):
    """As `walk`, for values below each size's ceiling. Also the (prefix, start) shards put off, and the work done."""
    cdef Walk w = Walk()
    cdef int lane, depth, r
    w.limit, w.weights, w.leaders, w.ceilings, w.fuel = max_size, weights, Leaders(max_size, few), ceilings, fuel
    w.kinds, w.n_folds, w.n_matrices = kinds, len(kinds), len(matrices)
    w.stride, w.frame = matrices.shape[1], matrices.shape[0] * matrices.shape[1]
    w.n_prefix, w.lane_bits = len(prefix), min(bits(LANES - 1), m - start)
    w.pruned = duals is not None
    w.m, w.first_lane_column = (m - w.lane_bits, m - w.lane_bits) if w.pruned else (m, start)
    w.taken = np.array(prefix + (0,) * (max_size + LEAF), np.intc)
    w.structure = w.taken.copy()
    w.left = np.empty((max_size + 1, max_size + 3), np.intc)
    w.bars = np.full((max_size + LEAF + 1, LANES), -np.inf)
    for lane in range(1 << w.lane_bits):
        for depth in range(max_size - bits(lane) + 1):
            w.bars[depth, lane] = ceilings[depth + bits(lane)]
    cdef Py_ssize_t levels = max_size - w.n_prefix + 3, dual_size = 0 if duals is None else w.n_folds * w.stride
    cdef double[::1] stack = np.empty(levels * (w.frame + dual_size) * LANES + 8)
    cdef vec* spare = <vec*>aligned(&stack[0])
    cdef vec* dual_spare = spare + levels * w.frame
    cdef const vec* frame
    with nogil:
        frame, r = w.enter(&matrices[0, 0], start, spare, False), m - w.lane_bits - start
        if dual_size:
            w.branch(r, w.n_prefix, max_size - w.n_prefix, frame, spare + 2 * w.frame,
                     w.enter(&duals[0, 0], start, dual_spare, True), dual_spare + 2 * dual_size)
        else:
            w.visit(r, w.n_prefix, frame, spare + 2 * w.frame)
    rest = [(tuple(row[2:2 + row[0]]), row[1]) for row in np.asarray(w.left[:w.n_left]).tolist()] if w.n_left else []
    return w.leaders.found(), rest, w.work


def walk(matrices, kinds, weights, m, prefix, start, max_size, few):
    """The best `few` (value, structure) of each size, among `prefix` joined by any columns from `start` on."""
    ceilings = np.full(max_size + 1, np.inf)
    return pruned_walk(matrices, kinds, weights, m, prefix, start, max_size, few, None, ceilings, 0)[0]
