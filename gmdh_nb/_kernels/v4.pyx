# One build of the kernels; settings.ini holds its compiler flags.
include "kernels.pxi"
