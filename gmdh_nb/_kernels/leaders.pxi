# The best few structures of each size, ordered by value and then by their columns.

cimport cython


@cython.final
cdef class Leaders:
    cdef int few
    cdef double[:, ::1] values  # [size, place]
    cdef int[:, :, ::1] columns  # [size, place, :size]

    def __init__(self, int max_size, int few):
        self.few = few
        self.values = np.full((max_size + 1, few), np.inf)
        self.columns = np.zeros((max_size + 1, few, max_size + 1), np.intc)

    cdef inline double bar(self, int size) noexcept nogil:
        # The value that a structure of this size must beat.
        return self.values[size, self.few - 1]

    cdef bint beats(self, int place, double value, const int* columns, int size) noexcept nogil:
        # (value, columns) < the pair at this place
        cdef int i
        if value != self.values[size, place]:
            return value < self.values[size, place]
        for i in range(size):
            if columns[i] != self.columns[size, place, i]:
                return columns[i] < self.columns[size, place, i]
        return False

    cdef bint offer(self, double value, const int* columns, int size) noexcept nogil:
        # Insert the structure in its place, and say whether it had one.
        cdef int place = self.few
        while place > 0 and self.beats(place - 1, value, columns, size):
            place -= 1
            if place + 1 < self.few:
                self.put(place + 1, self.values[size, place], &self.columns[size, place, 0], size)
        if place < self.few:
            self.put(place, value, columns, size)
        return place < self.few

    cdef inline void put(self, int place, double value, const int* columns, int size) noexcept nogil:
        self.values[size, place] = value
        memcpy(&self.columns[size, place, 0], columns, size * sizeof(int))

    cdef list found(self):
        cdef int size, place, i
        return [
            (self.values[size, place], tuple([self.columns[size, place, i] for i in range(size)]))
            for size in range(self.values.shape[0])
            for place in range(self.few)
            if self.values[size, place] < INFINITY
        ]
