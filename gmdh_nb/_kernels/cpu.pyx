"""Which builds of the kernels this processor can run."""

cdef extern from *:
    """
    #if defined(__GNUC__) && defined(__x86_64__) && !defined(_WIN32)
    #define HAS(feature) __builtin_cpu_supports(feature)
    #else
    #define HAS(feature) 0
    #endif
    #define RUNS_V3 (HAS("avx2") && HAS("fma"))
    #define RUNS_V4 (RUNS_V3 && HAS("avx512f") && HAS("avx512dq") && HAS("avx512vl"))
    """
    bint RUNS_V3, RUNS_V4


def levels():
    """Names of the builds that run here, slowest first."""
    return ["scalar", "baseline"] + (["v3"] if RUNS_V3 else []) + (["v4"] if RUNS_V4 else [])
