# A vector of LANES doubles. Cython sees a double, and passes the arithmetic on to the C compiler.

from libc.math cimport INFINITY, fabs
from libc.string cimport memcpy

import numpy as np

cdef extern from *:
    """
    #if defined(__GNUC__) && LANES > 1
    typedef double vec __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
    typedef long long mask __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
    #define less(a, b) ((mask)((a) < (b)))
    #define where(m, a) ((vec)((m) & (mask)(a)))
    #else
    #undef LANES
    #define LANES 1
    typedef double vec;
    typedef long long mask;
    #define less(a, b) ((mask)((a) < (b)))
    #define where(m, a) ((m) ? (a) : 0.0)
    #endif
    #define splat(x) ((double)(x) - (vec){0})
    #ifdef __GNUC__
    #undef CYTHON_INLINE
    #define CYTHON_INLINE inline __attribute__((always_inline))
    #endif
    """
    ctypedef double vec
    ctypedef long long mask
    enum: LANES
    mask less(vec a, vec b) nogil  # a < b, lane by lane
    vec where(mask m, vec a) nogil  # np.where(m, a, 0)
    vec splat(double x) nogil  # np.full(LANES, x)

lanes = LANES


cdef inline double* lanes_of(const vec* v) noexcept nogil:
    return <double*>v


cdef inline double* aligned(double* space) noexcept nogil:
    # The first cache line in an array that has 8 numbers to spare. Vectors across two lines are slow.
    return <double*>((<size_t>space + 63) & ~(<size_t>63))


cdef inline double total(vec v) noexcept nogil:
    # v.sum()
    cdef int lane
    cdef double result = lanes_of(&v)[0]
    for lane in range(1, LANES):
        result += lanes_of(&v)[lane]
    return result


cdef inline bint any_lane(mask m) noexcept nogil:
    # m.any()
    cdef int lane
    cdef long long result = 0
    for lane in range(LANES):
        result |= (<long long*>&m)[lane]
    return result != 0
